"""core/finish.py and core/trace.py, compiled: paths and events go into arrays of fixed size."""

from typing import Any

from fringelab.compiled import compiled_form, inlined
from fringelab.compiled.failures import OutOfRoomError
from fringelab.core.finish import at_goal, keep_if_best, write_state
from fringelab.core.records import AlgorithmError, Node
from fringelab.core.trace import record

compiled_form(at_goal)(lambda s, node: node._state == s.goal and node != s.head)


@compiled_form(write_state)
def _write_state(s: Any, index: int, state: Any) -> None:
    if index == len(s.candidate):
        raise OutOfRoomError("paths")
    s.candidate[index] = state


@compiled_form(keep_if_best)
def _keep_if_best(s: Any, states: int) -> None:
    count, cost, length = s.count, 0 * s.count._cost, 1
    for index in range(states - 1, 0, -1):
        state, child = s.candidate[index], s.candidate[index - 1]
        cost += _edge_cost(s, state, child)
        length += s.space.moves_between(state, child)
    if count._solutions and cost >= count._cost:
        return
    if count._solutions == len(s.solutions):
        raise OutOfRoomError("solutions")
    for index in range(states):
        s.path[index] = s.candidate[states - 1 - index]
    count._cost, count._length, count._states = cost, length, states
    solution = s.solutions[count._solutions]
    solution.expanded = count.expanded
    solution.nanoseconds = count._nanoseconds
    solution.cost = cost
    count._solutions += 1


@inlined
def _edge_cost(s: Any, state: Any, wanted: Any) -> Any:
    edges = s.space.first_edge(state, state, s.goal)
    while edges:
        found, child, cost, edges = s.space.next_edge(state, edges, s.goal)
        if found and child == wanted:
            return cost
    raise AlgorithmError("no edge leads from a node's parent to the node")


@compiled_form(record)
def _record(s: Any, kind: int, node: Node, values: Any, place: int, after: Node) -> None:
    if s.count._events == len(s.events):
        raise OutOfRoomError("events")
    event = s.events[s.count._events]
    event.event, event.place = kind, place
    event.node, event.parent, event.after = node._state, node._parent._state, after._state
    event.g, event.f, event.key = values
    event.generated = s.count.generated
    s.count._events += 1
