"""In a comparison, a search that runs out of memory costs one row."""

import networkx as nx
import pytest

import fringelab as fl
from fringelab import ram

PUZZLE = fl.SlidingTiles(4)
EASY, HARD = PUZZLE.instances(2, moves=8), PUZZLE.instances(1)


@pytest.mark.parametrize("h", ["zero", lambda board, goal: 0])
def test_a_hard_puzzle_is_one_row_with_the_status_limit(h):
    runs = fl.compare(PUZZLE, [EASY[0], *HARD, EASY[1]], "astar", h, max_bytes=8e6, repeats=1)
    assert runs.status.tolist() == ["found", "limit", "found"]
    assert 10_000 < runs.stored[1] < 8e6 / 40 and 0 < runs.seconds[1] < 600


def hoard():
    kept = []
    while len(kept) < 10**5:  # a gigabyte, should the guard fail
        kept.append(b"x" * (10**4 + len(kept) % 2) + bytes(sum(range(500)) % 2))


@fl.algorithm
def hoarding_loop(s):
    if s.start.state == 1:
        hoard()
    return fl.astar.loop(s)


def hoarding_function(space, source, target):
    if source == 1:
        hoard()
    return nx.shortest_path(space, source, target)


@pytest.mark.parametrize("search", [hoarding_loop, hoarding_function])
def test_a_sweep_gets_past_python_that_grows_without_end(search):
    case = fl.Case(nx.path_graph(4), [(0, 3), (1, 3), (2, 3)])
    runs = fl.sweep([case], search, max_bytes=2e7, engine="interpreted", repeats=1)
    assert runs.status.tolist() == ["found", "limit", "found"] and (runs.seconds > 0).all()


@pytest.mark.parametrize("budget", [0, 4, "8 GB", float("nan")])
def test_a_budget_is_in_bytes(budget):
    with pytest.raises(ValueError, match="max_bytes"):
        fl.compare(PUZZLE, EASY, max_bytes=budget)


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/", {"memory.max": "5000000"}),
        ("0::/jobs/7", {"jobs/7/memory.max": "max", "jobs/memory.max": "5000000"}),
        ("4:memory:/docker/ab12", {"memory/memory.limit_in_bytes": "5000000"}),
    ],
)
def test_a_containers_limit_counts(groups, files, write, tmp_path):
    assert ram.available(tmp_path) > 5_000_000
    write("proc/self/cgroup", groups + "\n")
    for name, text in files.items():
        write(f"sys/fs/cgroup/{name}", text + "\n")
    assert ram.available(tmp_path) == 5_000_000
