"""Edge lists: tables with a header, and plain rows as SNAP publishes them."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from fringelab.datasets.edge_table import NUMBER, EdgeTable, check_count, node_names
from fringelab.datasets.files import PLAIN_SUFFIXES, FileFormatError, shown, suffix, text_lines

END_COLUMNS = (("source", "target"), ("from", "to"), ("u", "v"), ("src", "dst"), ("start", "end"))
_COMMENTS = ("#", "%")
_SAYS_DIRECTION = re.compile(r"#\s*(directed|undirected) graph|%\s*(asym|sym)\b", re.IGNORECASE)
_SAY_WHICH = "say --directed or --no-directed (in Python, directed=True or False)"


def read_edge_list(path: Path, directed: bool | None, ends: Sequence[str] | None) -> EdgeTable:
    choices = [tuple(name.strip().lower() for name in ends)] if ends else END_COLUMNS
    comments: list[str] = []
    rows = _rows(path, choices, comments)
    line, first = next(rows, (1, []))
    if not first:
        raise FileFormatError(path, line, "the file is empty")
    header = [cell.lower() for cell in first]
    headless = suffix(path) in PLAIN_SUFFIXES and not _ends(header, choices)
    if headless:
        if len(first) < 2 or any("{" in cell for cell in first):
            cause = "a row is two nodes and any numbers, as nx.write_weighted_edgelist writes it"
            raise FileFormatError(path, line, cause)
        rows = itertools.chain([(line, first)], rows)
        width = max(2, *(place for place, cell in enumerate(first, 1) if cell))
        header = [f"column{place + 1}" for place in range(width)]
    pair = header[:2] if headless and not ends else _ends(header, choices)
    if not pair:
        raise FileFormatError(path, line, _no_ends(header, ends))
    lines, columns = _columns(path, line, header, rows)
    for name in pair:
        if "" in columns[name]:
            raise FileFormatError(path, lines[columns[name].index("")], f"the row has no {name}")
    tails, heads = (columns.pop(name) for name in pair)
    if headless and not NUMBER.fullmatch(tails[0]) and not NUMBER.fullmatch(heads[0]):
        others = itertools.chain(tails[1:], heads[1:])
        if len(tails) > 1 and all(map(NUMBER.fullmatch, others)):
            raise FileFormatError(path, line, _no_ends(first, None))
    name_of = node_names(path, set(), {*tails, *heads}).__getitem__
    table = EdgeTable(False, [*map(name_of, tails)], [*map(name_of, heads)], columns, lines)
    table.directed = _is_directed(path, table, comments) if directed is None else directed
    return table


def _ends(header: list[str], choices: Sequence[Sequence[str]]) -> Sequence[str]:
    return next((pair for pair in choices if set(pair) <= set(header)), ())


def _no_ends(header: list[str], ends: Sequence[str] | None) -> str:
    if all(map(NUMBER.fullmatch, header)):
        return (
            "there is no header, so this looks like a table of cells. If 0 is free, load it with "
            'fl.Grid(np.loadtxt(path, delimiter=",") == 0). If its rows are edges, add a header '
            "such as source,target,weight, or end the file's name in .txt"
        )
    found = f"this line has {', '.join(map(shown, header[:12]))}"
    if ends:
        return f"the header must name the columns {' and '.join(map(repr, ends))}, but {found}"
    return (
        f"the header must name the columns {', '.join(map('/'.join, END_COLUMNS))}, and come "
        f"first, but {found}. Name other ends with --ends A,B (in Python, ends=('A', 'B'))"
    )


def _rows(
    path: Path, choices: Sequence[Sequence[str]], comments: list[str]
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with its line. The comments above the first are collected."""
    plain, lines = suffix(path) in PLAIN_SUFFIXES, text_lines(path)
    for skipped, text in enumerate(lines):  # noqa: B007
        separator = max("\t;,|", key=text.count)
        if text.lstrip().startswith(_COMMENTS):
            bare = text.lstrip("#% ")  # NumPy writes a header as a comment
            if not plain and _ends([c.strip() for c in bare.lower().split(separator)], choices):
                text = bare
                break
            comments.append(text.strip())
        elif text.strip(" \t;,|\n") and not re.fullmatch(r'"?sep=."?[\s;,]*', text):  # Excel's hint
            break
    else:
        return
    body: Iterator[str] = itertools.chain([text], lines)
    if plain:
        body = ("" if row.lstrip().startswith(_COMMENTS) else row for row in body)
    if separator not in text.strip():
        separator, body = " ", (row.strip().replace("\t", " ") for row in body)
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if any(cells := list(map(str.strip, row))):
                yield skipped + reader.line_num, cells
    except csv.Error as error:
        raise FileFormatError(path, skipped + reader.line_num, f"broken quotes: {error}") from None


def _columns(
    path: Path, line: int, header: list[str], rows: Iterator[tuple[int, list[str]]]
) -> tuple[list[int], dict[str, list[str]]]:
    """The line of each row, and the cells by column. A column with no name is left out."""
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise FileFormatError(path, line, f"two columns are named {shown(twice[0])}")
    width = max(place for place, name in enumerate(header, 1) if name)
    lines: list[int] = []
    cells: list[str] = []
    for line, row in rows:
        if len(row) < width or any(row[width:]):
            cause = f"the row has {len(row)} fields, not {width}"
            if len(row) > width:
                cause += "; numbers need a decimal point, not a comma"
            raise FileFormatError(path, line, cause)
        del row[width:]
        if row[-1].lower() == header[width - 1] and [*map(str.lower, row)] == header[:width]:
            raise FileFormatError(path, line, "the header appears again")
        lines.append(line)
        cells += row
        check_count(path, len(lines))
    if not lines:
        raise FileFormatError(path, line, "there are no edges under the header")
    return lines, {name: cells[place::width] for place, name in enumerate(header) if name}


def _is_directed(path: Path, table: EdgeTable, comments: list[str]) -> bool:
    """What the file says. If it says nothing, it is undirected, unless its rows suggest not."""
    for comment in comments:  # as SNAP and KONECT write them
        if said := _SAYS_DIRECTION.match(comment):
            return (said[1] or said[2]).lower() in ("directed", "asym")
    kinds = {kind.lower() for kind in set(table.columns.get("type", ()))}  # as Gephi saves them
    if "directed" in kinds:
        if len(kinds) > 1:
            cause = "only some edges have the type Directed; " + _SAY_WHICH
            raise FileFormatError(path, None, cause)
        return True
    rest = table.columns.values()
    rows = set(zip(table.tails, table.heads, *rest, strict=True))
    if not rows.issuperset(zip(table.heads, table.tails, *rest, strict=True)):
        arcs = set(zip(table.tails, table.heads, strict=True))
        for tail, head, line in zip(table.tails, table.heads, table.lines or (), strict=True):
            if tail != head and (head, tail) in arcs:
                cause = f"({tail}, {head}) is listed in both directions, so edges may be one-way"
                raise FileFormatError(path, line, f"{cause}; {_SAY_WHICH}")
    return False
