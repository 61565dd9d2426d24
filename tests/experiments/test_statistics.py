"""Means and ratios, on tables that are made up so that the answers are known."""

import math

import numpy as np
import pandas as pd
import pytest

import fringelab as fl
from fringelab.experiments.labels import tell_apart


def made_up(seconds, spaces, status="found"):
    """Runs in which A* takes one second on each problem, and Fringe takes `seconds`."""
    common = {"space": spaces, "source": range(len(seconds)), "target": -1}
    common |= {"heuristic": "zero", "engine": "compiled"}
    fringe = pd.DataFrame(common | {"algorithm": "fringe", "seconds": seconds, "status": status})
    return pd.concat([fringe, fringe.assign(algorithm="astar", seconds=1.0, status="found")])


def test_unsolved_runs_are_counted_but_not_averaged():
    runs = made_up([1.0, 2.0, 99.0], "a", ["found", "found", "limit"])
    row = fl.ratio(runs).iloc[0]
    assert (row.ratio, row.pairs, row.left_out) == (1.5, 2, 1)
    row = fl.ratio(runs, count_unsolved=True).iloc[0]
    assert (row.ratio, row.pairs, row.limited, row.bound) == (34, 3, 1, "lower")
    assert fl.ratio(runs, "astar", "fringe", count_unsolved=True).bound[0] == "upper"
    assert fl.summarize(runs, count_unsolved=True).seconds[0] == 34
    row = fl.summarize(runs, measures=["seconds"]).iloc[0]
    assert (row.seconds, row.runs, row.found, row.limit) == (1.5, 3, 2, 1)


def test_the_interval_resamples_whole_maps():
    by_map = np.random.default_rng(0).normal(2, 0.3, 40)
    seconds = np.repeat(by_map, 50)
    row = fl.ratio(made_up(seconds, np.repeat(np.arange(40), 50))).iloc[0]
    assert row.high - row.low == pytest.approx(2 * 1.96 * by_map.std() / math.sqrt(40), rel=0.2)
    row = fl.ratio(made_up(seconds, "one")).iloc[0]
    assert row.high - row.low == pytest.approx(2 * 1.96 * by_map.std() / math.sqrt(2000), rel=0.1)


def test_the_typical_problem_stands_beside_the_total():
    row = fl.ratio(made_up([0.5, 0.5, 32.0], ["a", "b", "b"])).iloc[0]
    assert (row.ratio, row["median"], row.geomean) == pytest.approx((11, 0.5, 2))
    assert (row.resampled, row.geomean_resampled) == ("problems", "spaces") and np.isnan(row.low)


def rows(algorithm, seconds, heuristic="h", **columns):
    """A run on each of the problems 0, 1, 2 and so on."""
    usual = {"space": "map", "space_id": "1", "space_kind": "grid", "target": -1}
    usual |= {"source": range(len(seconds)), "status": "found", "engine": "compiled"}
    usual |= {"algorithm": algorithm, "heuristic": heuristic, "seconds": seconds}
    return pd.DataFrame(usual | {"expanded": seconds} | columns)


def test_means_are_over_the_problems_that_all_solved():
    easy_only = rows("ida", [2, 4, 50], status=["found", "found", "limit"], cost=[1, 3, None])
    runs = pd.concat([rows("astar", [1, 3, 20], cost=[1, 3, 80]), easy_only])
    table = fl.summarize(runs)
    assert table[["found", "averaged", "cost"]].values.tolist() == [[3, 2, 2], [2, 2, 2]]
    assert table.attrs["note"] == "Means are over the 2 problems that all solved."
    own = fl.summarize(runs, common=False)
    assert own[["averaged", "cost"]].values.tolist() == [[3, 28], [2, 2]]
    work = fl.summarize(runs, count_unsolved=True).iloc[0]
    assert (work.averaged, work.seconds, work.cost, work.cost_runs) == (3, 8, 2, 2)


def test_what_is_common_when_rows_have_other_problems():
    astar = rows("astar", [1, 3, 20])
    sample = fl.summarize(pd.concat([astar, rows("ida", [5, 7])]))
    assert sample.seconds.tolist() == [2, 6]
    hopeless = fl.summarize(pd.concat([astar, rows("ida", [5, 7, 9], status="gave_up")]))
    assert hopeless[["gave_up", "averaged"]].values.tolist() == [[0, 3], [3, 0]]
    assert hopeless.seconds[0] == 8 and math.isnan(hopeless.seconds[1])
    apart = fl.summarize(pd.concat([astar, rows("astar", [5, 7], "other", space_id="2")]))
    assert apart.seconds.tolist() == [8, 6] and "different problems" in apart.attrs["note"]
    sides = [("a", ["found", "limit"]), ("b", ["limit", "found"])]
    none = fl.summarize(pd.concat(rows(name, [1, 1], status=ended) for name, ended in sides))
    assert none.seconds.isna().all() and "No problem" in none.attrs["note"]


def test_a_mean_says_when_it_leaves_rows_out():
    runs = rows("greedy", [1, 1, 1], suboptimality=[0.5, None, None])
    row = fl.summarize(runs).iloc[0]
    assert (row.found, row.averaged, row.suboptimality, row.suboptimality_runs) == (3, 3, 0.5, 1)
    assert "seconds_runs" not in row
    both = pd.concat([runs, rows("astar", [1, 1, 1], suboptimality=0.25)])
    row = fl.ratio(both, "greedy", "astar", "suboptimality").iloc[0]
    assert (row.ratio, row.pairs, row.left_out) == (2, 1, 2)


def test_a_stopped_search_keeps_the_cost_of_its_best_path():
    anytime = rows("anytime", [9, 9, 9], status="limit", cost=[12, 18, None])
    runs = pd.concat([anytime, rows("astar", [1, 1, 1], cost=[10, 10, 70])])
    assert fl.summarize(runs)[["cost", "cost_runs"]].values.tolist() == [[15, 2], [10, 2]]
    row = fl.ratio(runs, "anytime", "astar", "cost", count_unsolved=True).iloc[0]
    assert (row.ratio, row.pairs, row.left_out, row.bound) == (1.5, 2, 1, "exact")


def test_giving_up_is_no_bound():
    runs = pd.concat([rows("beam", [1, 1], status=["found", "gave_up"]), rows("astar", [2, 2])])
    row = fl.ratio(runs, "beam", count_unsolved=True).iloc[0]
    assert (row.pairs, row.gave_up, row.limited, row.bound) == (2, 1, 0, "exact")
    assert fl.ratio(runs, "beam").left_out[0] == 1


def test_a_ratio_differs_only_in_what_it_compares():
    runs = pd.concat([rows("fringe", [4]), rows("astar", [2]), rows("astar", [1], "strong")])
    table = fl.ratio(runs)
    assert table[["heuristic", "ratio"]].values.tolist() == [["h", 2]]
    assert table.attrs["note"].endswith("no partner to compare with: 1.")
    assert fl.ratio(runs, "strong", "h")[["algorithm", "ratio"]].values.tolist() == [["astar", 0.5]]
    with pytest.raises(ValueError, match=r"give each as \(algorithm, heuristic\)"):
        fl.ratio(runs.iloc[[0, 2]])
    row = fl.ratio(runs, ("fringe", "h"), ("astar", "strong"), "expanded").iloc[0]
    assert (row.ratio, row.contender, row.baseline) == (4, "fringe, h", "astar, strong")
    assert row.measure == "expanded"
    with pytest.raises(ValueError, match="one is an algorithm and one a heuristic"):
        fl.ratio(runs, "fringe", "strong")


def test_only_an_algorithm_that_takes_no_heuristic_meets_every_other():
    astar = [rows("astar", [2]), rows("astar", [1], "strong")]
    runs = pd.concat([*astar, rows("dijkstra", [8], "zero", heuristic_id="none")])
    table = fl.ratio(runs, "dijkstra", "astar")
    assert table[["heuristic", "ratio"]].values.tolist() == [["h", 4], ["strong", 8]]
    with pytest.raises(ValueError, match="Run both with the same"):
        fl.ratio(pd.concat([*astar, rows("fringe", [8], "zero")]))


def test_engines_are_kept_apart_and_named():
    slow = {"engine": "interpreted"}
    compiled = [rows("astar", [2]), rows("fringe", [1])]
    runs = pd.concat([rows("fringe", [30], **slow), *compiled, rows("astar", [10], **slow)])
    table = fl.ratio(runs)
    assert table[["engine", "ratio"]].values.tolist() == [["interpreted", 3], ["compiled", 0.5]]
    with pytest.raises(ValueError, match="different engines"):
        fl.ratio(runs.iloc[:2])
    assert fl.ratio(runs.iloc[:2], mixed_engines=True).engine[0] == "interpreted against compiled"
    assert fl.ratio(runs.iloc[:2], measure="expanded").ratio[0] == 15
    apart = pd.concat([rows("astar", [1], "a"), rows("astar", [9], "b", **slow)])
    assert fl.summarize(apart, "heuristic").engine.tolist() == ["compiled", "interpreted"]


def test_spaces_of_one_name_do_not_share_a_row():
    runs = pd.concat([rows("astar", [1]), rows("astar", [3], space_id="2")])
    assert fl.summarize(runs).seconds.tolist() == [2]
    assert fl.summarize(runs, "space").space.tolist() == ["map #1", "map #2"]


@pytest.mark.parametrize(
    ("ids", "spaces", "labels"),
    [
        (["a:1", "b:2"], "12", ["h #1", "h #2"]),  # two recipes
        (["a:1", "a:2"], "12", ["h", "h"]),  # one recipe, with a table for each map
        (["a:1", "a:2", "a:1"], "112", ["h #1", "h #2", "h #1"]),  # two tables for one map
        ([None, "h:1", "none"], "111", ["h", "h", "h"]),  # a built-in name speaks for itself
        ([None, "a:1"], "11", ["h #1", "h #2"]),
    ],
)
def test_things_of_one_name(ids, spaces, labels):
    runs = rows("astar", [1] * len(ids), heuristic_id=ids, space_id=list(spaces))
    told = tell_apart(runs.set_axis([7] * len(ids)))
    assert told.heuristic.tolist() == tell_apart(told).heuristic.tolist() == labels
    assert fl.summarize(runs, "heuristic").heuristic.tolist() == list(dict.fromkeys(labels))


def test_a_name_for_two_things_is_refused_as_a_side():
    versions = [rows("mine", [n], algorithm_id=f"{n}:0") for n in (2, 3)]
    runs = pd.concat([*versions, rows("astar", [1])])
    with pytest.raises(ValueError, match="runs of 'mine #1', 'mine #2'"):
        fl.ratio(runs, "mine")
    assert fl.ratio(runs, "mine #2", fl.astar).ratio[0] == 3


def test_things_that_never_meet_in_a_group_keep_their_name():
    mine = [rows("mine", [n], algorithm_id=f"{n}:0", step=n) for n in (2, 3)]
    runs = pd.concat([*mine, rows("astar", [1, 1], source=0, step=[2, 3])])
    assert fl.ratio(runs, "mine", by="step").ratio.tolist() == [2, 3]
    assert set(fl.summarize(runs, "step").algorithm) == {"mine", "astar"}
    assert [2, 3] in [list(line.get_ydata()) for line in fl.plot.scaling(runs, "step").lines]


def test_runs_without_a_space_id_go_by_name_and_meet_no_others():
    fringe, astar = rows("fringe", [1, 2]), rows("astar", [2, 4])
    assert fl.ratio(pd.concat([fringe, astar]).drop(columns="space_id")).ratio[0] == 0.5
    with pytest.raises(ValueError, match="no problem in common"):
        fl.ratio(pd.concat([fringe.drop(columns="space_id"), astar]))


def test_a_problem_that_one_row_ran_twice_weighs_no_more_there():
    limited = rows("astar", [1, 2, 2], status=["found", "limit", "limit"])
    runs = pd.concat([limited, rows("astar", [1, 3, 20]), rows("fringe", [1, 3, 20])])
    assert fl.summarize(runs)[["averaged", "seconds"]].values.tolist() == [[3, 8], [3, 8]]
