"""The table of steps, against textbook searches that write down their own lists."""

import math
import os
import random
import re
from functools import partial
from itertools import count

import networkx as nx
import numpy as np
import pytest
from helpers import EVERY
from own_searches import OWN

import fringelab as fl
from fringelab import kit
from fringelab.views.layout import result_layout
from fringelab.views.lists import State
from fringelab.views.shading import shading
from fringelab.views.timeline import Timeline

TREE = nx.DiGraph(["sa", "sb", "ac", "bt"])
WITH_TIES = {
    "astar": fl.astar,
    "greedy": fl.greedy,
    "eager": EVERY["eager"],
    "weighted": EVERY["weighted"],
    "no_closed_list": EVERY["no_closed_list"],
    "partial_expansion": OWN["partial_expansion"],
}
SEARCHES = EVERY | OWN
for ties in ("low_g", "fifo", "lifo"):
    SEARCHES |= {f"{name}, {ties}": partial(each, ties=ties) for name, each in WITH_TIES.items()}


def problem(seed, top=9):
    """A graph from 0 to 11, and an inconsistent heuristic. With a low `top`, ties abound."""
    rng = random.Random(seed)
    G = nx.gnm_random_graph(12, 30, seed, directed=True)
    for _, _, data in G.edges(data=True):
        data["weight"] = rng.randint(1, top)
    h = {node: rng.randint(0, top) for node in G} | {11: 0}
    return G, 0, 11, lambda node, target: h[node]


def spelt(items):
    return ", ".join(f"{node}: {f}" for node, f in items)


def textbook_astar(G, source, target, h, keep_closed=True):
    age, best, closed = count(), {source: 0}, []
    waiting = [(h(source, target), 0, next(age), source)]
    while waiting:
        f, g, _, node = waiting.pop(0)
        for child, data in G[node].items() if node != target else ():
            cost = data["weight"] - g
            if keep_closed:
                if cost >= best.get(child, 1e9):
                    continue
                waiting = [item for item in waiting if item[3] != child]
                closed = [other for other in closed if other != child]
            best[child] = cost
            waiting = sorted([*waiting, (cost + h(child, target), -cost, next(age), child)])
        closed += [node] * (node != target)
        yield node, -g, f, spelt((n, f) for f, *_, n in waiting), ", ".join(map(str, closed))
        if node == target:
            return


def textbook_fringe(G, source, target, h):
    g, later = {source: 0}, [source]

    def f(node):
        return g[node] + h(node, target)

    limit = f(source)
    while later:
        now, later, least = later, [], 1e9
        while now:
            node = now.pop(0)
            action = (
                "over the limit" if f(node) > limit else "goal" if node == target else "expanded"
            )
            if action == "over the limit":
                later, least = [*later, node], min(least, f(node))
            elif action == "expanded":
                costs = {child: g[node] + data["weight"] for child, data in G[node].items()}
                better = {child: cost for child, cost in costs.items() if cost < g.get(child, 1e9)}
                g |= better
                now = [*better, *(other for other in now if other not in better)]
                later = [other for other in later if other not in better]
            yield limit, node, action, *(spelt((n, f(n)) for n in some) for some in (now, later))
            if action == "goal":
                return
        limit = least


def rows(result, *columns):
    return list(result.steps(None)[list(columns)].itertuples(index=False, name=None))


@pytest.mark.parametrize("top", [3, 999])
def test_the_lists_are_the_textbooks(top):
    for seed in range(15):
        task = problem(seed, top)
        got = rows(fl.astar(*task, trace=True), "node", "g", "f", "open", "closed")
        assert got == list(textbook_astar(*task))
        got = rows(fl.fringe(*task, trace=True), "limit", "node", "action", "now", "later")
        assert got == list(textbook_fringe(*task))
        tree = fl.best_first(*task, closed=False, max_expansions=30, trace=True)
        got = rows(tree, "node", "g", "f", "open")[:30]
        assert got == [row[:4] for row, _ in zip(textbook_astar(*task, False), got, strict=False)]


def test_arrays_hold_what_the_linked_list_does():
    columns = ["node", "g", "action", "now", "later"]
    for seed in range(25):
        linked = rows(fl.fringe(*problem(seed), trace=True), *columns)
        arrays = rows(fl.array_fringe(*problem(seed), trace=True), *columns)
        assert [row for row in arrays if row[2] != "passed over"] == linked


def results_of(name):
    """Searches with many ties, some by rounding alone, and some stopped early."""
    for seed in range(int(os.environ.get("FRINGELAB_EXAMPLES", 10))):
        G, source, target, h = problem(seed, top=3)
        if seed % 2 and name != "bucket_astar":
            for _, _, data in G.edges(data=True):
                data["weight"] /= 10
            h = partial(lambda h, node, target: h(node, target) / 10, h)
        limit = 4 if seed % 5 == 4 else 40
        yield SEARCHES[name](G, source, target, h, trace=True, max_expansions=limit)


def nodes_in(text):
    return [int(item.split(":")[0]) for item in text.split(", ") if item]


@pytest.mark.parametrize("name", [n for n in SEARCHES if not re.search("ida|path|hill", n)])
def test_the_first_open_node_is_the_next_one_taken(name):
    checked = 0
    for result in results_of(name):
        table = result.steps(None)
        if name == "array_fringe":  # its arrays also hold old copies, which are in no list
            table = table[table.action != "passed over"]
        lists = table.open if "open" in table else table.now + ", " + table.later
        assert [nodes_in(text)[0] for text in lists[:-1]] == table.node[1:].tolist()
        checked += len(table) - 1
    assert checked > 20


def test_ties_are_as_declared_and_not_guessed():
    star = nx.DiGraph(["sa", "sb", "st"])
    assert fl.bucket_astar(star, "s", "t", trace=True).steps().open[1] == "t: 1, b: 1, a: 1"
    assert fl.astar(star, "s", "a", trace=True).steps().open[1] == "a: 1, b: 1, t: 1"


@pytest.mark.parametrize("name", [*EVERY, *OWN])
def test_the_table_the_replay_and_the_picture_agree(name):
    columns = {"open": State.NOW, "now": State.NOW, "path": State.NOW}
    columns |= {"later": State.LATER, "closed": State.CLOSED}
    for result in results_of(name):
        table, timeline = result.steps(None), Timeline(result)
        nodes, reached = np.array(timeline.nodes), set()
        for step, row in enumerate(table.to_dict("records"), 1):
            states = timeline.states(step)
            for column in columns.keys() & set(table):
                assert set(nodes_in(row[column])) == set(nodes[states == columns[column]])
            reached.add(row["node"])
            assert reached <= set(nodes[states != State.UNREACHED])
        if result.frontier != "path" and result.memory == "table":
            layout = result_layout(result)
            frontier = layout.nodes(shading(result, layout, "order").frontier)
            waiting = set(nodes[np.isin(states, (State.NOW, State.LATER))])
            assert set(frontier) == waiting


@pytest.mark.parametrize("name", ["ida_star", "me_ida_star", "rbfs_as_a_path"])
def test_a_depth_first_path_leads_to_the_visited_node(name):
    for result in results_of(name):
        for node, g, action, path in rows(result, "node", "g", "action", "path"):
            way = nodes_in(path) + ([] if action in ("expanded", "goal") else [node])
            assert (way[0], way[-1]) == (0, node)
            assert nx.path_weight(result.space, way, "weight") == pytest.approx(g)


def test_a_compiled_search_has_the_same_table():
    grid = fl.generate.obstacles(12, 12, moves="octiles")
    ends = max(fl.sample_pairs(grid, 5), key=lambda pair: math.dist(*pair))
    for search in (fl.astar, fl.fringe):
        compiled, plain = (search(grid, *ends, trace=True, engine=e) for e in (None, "interpreted"))
        assert compiled.steps(None).equals(plain.steps(None))


def test_searches_that_forget():
    G = nx.DiGraph([("s", "a"), ("s", "b", {"weight": 3}), ("a", "c", {"weight": 9}), ("b", "t")])
    result = OWN["partial_expansion"](G, "s", "t", trace=True)
    assert rows(result, "node", "open", "closed")[:4] == [
        ("s", "s: 1", ""),
        ("s", "a: 1, s: 3", ""),
        ("a", "s: 3, a: 10", ""),
        ("s", "b: 3, a: 10", "s"),
    ]
    assert "forgotten" in Timeline(result).names.values()
    result = OWN["rbfs"](G, "s", "t", trace=True)
    assert rows(result, "node", "open")[:2] == [("s", "a: 1, b: 3"), ("a", "b: 3, a: 1")]


def test_a_node_that_is_kept_for_later_is_over_the_limit():
    @fl.algorithm(frontier="now/later")
    def weighted(s):
        kit.put_after(s, s.head, s.start)
        for limit in (1, 2):
            kit.iteration(s, limit)
            kit.visit(s, s.start)
            if s.start.g + 2 * s.start.h <= limit and kit.is_goal(s, s.start):
                return s.start

    result = weighted(TREE, "s", "s", lambda *_: 1, trace=True)
    assert rows(result, "f", "action", "later") == [(1, "over the limit", "s: 1"), (1, "goal", "")]


def test_each_better_path_of_an_anytime_search_is_a_goal():
    G = nx.DiGraph([("s", "t", {"weight": 4}), ("s", "a"), ("a", "t"), ("a", "b")])
    result = OWN["anytime"](G, "s", "t", lambda node, _: int(node in "ab"), trace=True)
    table = result.steps()
    assert table.g[table.action == "goal"].tolist() == result.solutions.cost.tolist() == [4, 2]


@pytest.mark.parametrize("where", ["end of now", "front of later", "sorted"])
def test_a_users_list_is_shown_as_it_stood(where):
    def listed(s):
        nodes = [kit.after(s, s.head)]
        while nodes[-1] != s.head:
            nodes.append(kit.after(s, nodes[-1]))
        return nodes[:-1]

    @fl.algorithm(frontier="now/later")
    def variant(s):
        kit.put_after(s, s.head, s.start)
        while s.count.frontier:
            limit, node = kit.iteration(s, min(n.f for n in listed(s))), kit.after(s, s.head)
            while node != s.head:
                kit.visit(s, node)
                if node.f <= limit:
                    if kit.is_goal(s, node):
                        return node
                    for child in kit.expand(s, node):
                        left = {
                            "end of now": listed(s),
                            "front of later": listed(s)[:1],
                            "sorted": [n for n in listed(s) if n.f <= child.f and n != child],
                        }[where]
                        kit.put_after(s, [s.head, *left][-1], child)
                    kit.remove(s, node)
                node = kit.after(s, node)
                seen.append(spelt((n.state, n.f) for n in listed(s)))

    for seed in range(10):
        seen = []
        got = rows(variant(*problem(seed), trace=True), "later", "now")
        assert [", ".join(filter(None, row)) for row in got[: len(seen)]] == seen != []


def test_ida_star_shows_its_path():
    table = fl.ida_star(TREE, "s", "t", trace=True).steps()
    assert "".join(table.node) == "sab" + "sacbt" + "sacbt"
    assert table.limit.tolist() == [0] * 3 + [1] * 5 + [2] * 5
    assert table.path[5] == "s: 0, a: 1" and table.action[6] == "over the limit"
    assert table.iloc[-1][["action", "path"]].tolist() == ["goal", "s: 0, b: 1, t: 2"]


@pytest.mark.parametrize("name", EVERY)
def test_every_table_agrees_with_the_counters(name, tmp_path):
    for seed, limit in ((1, 0), (1, 2), (2, 500), (3, 500)):
        result = EVERY[name](*problem(seed), trace=True, max_expansions=limit)
        table = result.steps()
        assert len(table) == result.counters.visited and (table.g + table.h == table.f).all()
        assert table.node[table.action == "expanded"].tolist() == result.expansions
        assert (table.action == "goal").sum() == (result.status == "found")
        assert (table.action.iloc[-1] == "stopped") == (result.status == "limit")
        assert ("limit" in table) == (result.frontier != "open/closed")
    assert "| expanded |" in fl.save_table(table, tmp_path / "steps.md").read_text()


def test_long_lists_and_no_steps():
    result = fl.dijkstra(nx.star_graph(30), 0, 30, trace=True)
    assert result.steps(2).loc[4, ["open", "closed"]].tolist() == [
        "4: 1, 5: 1, and 25 more",
        "2 earlier, 2, 3",
    ]
    assert "30:&nbsp;1</td>" in result.steps(None).head(1)._repr_html_()
    assert fl.astar(TREE, "s", "t", lambda *_: 5, cutoff=1, trace=True).steps().empty
    with pytest.raises(ValueError, match="trace=True"):
        fl.astar(TREE, "s", "t").steps()


def test_a_grids_table_in_a_notebook():
    grid = fl.Grid(np.ones((9, 9), bool), "tiles")
    table = fl.dijkstra(grid, (0, 0), (8, 8), trace=True, engine="interpreted").steps()
    page = table._repr_html_()
    cells = " ".join(re.findall("<td>(.*?)</td>", page))
    assert "(0,&nbsp;0), (" in cells and not re.search(r"\(\d, |: ", cells)
    assert "middle rows are hidden" in page
    assert "hidden" not in table.loc[1:60]._repr_html_()
