"""Recording the events that pictures are drawn from."""

import math
from typing import Any

from fringelab.compiled import both_speeds, compiled_form
from fringelab.core import events
from fringelab.core.records import ON_PATH, Node, OutOfRoomError, Search
from fringelab.spaces import Cost


@both_speeds
def note(s: Search, kind: int, node: Node) -> None:
    descends = kind == events.EXPAND and node._place == ON_PATH
    place = events.PATH if descends else events.NO_PLACE
    _record(s, kind, node, (node.g, node.f, math.nan), place, node)


@both_speeds
def note_values(s: Search, kind: int, node: Node, g: Cost, f: Cost) -> None:
    """An event whose g and f are not the node's present ones."""
    _record(s, kind, node, (g, f, math.nan), events.NO_PLACE, node)


@both_speeds
def note_add(s: Search, node: Node, place: int, key: Cost) -> None:
    follows_a_node = place == events.LIST and node._prev != s.head
    after = node._prev if follows_a_node else node
    _record(s, events.ADD, node, (node.g, node.f, key), place, after)


def _record(
    s: Search, kind: int, node: Node, values: tuple[Cost, Cost, Cost], place: int, after: Node
) -> None:
    g, f, key = values
    state, parent = node._state, node._parent._state
    s.events.append((kind, place, state, parent, g, f, s.count.generated, key, after._state))


@compiled_form(_record)
def _compiled_record(s: Any, kind: int, node: Node, values: Any, place: int, after: Node) -> None:
    if s.count._events == len(s.events):
        raise OutOfRoomError("events")
    event = s.events[s.count._events]
    event.kind, event.place = kind, place
    event.node, event.parent, event.after = node._state, node._parent._state, after._state
    event.g, event.f, event.key = values
    event.generated = s.count.generated
    s.count._events += 1
