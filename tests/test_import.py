"""What `import fringelab` loads: little in a script, and everything in a notebook."""

import subprocess
import sys

import pytest


def test_a_script_searches_without_pandas_and_matplotlib():
    program = (
        "import sys, fringelab as fl; fl.fringe(fl.Grid('..'), (0, 0), (1, 0));"
        "assert not {'pandas', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


CORE = """
import sys

for name in ("numba", "llvmlite", "scipy", "pandas", "matplotlib", "cloudpickle"):
    sys.modules[name] = None  # so that to import it is an error

import networkx as nx

import fringelab as fl
from fringelab.kit import *

G = nx.grid_2d_graph(5, 5)
problem = G, (0, 0), (4, 4)


def h(node, target):
    return abs(node[0] - target[0]) + abs(node[1] - target[1])


@algorithm(counters="calls")
def mine(s):
    s.count.calls += 1
    return fl.astar.loop(s)


names = "fringe array_fringe banded_fringe astar bucket_astar ida_star me_ida_star"
names += " greedy best_first"
for search in [mine, *(getattr(fl, name) for name in names.split())]:
    assert search(*problem, h).cost == 8 and search(*problem, h, trace=True).events
    assert search(*problem, max_expansions=3).status == search(*problem, cutoff=7).status == "limit"
    assert search(G, (0, 0), {(0, 2), (4, 4)}, lambda n, t, source: h(n, t)).cost == 2
assert fl.dijkstra(*problem, max_seconds=60).cost == fl.fringe_path_length(*problem, h) == 8
assert mine(*problem).counters.calls == 1 and repr(mine(*problem)).startswith("Result")
s = start_search(*problem, h)
assert len(list(expand(s, s.start))) == 2
"""


def test_the_core_needs_none_of_the_heavy_libraries():
    subprocess.run([sys.executable, "-c", CORE], check=True)


def test_the_first_tab_in_a_kernel_waits_for_no_import():
    manager = pytest.importorskip("jupyter_client.manager")
    with manager.run_kernel() as kernel:

        def succeeds(code):
            return kernel.execute_interactive(code, timeout=120)["content"]["status"] == "ok"

        assert succeeds("import sys, fringelab as fl; before = set(sys.modules)")
        for _ in range(4):  # each looks at only some of the names
            matches = kernel.complete("fl.", reply=True, timeout=120)["content"]["matches"]
            assert {"fringe", "read_map", "plot"} <= set(matches) and "sys" not in matches
        assert succeeds("assert not [name for name in {*sys.modules} - before if 'fringe' in name]")
