"""GraphML, read one element at a time.

networkx's reader holds the whole document in memory, and silently drops nested graphs, defaults
for all elements, and parallel edges that share an id.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse

from fringelab.datasets.edge_table import EdgeTable, check_count, converted, node_names
from fringelab.datasets.files import FileFormatError, opened, shown

_NAMES = ("graphml", "key", "graph", "node", "edge", "data", "hyperedge", "locator")
_TAGS = {
    prefix + name: name
    for prefix in ("", "{http://graphml.graphdrawing.org/xmlns}")
    for name in _NAMES
}
_YED = "{http://www.yworks.com/xml/graphml}"


def _boolean(text: str) -> bool:
    if (word := text.strip().lower()) not in ("true", "1", "false", "0"):
        raise ValueError(f"{shown(text)} is neither true nor false")
    return word in ("true", "1")


_TYPES: dict[str, Callable[[str], Any]] = {
    "boolean": _boolean, "int": int, "integer": int, "long": int, "float": float, "double": float,
}  # fmt: skip


class _Key(NamedTuple):
    name: str
    parse: Callable[[str], Any]


def read_graphml(path: Path) -> EdgeTable:
    table = EdgeTable(False, [], [], {})
    one_way: list[bool] = []
    labels = {}
    for kind, element, data, directed in _elements(path):
        if kind == "graph":  # the outermost ends last
            table.attributes, table.directed = data, directed
        elif kind == "node":
            table.nodes.setdefault(element.attrib["id"], {}).update(data)
            if data.get("label") and element.find(f"*//{_YED}NodeLabel") is not None:
                labels[element.attrib["id"]] = data["label"]
        else:
            if "id" in element.attrib:
                data.setdefault("id", element.attrib["id"])
            for name in data:
                if name not in table.columns:
                    table.columns[name] = [None] * len(one_way)
            for name, column in table.columns.items():
                column.append(data.get(name))
            table.tails.append(element.attrib["source"])
            table.heads.append(element.attrib["target"])
            one_way.append(directed)
        check_count(path, max(len(one_way), len(table.nodes)))
    table.directed = any(one_way) if one_way else table.directed
    if table.directed:  # so an undirected edge among them is one each way
        both = [index for index, directed in enumerate(one_way) if not directed]
        tails, heads = ([ends[index] for index in both] for ends in (table.tails, table.heads))
        table.tails += heads
        table.heads += tails
        for column in table.columns.values():
            column += [column[index] for index in both]
    table.keys = converted(table.columns.get("id") or table.columns.get("key") or []) or None
    _name_nodes(path, table, labels)
    for name in {name for data in table.nodes.values() for name in data}:
        holders = [data for data in table.nodes.values() if name in data]
        for data, value in zip(holders, converted([data[name] for data in holders]), strict=True):
            data[name] = value
    return table


def _name_nodes(path: Path, table: EdgeTable, labels: dict[str, str]) -> None:
    """yEd never shows its ids, so a node goes by its label wherever that is unique."""
    ends = {*table.tails, *table.heads}
    uses = Counter([*labels.values(), *(ends | table.nodes.keys())])
    texts = {node: node for node in (*table.nodes, *ends)}
    for node, label in labels.items():
        if uses[label] == 1:
            texts[node] = label
            table.nodes[node].setdefault("id", node)
    names = node_names(path, {texts[node] for node in table.nodes}, {texts[node] for node in ends})
    table.nodes = {names[texts[node]]: data for node, data in table.nodes.items()}
    table.tails = [names[texts[node]] for node in table.tails]
    table.heads = [names[texts[node]] for node in table.heads]


def _elements(path: Path) -> Iterator[tuple[str, Element, dict[str, Any], bool]]:
    """Each node, edge and graph as it ends, with its attributes and whether it is directed."""
    keys: dict[str, _Key] = {}
    defaults: dict[str, dict[str, Any]] = {"node": {}, "edge": {}, "graph": {}}
    graphs: list[Element] = []  # the one that is being read, and those around it
    outermost = 0
    try:
        with opened(path) as file:
            for event, element in iterparse(file, ("start", "end")):
                kind = _TAGS.get(element.tag)
                if event == "start":
                    if kind == "graph":
                        outermost += not graphs
                        graphs.append(element)
                elif kind in defaults:
                    for name in {"node": ["id"], "edge": ["source", "target"]}.get(kind, ()):
                        if name not in element.attrib or not graphs:
                            raise ValueError(f"a <{kind}> has no {name}, or is outside the graph")
                    graph = graphs.pop() if kind == "graph" else graphs[-1]
                    own = element.get("directed")
                    directed = _boolean(own) if own else graph.get("edgedefault") == "directed"
                    yield kind, element, defaults[kind] | _data(element, keys), directed
                    if kind != "graph":
                        graph.remove(element)  # to free its memory
                elif kind == "key":
                    name = element.get("attr.name") or element.get("id", "")
                    key = _Key(name, _TYPES.get(element.get("attr.type", ""), str))
                    keys[element.get("id", "")] = key
                    if (default := element.findtext("{*}default", "")).strip():
                        for owner, values in defaults.items():
                            if element.get("for", "all") in (owner, "all"):
                                values[name] = key.parse(default)
                elif kind in ("hyperedge", "locator"):
                    raise FileFormatError(path, None, f"GraphML's <{kind}> is not supported")
    except FileFormatError:
        raise
    except ParseError as error:
        raise FileFormatError(path, error.position[0], f"broken XML: {error}") from None
    except (LookupError, ValueError) as error:
        raise FileFormatError(path, None, f"this is not valid GraphML: {error}") from None
    if not outermost:
        raise FileFormatError(path, None, "this is not valid GraphML: it has no <graph>")
    if outermost > 1:
        raise FileFormatError(path, None, f"it holds {outermost} graphs; save one to a file")


def _data(element: Element, keys: dict[str, _Key]) -> dict[str, Any]:
    data: dict[str, Any] = {}
    for child in element:
        if _TAGS.get(child.tag) != "data":
            continue
        if (key := keys.get(child.get("key", ""))) is None:
            raise ValueError(f"no <key> has the id {child.get('key')!r}")
        if not len(child):
            data[key.name] = key.parse(child.text) if child.text else ""
            continue
        for part in child.iter():  # yEd's drawing of it
            if part.tag == _YED + "Geometry":
                data = {axis: part.get(axis) for axis in "xy"} | data
            elif part.tag in (_YED + "NodeLabel", _YED + "EdgeLabel") and (part.text or "").strip():
                data.setdefault("label", (part.text or "").strip())
    return data
