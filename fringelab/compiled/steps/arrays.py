"""The steps `write` and `read`, compiled: two arrays of (node, number), with 0 in their middles."""

from typing import Any

import numpy as np

from fringelab import kit
from fringelab.compiled import compiled_form, inlined, node_at
from fringelab.compiled.failures import OutOfRoomError
from fringelab.core.records import AlgorithmError, Node, Search
from fringelab.core.space import Cost

MAX_INDEX = 2**26


def item_dtype(value: type) -> np.dtype:
    return np.dtype([("value", value), ("node", "u4"), ("stamp", "u4")], align=True)


@inlined
def _item(s: Any, array: int, index: int) -> Any:
    half = len(s.arrays) >> 1  # each array has half of the items, with index 0 in its middle
    offset = np.uint64(index + (half >> 1))
    if offset >= np.uint64(half):
        if not -MAX_INDEX < index < MAX_INDEX:
            raise AlgorithmError("the index is too far from zero")
        raise OutOfRoomError("arrays")
    return s.arrays[np.uint64((array & 1) * half) + offset]


@compiled_form(kit.write)
def _write(s: Search, array: int, index: int, node: Any, f: Cost) -> None:
    item = _item(s, array, index)
    item.node, item.value, item.stamp = node._number, f, s.stamp
    if item.value != f:
        raise AlgorithmError("f is a whole number in this search, so the value must be one")


@compiled_form(kit.read)
def _read(s: Search, array: int, index: int) -> tuple[Node, Cost]:
    item = _item(s, array, index)
    if item.stamp != s.stamp:
        raise AlgorithmError("nothing was written at this index")
    return node_at(s.nodes, item.node), item.value
