"""The table of steps, against textbook searches that write down their own lists."""

import random
from itertools import count

import networkx as nx
import pytest
from helpers import EVERY

import fringelab as fl
from fringelab import kit

TREE = nx.DiGraph(["sa", "sb", "ac", "bt"])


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


@pytest.mark.parametrize("seed", range(40))
def test_the_lists_are_the_textbooks(seed):
    for top in (3, 999):
        task = problem(seed, top)
        got = rows(fl.astar(*task, trace=True), "node", "g", "f", "open", "closed")
        assert got == list(textbook_astar(*task))
        got = rows(fl.fringe(*task, trace=True), "limit", "node", "action", "now", "later")
        assert got == list(textbook_fringe(*task))
        tree = fl.best_first(*task, closed=False, max_expansions=30, trace=True)
        got = rows(tree, "node", "g", "f", "open")[:30]
        assert got == [row[:4] for row, _ in zip(textbook_astar(*task, False), got, strict=False)]


@pytest.mark.parametrize("seed", range(40))
def test_arrays_hold_what_the_linked_list_does(seed):
    linked, arrays = (s(*problem(seed), trace=True).steps() for s in (fl.fringe, fl.array_fringe))
    columns = ["node", "g", "action", "now", "later"]
    assert (
        arrays[arrays.action != "passed over"][columns].values.tolist()
        == linked[columns].values.tolist()
    )


@pytest.mark.parametrize("ties", ["high_g", "low_g", "fifo", "lifo"])
def test_the_first_open_node_is_the_next(ties):
    grid = fl.generate.obstacles(12, 12, moves="tiles")
    table = fl.astar(grid, *fl.sample_pairs(grid, 1)[0], "zero", ties=ties, trace=True).steps()
    assert len(table) > 20
    assert [text.split(":")[0] for text in table.open[:-1]] == [*map(str, table.node[1:])]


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
