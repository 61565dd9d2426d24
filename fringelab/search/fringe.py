"""Fringe Search, on the paper's linked list and on two arrays."""

from fringelab.kit import *


@algorithm(optimal=True, frontier="now/later", reopen=True)
def fringe(s: Search) -> Node | None:
    """Fringe Search, as in the CIG 2005 paper: sweep one list under a rising limit on f.

    Examples
    --------
    >>> from fringelab import Grid
    >>> fringe(Grid(".@./...", "tiles"), (0, 0), (2, 0)).path
    [(0, 0), (0, 1), (1, 1), (2, 1), (2, 0)]
    """
    put_after(s, s.head, s.start)
    flimit = s.start.f
    while s.count.frontier:
        flimit, fmin = iteration(s, flimit), s.infinity
        node = after(s, s.head)  # left of this node is "later"; the rest is "now"
        while node != s.head:
            visit(s, node)
            f = node.g + node.h
            if f > flimit:  # it stays for later
                if f < fmin:
                    fmin = f
            elif is_goal(s, node):
                return node
            else:
                left = node
                for child in expand(s, node):  # the children are the next to be visited
                    put_after(s, left, child)
                    left = child
                remove(s, node)
            node = after(s, node)
        flimit = fmin
    return None


@algorithm(optimal=True, frontier="now/later", reopen=True)
def array_fringe(s: Search) -> Node | None:
    """Fringe Search with "now" and "later" as two arrays. It makes the same expansions.

    A node that waits is copied from one array to the other with its f, without a look at the
    table. Nothing can be unlinked from an array, so a child that is reached more cheaply leaves a
    stale item, which is dropped when it would be expanded or would set the next limit.

    Examples
    --------
    >>> from fringelab import Grid
    >>> array_fringe(Grid(".@./...", "tiles"), (0, 0), (2, 0)).cost
    400
    """
    now, later, first, last = 0, 1, 0, 1  # "now" runs from `first` up to `last`
    flimit = s.start.f
    hold(s, s.start)
    write(s, now, 0, s.start, flimit)
    while s.count.frontier:
        flimit, fmin, waiting = iteration(s, flimit), s.infinity, 0
        while first < last:
            node, f = read(s, now, first)
            first += 1
            visit(s, node, f)
            if f > flimit:  # it waits for later
                if f < fmin:
                    if f != node.f or not node.open:
                        continue
                    fmin = f
                write(s, later, waiting, node, f)
                waiting += 1
            elif f != node.f or not node.open:  # it is stale
                continue
            elif is_goal(s, node):
                return node
            else:
                high = first
                for child in expand(s, node):
                    first -= 1
                    hold(s, child)
                    write(s, now, first, child, child.f)
                remove(s, node)
                for low in range(first, high):  # reverse them, so that the first child is next
                    high -= 1
                    if low >= high:
                        break
                    (a, a_f), (b, b_f) = read(s, now, low), read(s, now, high)
                    write(s, now, low, b, b_f)
                    write(s, now, high, a, a_f)
        now, later, first, last, flimit = later, now, 0, waiting, fmin
    return None
