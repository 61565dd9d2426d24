"""GraphML, read one element at a time.

networkx's reader holds the whole document in memory, and silently drops nested graphs, defaults
for all elements, and parallel edges that share an id.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse

from fringelab.datasets.edge_table import EdgeTable, Name, Value, check_count, converted, node_names
from fringelab.datasets.files import FileFormatError, opened, shown

_GRAPHML = "{http://graphml.graphdrawing.org/xmlns}"  # which a file may leave out
_YED = "{http://www.yworks.com/xml/graphml}"


def _boolean(text: str) -> bool:
    if (word := text.strip().lower()) not in ("true", "1", "false", "0"):
        raise ValueError(f"{shown(text)} is neither true nor false")
    return word in ("true", "1")


_TYPES: dict[str, Callable[[str], Value]] = {
    "boolean": _boolean, "int": int, "integer": int, "long": int, "float": float, "double": float,
}  # fmt: skip


class _Key(NamedTuple):
    name: str
    parse: Callable[[str], Value]


class _Edge(NamedTuple):
    tail: str
    head: str
    one_way: bool


def read_graphml(path: Path) -> EdgeTable:
    table = EdgeTable()
    nodes: dict[str, dict[str, Value]] = {}
    labels: dict[str, str] = {}  # of the nodes that were drawn in yEd
    edges: list[_Edge] = []
    columns: dict[str, list[Value]] = {}
    for kind, element, data, directed in _elements(path):
        if kind == "graph":  # the outermost ends last
            table.attributes, table.directed = data, directed
        elif kind == "node":
            nodes.setdefault(element.attrib["id"], {}).update(data)
            if data.get("label") and element.find(f"*//{_YED}NodeLabel") is not None:
                labels[element.attrib["id"]] = str(data["label"])
        else:
            if "id" in element.attrib:
                data.setdefault("id", element.attrib["id"])
            for name in data:
                if name not in columns:
                    columns[name] = [None] * len(edges)
            for name, column in columns.items():
                column.append(data.get(name))
            edges.append(_edge(element, directed))
        check_count(path, max(len(edges), len(nodes)))
    if edges:
        table.directed = any(edge.one_way for edge in edges)
    if table.directed:  # so an undirected edge among them is one each way
        two_way = [index for index, edge in enumerate(edges) if not edge.one_way]
        edges += [_Edge(edges[index].head, edges[index].tail, True) for index in two_way]
        for column in columns.values():
            column += [column[index] for index in two_way]
    table.columns = dict(columns)
    table.keys = converted(columns.get("id") or columns.get("key") or []) or None

    names = _node_names(path, nodes, edges, labels)
    table.nodes = {names[node]: data for node, data in nodes.items()}
    table.tails = [names[edge.tail] for edge in edges]
    table.heads = [names[edge.head] for edge in edges]
    for name in {name for data in nodes.values() for name in data}:
        holders = [data for data in nodes.values() if name in data]
        for data, value in zip(holders, converted([data[name] for data in holders]), strict=True):
            data[name] = value
    return table


def _edge(element: Element, directed: bool) -> _Edge:
    """yEd calls every graph directed, so there an edge runs the way that its arrows point."""
    source, target = element.attrib["source"], element.attrib["target"]
    arrows = next(element.iter(_YED + "Arrows"), None)
    if arrows is None:
        return _Edge(source, target, directed)
    to_source = arrows.get("source", "none") != "none"
    to_target = arrows.get("target", "none") != "none"
    if to_source and not to_target:
        return _Edge(target, source, one_way=True)
    return _Edge(source, target, one_way=to_source != to_target)


def _node_names(
    path: Path, nodes: dict[str, dict[str, Value]], edges: list[_Edge], labels: dict[str, str]
) -> dict[str, Name]:
    """By id. yEd never shows its ids, so a node goes by its label wherever that is unique."""
    ends = {edge.tail for edge in edges} | {edge.head for edge in edges}
    texts = {node: node for node in (*nodes, *ends)}
    uses = Counter([*labels.values(), *texts])
    for node, label in labels.items():
        if uses[label] == 1:
            texts[node] = label
            nodes[node].setdefault("id", node)
    names = node_names(path, {texts[node] for node in nodes}, {texts[node] for node in ends})
    return {node: names[text] for node, text in texts.items()}


def _elements(path: Path) -> Iterator[tuple[str, Element, dict[str, Value], bool]]:
    """Each node, edge and graph as it ends, with its attributes and whether it is directed."""
    keys: dict[str, _Key] = {}
    defaults: dict[str, dict[str, Value]] = {"node": {}, "edge": {}, "graph": {}}
    graphs: list[Element] = []  # the one that is being read, and those around it
    outermost = 0
    try:
        with opened(path) as file:
            for event, element in iterparse(file, ("start", "end")):
                kind = element.tag.removeprefix(_GRAPHML)
                if event == "start":
                    if kind == "graph":
                        if not graphs:
                            outermost += 1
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


def _centre(box: Element) -> dict[str, Value]:
    """yEd gives a box's upper left corner, and its y grows downwards, unlike a graph's."""
    left, top, width, height = (float(box.get(name, 0)) for name in ("x", "y", "width", "height"))
    return {"x": left + width / 2, "y": -(top + height / 2)}


def _data(element: Element, keys: dict[str, _Key]) -> dict[str, Value]:
    data: dict[str, Value] = {}
    for child in element:
        if child.tag.removeprefix(_GRAPHML) != "data":
            continue
        if (key := keys.get(child.get("key", ""))) is None:
            raise ValueError(f"no <key> has the id {child.get('key')!r}")
        if not len(child):
            data[key.name] = key.parse(child.text) if child.text else ""
            continue
        for part in child.iter():  # yEd's drawing of it
            if part.tag == _YED + "Geometry":
                data = _centre(part) | data
            elif part.tag in (_YED + "NodeLabel", _YED + "EdgeLabel") and (part.text or "").strip():
                data.setdefault("label", (part.text or "").strip())
    return data
