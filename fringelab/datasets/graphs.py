"""Graphs from GraphML files and CSV edge lists."""

import math
import re
import warnings
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import networkx as nx

from fringelab.datasets.files import (
    FileFormatError,
    PathLike,
    check_file_size,
    numbered_lines,
    shown,
)

GRAPH_SUFFIXES = (".graphml", ".csv", ".tsv")
END_COLUMNS = (("source", "target"), ("from", "to"), ("u", "v"), ("src", "dst"), ("start", "end"))
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_NUMBER_OF_SORTS = re.compile(r"\W?\s?[-+]?[0-9][0-9.,'\s]*([eE][-+]?[0-9]+)?\s?\S{0,5}")
_SAY_WHICH = "say --directed or --no-directed (in Python, directed=True or False)"

Edge = tuple[Any, Any, dict[str, Any], int | None]  # the ends, the attributes and the line


def read_graph(
    path: PathLike, weight: str | bool | None = None, directed: bool | None = None
) -> nx.Graph:
    """Read a `.graphml` file, or a `.csv` or `.tsv` edge list, as a networkx graph.

    Parameters
    ----------
    weight : str or False, optional
        The attribute that holds the costs. It is checked and copied to "weight", and
        ``graph.graph["weight_attribute"]`` names it. The default is "weight"; if there is none but
        other attributes have numbers, you must choose. False makes every edge cost 1.
    directed : bool, optional
        For an edge list. By default it is undirected, unless the rows suggest otherwise, and then
        you must choose. A GraphML file says for itself.

    Numbers that were saved as strings, as OSMnx does, become numbers, and so do node names if
    they are all integers. Parallel edges are kept, in a multigraph.
    """
    if Path(path).suffix.lower() == ".graphml":
        graph, edges = _read_graphml(path)
        if directed not in (None, graph.is_directed()):
            says = "directed" if graph.is_directed() else "undirected"
            raise FileFormatError(path, None, f"the file itself says that the graph is {says}")
    else:
        graph, edges = _read_edge_list(path, directed)
    name = _choose_weight(path, edges, weight)
    for tail, head, data, line in edges:
        if name is None:
            data.pop("weight", None)
        elif name in data:
            data["weight"] = _weight(path, line, f"the {name} of edge ({tail}, {head})", data[name])
        elif name != "weight":
            raise FileFormatError(path, line, f"edge ({tail}, {head}) has no {name}")
    _make_numeric([data for _, _, data, _ in edges])
    _make_numeric([data for _, data in graph.nodes(data=True)])
    graph.graph.update(name=Path(path).stem, weight_attribute=name)
    if all(re.fullmatch("0|-?[1-9][0-9]{0,30}", node) for node in graph):
        return nx.relabel_nodes(graph, int)
    return graph


def _read_graphml(path: PathLike) -> tuple[nx.Graph, list[Edge]]:
    check_file_size(path)
    try:
        with warnings.catch_warnings(action="ignore"):  # an untyped key is read as a string
            graph = nx.read_graphml(path)
    except ParseError as error:
        raise FileFormatError(path, error.position[0], f"broken XML: {error}") from None
    except (nx.NetworkXError, KeyError, LookupError, TypeError, ValueError) as error:
        raise FileFormatError(path, None, f"this is not valid GraphML: {error}") from None
    for kind, items in (("node", graph.nodes), ("edge", graph.edges)):
        for *_, data in items(data=True):  # networkx reads the defaults but does not apply them
            data.update(graph.graph.get(f"{kind}_default", {}) | data)
    return graph, [(tail, head, data, None) for tail, head, data in graph.edges(data=True)]


def _read_edge_list(path: PathLike, directed: bool | None) -> tuple[nx.Graph, list[Edge]]:
    rows = _read_table(path)
    line, header = rows[0][0], [(cell or "").lower() for cell in rows[0][1]]
    ends = next((pair for pair in END_COLUMNS if set(pair) <= set(header)), None)
    if ends is None:
        known = ", ".join("/".join(pair) for pair in END_COLUMNS)
        raise FileFormatError(path, line, f"the header must name the columns {known}")
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise FileFormatError(path, line, f"two columns are named {shown(twice[0])}")
    needed = max(index for index, name in enumerate(header, 1) if name)
    edges: list[Edge] = []
    for line, cells in rows[1:]:
        if None in cells[:needed] or any(cells[needed:]):
            cause = f"the row has {sum(cell is not None for cell in cells)} fields, not {needed}"
            raise FileFormatError(path, line, cause)
        data = {name: cell for name, cell in zip(header, cells, strict=True) if name}
        if [(cell or "").lower() for cell in cells] == header:
            raise FileFormatError(path, line, "the header appears again")
        tail, head = data.pop(ends[0]), data.pop(ends[1])
        if not tail or not head:
            raise FileFormatError(path, line, f"the row has no {ends[bool(tail)]}")
        edges.append((tail, head, data, line))
    if not edges:
        raise FileFormatError(path, line, "there are no edges under the header")
    kinds = {data.get("type", "").lower() for _, _, data, _ in edges}  # as Gephi saves them
    if directed is None and "directed" in kinds:
        if len(kinds) > 1:
            raise FileFormatError(
                path, None, "only some edges have the type Directed; " + _SAY_WHICH
            )
        directed = True
    if directed is None:
        _check_undirected(path, edges)
    graph = nx.MultiDiGraph() if directed else nx.MultiGraph()
    keys = [graph.add_edge(tail, head) for tail, head, _, _ in edges]
    if not any(keys):
        graph = nx.DiGraph(graph) if directed else nx.Graph(graph)
    for index, ((tail, head, data, number), key) in enumerate(zip(edges, keys, strict=True)):
        own = graph[tail][head][key] if graph.is_multigraph() else graph[tail][head]
        own.update(data)
        edges[index] = tail, head, own, number
    return graph, edges


def _read_table(path: PathLike) -> list[tuple[int, list[str | None]]]:
    """Each row that is not empty, with its line. None stands for a field that a row lacks."""
    import pandas as pd

    first, header = next(numbered_lines(path), (1, ""))
    if not header:
        raise FileFormatError(path, 1, "the file is empty")
    separator = max("\t;,|", key=header.count)
    try:
        table = pd.read_csv(
            path,
            sep=separator if separator in header else r"\s+",
            header=None,
            skiprows=first - 1,
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            dtype=object,
            encoding="utf-8-sig",
            engine="python",
        )
    except UnicodeDecodeError:
        raise FileFormatError(path, None, "this is not UTF-8 text; save it as UTF-8") from None
    except ValueError as error:
        cause, line = str(error), re.search(r"in line (\d+), saw", str(error))
        if line:
            cause += "; the header must come first, and numbers need a decimal point, not a comma"
        raise FileFormatError(path, int(line[1]) if line else None, cause) from None
    rows = [
        (line, [cell.strip() if isinstance(cell, str) else None for cell in cells])
        for line, cells in enumerate(table.itertuples(index=False), first)
    ]
    return [row for row in rows if any(row[1])] or rows


def _check_undirected(path: PathLike, edges: list[Edge]) -> None:
    """Rows for both directions, unless each mirrors another, suggest one-way edges."""
    rows = {(tail, head, *data.values()) for tail, head, data, _ in edges}
    if all((head, tail, *rest) in rows for tail, head, *rest in rows):
        return
    arcs = {row[:2] for row in rows}
    for tail, head, _, line in edges:
        if tail != head and (head, tail) in arcs:
            cause = f"({tail}, {head}) is listed in both directions, so edges may be one-way"
            raise FileFormatError(path, line, f"{cause}; {_SAY_WHICH}")


def _choose_weight(path: PathLike, edges: list[Edge], weight: str | bool | None) -> str | None:
    if weight is False:
        return None
    names = list(dict.fromkeys(name for _, _, data, _ in edges for name in data))
    wanted = weight if isinstance(weight, str) else "weight"
    for name in sorted(names, key=lambda name: name != wanted):
        if name.lower() == wanted.lower():
            return name
    numeric = [
        name
        for name in names
        if name not in ("id", "key")
        and any(_NUMBER_OF_SORTS.fullmatch(str(data.get(name))) for _, _, data, _ in edges)
    ]
    if not isinstance(weight, str) and not numeric:
        return None
    cause = f"no edge has the attribute {wanted!r}"
    if numeric:
        cause += (
            f", but there are numbers under {', '.join(map(repr, numeric))}: choose with --weight "
            "NAME, or --unweighted (in Python, weight=NAME or False)"
        )
    raise FileFormatError(path, None, cause)


def _weight(path: PathLike, line: int | None, what: str, value: Any) -> float:
    number = _number(value)
    if not isinstance(number, str) and number >= 0:
        return number
    if value == "":
        raise FileFormatError(path, line, f"{what} is empty")
    fix = "use a decimal point and no comma" if "," in str(value) else "give a number, 0 or more"
    raise FileFormatError(path, line, f"{what} is {shown(str(value))}; {fix}")


def _number(value: Any) -> Any:
    """A string as the number that it spells, if it does."""
    if isinstance(value, str) and _NUMBER.fullmatch(value.strip()) and math.isfinite(float(value)):
        with suppress(ValueError):
            return int(value)
        return float(value)
    return value


def _make_numeric(records: list[dict[str, Any]]) -> None:
    """Convert each attribute whose values all spell numbers."""
    for name in {name for data in records for name in data}:
        holders = [data for data in records if name in data]
        numbers = [_number(data[name]) for data in holders]
        if not any(isinstance(number, str) for number in numbers):
            for data, number in zip(holders, numbers, strict=True):
                data[name] = number
