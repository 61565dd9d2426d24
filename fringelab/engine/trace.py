"""The record of events that pictures are drawn from."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from fringelab.engine.records import Node, OutOfRoomError, Search
from fringelab.jit import both_speeds, compiled_form
from fringelab.spaces import Cost

EVENT_NAMES = ["iteration", "add", "visit", "expand", "leave"]
ITERATION, ADD, VISIT, EXPAND, LEAVE = range(5)
MAX_EVENTS = 2**24
TOO_LONG = f"the trace would pass {MAX_EVENTS:,} events; set a lower max_expansions"


def event_dtype(state: Any) -> np.dtype:
    names = "kind", "node", "parent", "g", "f", "generated", "key", "after"
    formats = "u4", state, state, "f8", "f8", "i8", "f8", state
    return np.dtype({"names": names, "formats": formats}, align=True)


def columns(events: np.ndarray, labels: Callable[[np.ndarray], list[Any]]) -> dict[str, Any]:
    """A trace as a result keeps it, with the nodes as the user knows them."""
    table = {name: events[name].copy() for name in events.dtype.names or ()}
    return table | {name: labels(table[name]) for name in ("node", "parent", "after")}


@both_speeds
def note(s: Search, kind: int, node: Node) -> None:
    record(s, kind, node, node.g, node.f, math.nan, node)


def record(s: Search, kind: int, node: Node, g: Cost, f: Cost, key: Cost, after: Node) -> None:
    if len(s.events) == MAX_EVENTS:
        raise ValueError(TOO_LONG)
    event = kind, node._state, node._parent._state, g, f, s.count.generated, key, after._state
    s.events.append(event)


@compiled_form(record)
def _record(s: Search, kind: int, node: Node, g: Cost, f: Cost, key: Cost, after: Node) -> None:
    if s.count.events == len(s.events):
        raise OutOfRoomError("events")
    event = s.events[s.count.events]
    event.kind, event.node, event.parent = kind, node._state, node._parent._state
    event.g, event.f, event.generated = g, f, s.count.generated
    event.key, event.after = key, after._state
    s.count.events += 1
