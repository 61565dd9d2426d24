"""Imports run down the layout in docs/development.md, and never in a circle."""

import ast
import re

import networkx as nx
from helpers import ROOT

MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "fringelab").rglob("*.py")
}
SHOWS_ITSELF = "fringelab.views.display"


def imports():
    graph = nx.DiGraph()
    for module, path in MODULES.items():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module in MODULES:
                for alias in node.names:
                    inner = f"{node.module}.{alias.name}"
                    graph.add_edge(module, inner if inner in MODULES else node.module)
    from_below = [m for m in graph.predecessors(SHOWS_ITSELF) if ".views." not in m]
    graph.remove_edges_from((module, SHOWS_ITSELF) for module in from_below)
    graph.remove_nodes_from(["fringelab", "fringelab.__main__"])
    return graph


def test_imports_run_down_the_layout():
    text = (ROOT / "docs/development.md").read_text(encoding="utf-8")
    table = text[text.index("| In `fringelab/`") :].split("\n\n")[0]
    rows = [re.findall(r"`(\w+)(?:/|\.py)`", row.split("|")[1]) for row in table.splitlines()[2:]]
    depth = {name: index for index, names in enumerate(rows) for name in names}
    upward = [(a, b) for a, b in imports().edges if depth[a.split(".")[1]] > depth[b.split(".")[1]]]
    assert not upward


def test_no_files_import_each_other_in_a_circle():
    assert not [files for files in nx.strongly_connected_components(imports()) if len(files) > 1]
