"""What both engines do once a loop has returned."""

from typing import Any

from fringelab.engine.records import TABLE, TREE, AlgorithmError, Node, Search
from fringelab.engine.table import exchange
from fringelab.jit import both_speeds

FOUND, EXHAUSTED, STOPPED = 1, 2, 3  # how a search ends; 0 until it has
STATUSES = ["", "found", "unreachable", "limit"]


@both_speeds
def without_a_path(s: Search) -> int:
    if s.count.saw_goal:
        raise AlgorithmError("the loop found the goal, but returned nothing; write `return node`")
    # A loop that gives up, or drops a node unexpanded, has not shown that there is no path.
    count, done = s.count, s.count.expanded - s.count.reexpanded + s.count.dead_ends
    dropped = s.memory == TABLE and count.stored > done
    return STOPPED if count.pruned or count.frontier or dropped or not count.expanded else EXHAUSTED


@both_speeds
def longest_path(s: Search) -> int:
    return max(s.count.stored, s.count.frontier + 1)


@both_speeds
def retrace(s: Search, goal: Node, path: Any) -> int:
    """Write the states from the goal back to the start, as far as there is room, and count them."""
    if goal == s.head or goal._state != s.goal:
        raise AlgorithmError("the loop returned a node that is not the goal")
    node = goal
    for _ in range(s.count.stored if s.memory == TREE else 0):
        exchange(s, node._state, node)  # a state's first place on the path will stand for it
        if node == s.start:
            break
        node = node._parent
    node = goal
    for length in range(longest_path(s)):
        if s.memory == TREE:  # which drops any cycle
            node = exchange(s, node._state, node)
        if length < len(path):
            path[length] = node._state
        if node == s.start:
            s.count.outcome = FOUND
            return length + 1
        node = node._parent
    raise AlgorithmError("the goal's parents do not lead to the start: was its path given up?")
