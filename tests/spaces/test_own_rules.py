from typing import NamedTuple

import numpy as np
import pytest

import fringelab as fl
from fringelab.spaces.base import Encoded


class Hops(NamedTuple):
    costs: np.ndarray

    def first_edge(self, state, parent, goal):
        return np.uint32(1)

    def next_edge(self, state, edges, goal):
        return True, state + np.uint64(1), self.costs[state], np.uint32(0)


class Line(Encoded):
    integer, unit = True, 1
    rules = Hops(np.array([200, 100], np.uint8))
    children = Encoded.children_by_rules

    def number(self, node):
        return node

    def labels(self, numbers):
        return numbers.tolist()

    def naming(self, by):
        return self.rules

    def successors(self, node):
        return self.children(node, node, node)


def test_the_interpreter_runs_a_users_rules_as_plain_python():
    assert fl.astar(Line("line"), 0, 2, engine="interpreted").cost == 300
    with pytest.raises(IndexError) as caught:
        fl.astar(Line("line"), 0, 3, engine="interpreted")
    assert caught.traceback[-1].name == "next_edge"
