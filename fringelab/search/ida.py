"""IDA* and ME-IDA*: depth-first searches under a rising limit on f."""

from fringelab.kit import *


@algorithm(optimal=True, frontier="path", memory="path", max_expansions=1_000_000)
def ida_star(s: Search) -> Node | None:
    """IDA*, which remembers only its current path.

    On a map or graph it may never end, so `max_expansions` is a million unless you set it.

    Examples
    --------
    >>> from fringelab import Grid
    >>> ida_star(Grid(".@./...", "tiles"), (0, 0), (2, 0)).counters.iterations
    2
    """
    flimit = s.start.f
    while flimit < s.infinity:
        flimit, fmin = iteration(s, flimit), s.infinity
        node = s.start  # each iteration begins again at the start
        while node != s.head:
            visit(s, node)
            f = node.g + node.h
            if f > flimit:
                if f < fmin:
                    fmin = f
            elif is_goal(s, node):
                return node
            else:
                descend(s, node)
            node = next_child(s, node)
        flimit = fmin
    return None


@algorithm(optimal=True, frontier="path", memory="table")
def me_ida_star(s: Search) -> Node | None:
    """Memory-enhanced IDA*: the loop of `ida_star`, with a table of each state's best g.

    It cuts a state that it reaches at a higher g, or at the same g twice in one iteration.

    Examples
    --------
    >>> from fringelab import Grid
    >>> me_ida_star(Grid(".@./...", "tiles"), (0, 0), (2, 0)).counters.reexpanded
    1
    """
    return ida_star.loop(s)
