"""Road networks as the 9th DIMACS Implementation Challenge gives them: `.gr` and `.co`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fringelab.datasets.edge_table import EdgeTable, check_count
from fringelab.datasets.files import FileFormatError, shown, text_lines, unzipped


def read_dimacs(path: Path) -> EdgeTable:
    rows = _rows(path, "p sp NODES ARCS", "a FROM TO COST")
    _, (count, arcs) = next(rows)
    check_count(path, max(count, arcs))
    nodes = list(range(count + 1))  # so that the edges share one object for each node
    tails, heads, costs = [], [], []
    lines: list[int] = []
    for line, (tail, head, cost) in rows:
        if not (0 < tail <= count and 0 < head <= count):
            cause = f"the arc ({tail}, {head}) leaves the nodes, which run from 1 to {count}"
            raise FileFormatError(path, line, cause)
        if len(lines) == arcs:
            raise FileFormatError(path, line, f"too many arcs: the 'p' line says {arcs}")
        tails.append(nodes[tail])
        heads.append(nodes[head])
        costs.append(cost)
        lines.append(line)
    if len(lines) < arcs:
        cause = f"too few arcs: the file ends after {len(lines)}, but the 'p' line says {arcs}"
        raise FileFormatError(path, None, cause)
    places: dict[int, dict[str, Any]] = {node: {} for node in nodes[1:]}
    if companion := coordinates_file(path):
        _read_places(companion, places)
    return EdgeTable(True, tails, heads, {"weight": costs}, lines, nodes=places)


def coordinates_file(path: Path) -> Path | None:
    """The `.co` beside a `.gr`. The challenge's times (-t) share those of its distances (-d)."""
    stem = unzipped(path).stem
    names = (
        path.with_name(each + ending)
        for each in (stem, stem.replace("-road-t.", "-road-d."))
        for ending in (".co", ".co.gz", ".CO")
    )
    return next(filter(Path.is_file, names), None)


def _read_places(path: Path, places: dict[int, dict[str, Any]]) -> None:
    rows = _rows(path, "p aux sp co NODES", "v NODE X Y")
    line, (count,) = next(rows)
    if count != len(places):
        cause = f"these are the positions of {count} nodes, but the graph has {len(places)}"
        raise FileFormatError(path, line, cause)
    for line, (node, x, y) in rows:
        if node not in places or places[node]:
            raise FileFormatError(path, line, f"node {node} is not in the graph, or comes twice")
        if max(abs(x), abs(y)) > 2**53:
            raise FileFormatError(path, line, f"the position of node {node} is out of range")
        places[node] = {"x": x / 1e6, "y": y / 1e6}  # from millionths of a degree
    if lacking := next((node for node, place in places.items() if not place), None):
        raise FileFormatError(path, None, f"node {lacking} has no position")


def _rows(path: Path, first: str, others: str) -> Iterator[tuple[int, list[int]]]:
    """The numbers on each line. A line's form has its fixed words first, in lower case."""
    form, words, size = first, [], 0
    for line, text in enumerate(text_lines(path), 1):
        fields = text.lower().split()
        if not fields or fields[0].startswith("c"):
            continue
        if not size:
            words, size = list(filter(str.islower, form.split())), len(form.split())
        try:
            if len(fields) != size or fields[: len(words)] != words:
                raise ValueError
            numbers = list(map(int, fields[len(words) :]))
        except ValueError:
            cause = f"expected {form!r}, in whole numbers, not {shown(text.strip())}"
            raise FileFormatError(path, line, cause) from None
        yield line, numbers
        if form is first:
            form, size = others, 0
    if form is first:
        raise FileFormatError(path, None, f"there is no line {first!r}")
