"""Whether the rows of an edge list are one-way, where the user has not said."""

import re
from pathlib import Path

from fringelab.datasets.edge_table import EdgeTable
from fringelab.datasets.files import FileFormatError, shown

# As SNAP and KONECT declare it, and then as anyone might mention it.
_SAYS_DIRECTED = re.compile(r"#\s*directed (\w+ )?(multi)?(graph|network)|%\s*asym\b", re.I)
_SAYS_UNDIRECTED = re.compile(
    r"#\s*undirected (\w+ )?(multi)?(graph|network)|%\s*(sym|bip)\b", re.I
)
_MENTIONS_DIRECTED = re.compile(r"\b(directed|digraph|one.?way|asym(metric)?)\b", re.I)
_MENTIONS_UNDIRECTED = re.compile(r"\b(un|non-?|not )directed\b", re.I)


def is_directed(path: Path, table: EdgeTable, comments: list[str]) -> bool:
    """What the file says. If it says nothing, it is undirected, unless something suggests not."""

    def doubt(cause: str, line: int | None = None) -> FileFormatError:
        advice = "say --directed or --no-directed (in Python, directed=True or False)"
        return FileFormatError(path, line, f"{cause}; {advice}")

    if any(map(_SAYS_DIRECTED.match, comments)):
        if any(map(_MENTIONS_UNDIRECTED.search, comments)) and not _has_both_ways(table):
            raise doubt("the comments call the graph both directed and undirected")
        return True
    if any(map(_SAYS_UNDIRECTED.match, comments)):
        return False
    kinds = {str(kind).lower() for kind in set(table.columns.get("type", ()))}  # from Gephi
    if "directed" in kinds:
        if len(kinds) > 1:
            raise doubt("only some edges have the type Directed")
        return True
    if _has_both_ways(table):
        return False
    for comment in comments:
        if _MENTIONS_DIRECTED.search(_MENTIONS_UNDIRECTED.sub("", comment)):
            raise doubt(f"by the comment {shown(comment)}, edges may be one-way")
    arcs = set(zip(table.tails, table.heads, strict=True))
    for tail, head, line in zip(table.tails, table.heads, table.lines, strict=True):
        if tail != head and (head, tail) in arcs:
            cause = f"({tail}, {head}) is listed in both directions, so edges may be one-way"
            raise doubt(cause, line)
    return False


def _has_both_ways(table: EdgeTable) -> bool:
    """Is each row also there in reverse? Then the paths are the same, however it is read."""
    attributes = table.columns.values()
    rows = set(zip(table.tails, table.heads, *attributes, strict=True))
    return rows.issuperset(zip(table.heads, table.tails, *attributes, strict=True))
