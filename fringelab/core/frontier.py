"""Putting nodes on the frontier and taking them off, whichever structure holds them."""

from fringelab.core.marks import both_speeds
from fringelab.core.records import HEAD, LINKED, NO_NODE, OPEN, AlgorithmError, Node, Search

NOT_A_NODE = "that is no node: it has been forgotten, or it is s.head, which ends the list"


@both_speeds
def make_head(head: Node) -> None:
    head.g, head.h, head.expanded, head._place = 0, 0, False, HEAD
    head._parent = head._next = head._prev = head


@both_speeds
def move(s: Search, node: Node, place: int) -> None:
    """Take a node from wherever it is, and count it as being in `place`."""
    old = node._place
    if old & LINKED:
        left, right = node._prev, node._next
        left._next, right._prev = right, left
    elif old & NO_NODE:
        raise AlgorithmError(NOT_A_NODE)
    node._place = place
    if place & OPEN:
        count = s.count
        count.frontier += 1 - (old & OPEN)
        count._used_frontier = True
    else:
        s.count.frontier -= old & OPEN


@both_speeds
def link(left: Node, node: Node) -> None:
    right = left._next
    node._prev, node._next = left, right
    left._next = right._prev = node


@both_speeds
def measure(s: Search, node: Node) -> None:
    """Keep the peak size of the frontier, with the node that is in hand."""
    size = s.count.frontier + (~node._place & OPEN)
    if size > s.count.peak_frontier:
        s.count.peak_frontier = size
