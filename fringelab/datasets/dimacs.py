"""Road networks as the 9th DIMACS Implementation Challenge gives them: `.gr` and `.co`."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from fringelab.datasets.edge_table import EdgeTable, Name, Value, check_count
from fringelab.datasets.files import FileFormatError, check_total, numbered_lines, shown, unzipped
from fringelab.spaces.positions import DEGREES


def read_dimacs(path: Path) -> EdgeTable:
    rows = _rows(path, "p sp NODES ARCS", "a FROM TO COST")
    line, (count, arcs) = next(rows)
    check_count(path, max(count, arcs))
    nodes = list(range(count + 1))  # so that the edges share one object for each node
    costs: list[int] = []
    table = EdgeTable(directed=True, columns={"weight": costs})
    for line, (tail, head, cost) in itertools.islice(rows, max(arcs, 0) + 1):
        if not (0 < tail <= count and 0 < head <= count):
            cause = f"the arc ({tail}, {head}) leaves the nodes, which run from 1 to {count}"
            raise FileFormatError(path, line, cause)
        table.tails.append(nodes[tail])
        table.heads.append(nodes[head])
        table.lines.append(line)
        costs.append(cost)
    check_total(path, line, len(costs), arcs, "arcs")
    table.nodes = {node: {} for node in nodes[1:]}
    if companion := coordinates_file(path):
        if _read_places(companion, table.nodes):
            table.attributes["crs"] = DEGREES
    return table


def coordinates_file(path: Path) -> Path | None:
    """The `.co` beside a `.gr`. The challenge's times (-t) share those of its distances (-d)."""
    stem = unzipped(path).stem
    names = (
        path.with_name(each + ending)
        for each in (stem, stem.replace("-road-t.", "-road-d."))
        for ending in (".co", ".co.gz", ".CO")
    )
    return next(filter(Path.is_file, names), None)


def _read_places(path: Path, places: dict[Name, dict[str, Value]]) -> bool:
    """Fill in the places. The format has them in degrees; say whether they can be."""
    on_earth = True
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
        on_earth = on_earth and abs(x) <= 180e6 and abs(y) <= 90e6
    if lacking := next((node for node, place in places.items() if not place), None):
        raise FileFormatError(path, None, f"node {lacking} has no position")
    return on_earth


def _rows(path: Path, first: str, others: str) -> Iterator[tuple[int, list[int]]]:
    """The numbers on each line. In a line's form, a word in capitals stands for a number."""
    patterns = {form: _pattern(form) for form in (first, others)}
    form = first
    for line, text in numbered_lines(path):
        if match := patterns[form].fullmatch(text):
            yield line, list(map(int, match.groups()))
            form = others
        elif text[0] not in "cC":
            cause = f"expected {form!r}, in whole numbers, not {shown(text)}"
            raise FileFormatError(path, line, cause)
    if form is first:
        raise FileFormatError(path, None, f"there is no line {first!r}")


def _pattern(form: str) -> re.Pattern[str]:
    words = ("([-+]?[0-9]{1,99})" if word.isupper() else word for word in form.split())
    return re.compile(r"\s+".join(words), re.IGNORECASE)
