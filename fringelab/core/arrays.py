"""Two arrays of (node, number), for a loop to use as it likes. Any int is an index."""

from typing import Any

import numpy as np

from fringelab.compiled import both_speeds, compiled_form, node_at
from fringelab.core.records import AlgorithmError, Node, OutOfRoomError, Search
from fringelab.spaces import Cost

MAX_INDEX = 2**26  # compiled


def item_dtype(value: type) -> np.dtype:
    return np.dtype([("value", value), ("node", "u4"), ("stamp", "u4")], align=True)


def set_item(s: Search, array: int, index: int, node: Node, value: Cost) -> None:
    node.g  # noqa: B018  # it must be a node
    s.arrays[array & 1][index] = node, value


def get_item(s: Search, array: int, index: int) -> tuple[Node, Cost]:
    try:
        return s.arrays[array & 1][index]
    except KeyError:
        raise AlgorithmError(f"nothing was written at index {index} of array {array}") from None


@both_speeds
def _item(s: Any, array: int, index: int) -> Any:
    half = len(s.arrays) >> 1  # each array has half of the items, with index 0 in its middle
    offset = np.uint64(index + (half >> 1))
    if offset >= np.uint64(half):
        if not -MAX_INDEX < index < MAX_INDEX:
            raise AlgorithmError("the index is too far from zero")
        raise OutOfRoomError("arrays")
    return s.arrays[np.uint64((array & 1) * half) + offset]


@compiled_form(set_item)
def _set_item(s: Search, array: int, index: int, node: Any, value: Cost) -> None:
    item = _item(s, array, index)
    item.node, item.value, item.stamp = node._number, value, s.stamp
    if item.value != value:
        raise AlgorithmError("f is a whole number in this search, so the value must be one")


@compiled_form(get_item)
def _get_item(s: Search, array: int, index: int) -> tuple[Node, Cost]:
    item = _item(s, array, index)
    if item.stamp != s.stamp:
        raise AlgorithmError("nothing was written at this index")
    return node_at(s.nodes, item.node), item.value
