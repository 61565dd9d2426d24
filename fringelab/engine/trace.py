"""The record of events that pictures are drawn from."""

import math
from typing import Any

from fringelab.engine.records import Node, OutOfRoomError, Search
from fringelab.jit import both_speeds, compiled_form
from fringelab.spaces import Cost

MAX_EVENTS = 2**24


class TraceTooLongError(ValueError):
    def __str__(self) -> str:
        return f"the trace would pass {MAX_EVENTS:,} events; set a lower max_expansions"


@both_speeds
def note(s: Search, kind: int, node: Node) -> None:
    record(s, kind, node, node, node.g, node.f, math.nan)


def record(s: Search, kind: int, node: Node, after: Node, g: Cost, f: Cost, key: Cost) -> None:
    if len(s.events) == MAX_EVENTS:
        raise TraceTooLongError
    s.events.append(
        (kind, node.state, node.parent.state, after.state, g, f, key, s.count.generated)
    )


@compiled_form(record)
def _record(s: Any, kind: Any, node: Any, after: Any, g: Any, f: Any, key: Any) -> Any:
    def write(s: Any, kind: Any, node: Any, after: Any, g: Any, f: Any, key: Any) -> None:
        if s.count.events == len(s.events):
            raise OutOfRoomError("events")
        event = s.events[s.count.events]
        event.node, event.parent, event.after = node.state, node.parent.state, after.state
        event.kind, event.g, event.f, event.key, event.generated = (
            kind,
            g,
            f,
            key,
            s.count.generated,
        )
        s.count.events += 1

    return write
