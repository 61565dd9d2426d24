"""Compiled arithmetic on whole numbers gives Python's result or an error."""

import itertools

import numba
import numpy as np
import pytest
from test_kit import GRID, PAIRS

import fringelab as fl
from fringelab.jit.pipeline import compile_safely
from fringelab.kit import algorithm, neighbours, push

SMALL = [-64, -3, -1, 0, 1, 2, 3, 31, 39, 40, 62, 63, 64, 70]
LARGE = [-(2**63), -(2**62), 3_037_000_499, 3_037_000_500, 2**62, 2**63 - 1]


def in_place(a, b):
    a *= b
    return a


@pytest.mark.parametrize(
    ("formula", "seconds"),
    [
        (lambda a, b: a + b, SMALL + LARGE),
        (lambda a, b: a - b, SMALL + LARGE),
        (lambda a, b: sum([a, b]), SMALL + LARGE),
        (lambda a, b: pow(a, b), SMALL),
        (lambda a, b: a * b, SMALL + LARGE),
        (in_place, SMALL + LARGE),
        (lambda a, b: a**b, SMALL),
        (lambda a, b: a**2, [0]),
        (lambda a, b: a << b, SMALL),
        (lambda a, b: a >> b, SMALL),
    ],
)
def test_an_operator_agrees_with_python_or_raises(formula, seconds):
    safe = compile_safely(formula)
    call = numba.njit(lambda a, b: safe(a, b))
    refused = 0
    for a, b in itertools.product(SMALL + LARGE, seconds):
        try:
            found = call(a, b)
        except ValueError:
            refused += 1
            is_odd_count = seconds is SMALL and not 0 <= b < 64
            # A power is tested in floats, where 2**63 - 1 rounds up.
            assert is_odd_count or abs(formula(a, b)) >= 2**63 - 1, (a, b)
        else:
            assert found == formula(a, b), (a, b)
    assert refused


def test_the_error_shows_the_line_in_a_loop_and_in_a_formula():
    def halves(s):
        push(s, s.start, 2 ** (s.count.expanded - 1))

    def scrambles(node, target):
        return (node[0] + 2) * 6364136223846793005 % 100

    with pytest.raises(ValueError, match=r"use floats.*\n  line \d+: push\(s, s.start, 2 \*\*"):
        algorithm(halves)(GRID, *PAIRS[0])
    with pytest.raises(ValueError, match=r"64 bits.*\n  line \d+: return \(node"):
        fl.astar(GRID, *PAIRS[0], fl.heuristics.compiled(scrambles))


def test_a_sum_of_infinite_costs_does_not_turn_negative():
    def adds(s):
        total = 0
        for child, _ in neighbours(s, s.start):
            total += child.g
        push(s, s.start, total)

    with pytest.raises(ValueError, match=r"line \d+: total \+= child.g"):
        algorithm(adds)(fl.Grid(".../.../...", "octiles"), (1, 1), (0, 0))


def test_sum_still_takes_reals_tuples_arrays_and_a_start():
    def sums():
        return sum([0.5, 1.0]), sum((1, 2), 10), sum(np.arange(4)), sum([True, True]), pow(4, 0.5)

    safe = compile_safely(sums)
    assert numba.njit(lambda: safe())() == sums()
