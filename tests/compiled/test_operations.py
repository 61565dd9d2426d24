"""Each listed operation gives Python's result, or raises so that Python can take over.

A case is an expression, or some statements that end in one. Many cases are compiled as one
function, which keeps this quick.
"""

import functools
import heapq
import itertools
import math
import random
import re
import textwrap
from unittest import mock

import numba
import numpy as np
import pytest

from fringelab.compiled import checks, operations, pipeline

CASES_AT_ONCE = 25  # the time to compile grows faster than their number
INTS = [0, 1, -1, 2, -3, 7, 31, 39, 40, 62, 63, 64, -64, 200, 255, 256, 3_037_000_500]
INTS += [2**53, 2**53 + 1, -(2**53) - 1, 2**61, 2**63 - 1, -(2**63)]
FLOATS = [0.0, -0.0, 0.5, 1.5, 2.5, -2.5, 0.1, -7.0, 1e-200, 1e300, 2.0**53, 2.0**61, 2.0**63]
FLOATS += [math.inf, -math.inf, math.nan]
SMALL = {"u": np.uint8, "v": np.uint8, "w": np.uint16, "k": np.int8, "n": np.int32}
SMALL |= {"U": np.uint64, "V": np.uint64}
ARGUMENTS = ["i", "j", "x", "y", "p", "q", "f", *SMALL, "ints", "reals", "table", "word"]


def draw(rng, tame):
    """Arguments. Tame ones are such that compiled code has no reason to raise."""

    def whole(low=-(2**63), high=2**63 - 1):
        if tame:
            return rng.randint(1, 3)
        edges = [n for n in (*INTS, low, high) if low <= n <= high]
        return rng.choice(edges) if rng.random() < 0.6 else rng.randint(max(low, -9), 9)

    def real():
        if tame:
            return rng.randint(1, 7) / 8
        return rng.choice(FLOATS) if rng.random() < 0.4 else rng.uniform(-50, 50)

    length = rng.choice([4, 7, 19, 40] if tame else [0, 1, 2, 5, 8, 19, 40])
    drawn = {"i": whole(), "j": whole(), "x": real(), "y": real(), "f": np.float32(rng.random())}
    drawn |= {"p": rng.random() < 0.5, "q": rng.random() < 0.5, "word": rng.choice(["up", "down"])}
    for name, kind in SMALL.items():
        drawn[name] = kind(whole(int(np.iinfo(kind).min), int(np.iinfo(kind).max)))
    drawn["ints"] = np.array([rng.randint(-4, 4) for _ in range(length)], np.int64)
    is_rough = rng.random() < 0.3
    drawn["reals"] = np.array([real() if is_rough or tame else rng.random() for _ in range(length)])
    drawn["table"] = np.array([[whole(0, 255) for _ in range(4)] for _ in range(4)], np.uint8)
    return [drawn[name] for name in ARGUMENTS]


def each(template, *choices):
    return [template.format(*chosen) for chosen in itertools.product(*map(str.split, choices))]


NUMBERS = [
    *each("i {} j", "+ - * / // % ** << >> & | ^ == != < <= > >="),
    *each("x {} y", "+ - * / // % ** == != < <= > >="),
    *each("i {} x", "+ * / // % ** == < >="),
    *each("x {} i", "- % ** != >"),
    *each("{}({})", "- + abs np.abs int float np.float64 round math.floor math.ceil bool", "i x"),
    *each("i {} p", "+ - * & =="),
    *each("p {} x", "+ - * <"),
    *each("p {} q", "& | ^ == <"),
    *each("{}({})", "min max divmod math.pow math.atan2 math.hypot", "i,j x,y i,x"),
    *each("math.{}(x)", "sqrt exp log log2 log10 fabs sin cos tan asin acos atan radians"),
    *each("math.{}(x)", "isnan isinf"),
    *each("math.dist({})", "(i,j),(j,3) (x,y),(i,j) (x,y,1.5),(y,0.1,x) (u,v),(v,u) (f,),[x]"),
    "math.dist(reals, ints), math.dist(table[0], table[1])",
    *[
        "~i",
        "i ** 2",
        "len(list(range(i, j, 2**62)))",
        "x ** 2",
        "x ** 0.5",
        "math.sqrt(i)",
        "math.log(i)",
        "int(p)",
        "not x",
    ],
    *["float(f) + int(f)", "max(i, j, 5)", "min(x, float('inf'), math.pi)", "0 <= i < j", "i or j"],
    *["(i, x) < (j, y)", "(i, j) <= (i,)", "(x, i) == (x, i)", "min((i, x), (j, y))"],
    *["word == 'up'", "word != 'up'", "a = i; a += 1; a *= j; a //= 2; a"],
    # numba gives each of these one type, where Python has an int at times and a float at others.
    "a = i if p else x; a * j",
    "a = max(i, x); a + j == i + j",
    "a = min(math.inf, i); a * a - a",
    "a = [i, x]; a[0] * j",
    "a = i if p else None; (a is None, a is not None, a == j, a != j, not a)",
    "a = i if p or i < 4 else None; a < j",
    "a = x if p else None; b = y if q else None; a == b",
]

SMALL_INTEGERS = [
    *each("u {} v", "+ * / // % ** << >> & | ^ <"),
    *each("u {} i", "+ * / // % << & >="),
    *each("i {} w", "+ * // >>"),
    *each("U {} V", "+ * // % << >> & ^ <"),
    *each("U {} i", "+ // & >> =="),
    *each("{}({})", "~ abs int float round", "u k U"),
    *each("np.{}(i)", "int8 int16 int32 int64 uint8 uint16 uint32 uint64"),
    *["u + 3 - v", "-k", "k * u", "k // -1", "n * n", "w * x", "U < k", "U - 1", "u + p"],
    *["np.uint8(x)", "np.int64(U)", "np.uint32(k)", "int(w) - int(u) - 300", "U & ~V"],
    *["int(max(u, i))", "int(max(u, i) * 50)", "float(min(u, x) * 50)", "int(sum(table[0]))"],
    *["table[u, v]", "ints[U]", "ints[k]", "list(range(k, u))", "int(max(table[1]) * 2)"],
    "a = 0\nfor row in table:\n    a += row[0]\nint(a * 2)",
    "a = u if p else i; int(a * j)",
    "a = np.zeros(2, np.uint8); a[0] = i; a[0] += u; a",
    "int(table_sum(table) * 3)",
]

LISTS = [
    *["a[i]", "a[i:j]", "a[::i]", "a[i] = j; a", "del a[i]; a", "del a[i:j]; a", "len(a), not a"],
    *["a.append(i); a", "a.pop(), a", "a.pop(i), a", "a.insert(i, j); a", "a.reverse(); a"],
    *["b = a.copy(); a.clear(); a, b", "a.extend(a); a", "b = a; a += a; b + a", "a * (i % 5 - 1)"],
    *[
        "i in a, x not in a",
        "a.count(i)",
        "(a + [3, 2, 1]).index(i)",
        "a += [3, 2, 1]; a.remove(i); a",
    ],
    *[
        "(i, j, 1, 2)[i]",
        "(i, x, j)[1:]",
        "(i,) + tuple((x, j))",
        "i in (j, x)",
        "(1, 2, 3, j).index(i)",
    ],
    *[
        "b = []; b.append(i if p else j or 1); b",
        "max(i, j if p else sum([b for b in a if b]))",
        "a.count(i and j)",
        "b, c = a[:2]; b - c",
        "(b := len(a)) > 5, b",
        "[b for b in a if b and b < j]",
        "b, c, d, e = table[i]; e",
        "[b * j for b in a if b > 0]",
    ],
    *[
        "list(range(i % 9, j % 9))",
        "list(range(7, j % 9, -i))",
    ],
    *[
        "list(enumerate(a, start=j % 9))",
        "list(zip(a, reals))",
    ],
    *["list(zip((i, j), (x, y), strict=True))", "sum(a), sum(a, i)", "sum(b * j for b in a)"],
    *[
        "sum([float(b) for b in reals])",
        "sum(reals)",
        "sum(b > 0 for b in a)",
        "min(a), max(reals)",
    ],
    *["min(a, key=abs), max(a, key=lambda b: b % 3)", "max(i, j, key=lambda b: -b)"],
    *["any(a), all(a)", "all(c < 3 for c in a)"],
    "b = a.copy(); any(b.pop() > c for c in a), b",
    "b = [[0] for _ in range(4)]; b[i].append(j); b[0] = b[i]; b.pop(); b[0], len(b)",
    "b = 0\nfor c in a:\n    b += 1\n    if c > 2:\n        a.append(0)\nb",
    "late = i\ndef add(c):\n    return c + late\nd = add(1)\nlate = j\nd, add(1)",
]

ORDERS = [
    *["sorted(a, key=abs)", "sorted(a, key=lambda b: b * j % 3, reverse=p)", "sorted(reals)"],
    "b = a; a.sort(key=abs, reverse=True); b",
    "sorted(zip(a, reals))",
    "b = []\nfor c in zip(a, reals):\n    heapq.heappush(b, c)\nheapq.heappop(b), b",
    "b = list(zip(a, reals)); heapq.heapify(b); b",
]

DICTS_AND_ARRAYS = [
    *["d[i]", "d.get(i), d.get(j, x)", "len(d)", "i in d, not d"],
    *["del d[i]; d[i] = j; list(d.items())", "d.pop(i), list(d.values())", "d.clear(); len(d)"],
    "b = {}\nfor c in a:\n    b[c] = b.get(c, 0) + 1\nlist(b.items())",
    "b = {i: 1, j: 2}; list(b.keys()), b[i]",
    "for b in d:\n    d[b + 9 * (i // 4)] = 0\nlist(d)",
    "for b in d.keys():\n    if b == i + 4 or b == j - 9:\n        del d[b]\nlen(d)",
    *["ints[i]", "table[i, j]", "table[i][j]", "table[:, i].copy()", "reals[i:j].copy()"],
    *["table.shape, table.size, table.ndim, len(table)", "np.array(a)", "np.array((x, y))"],
    *["np.zeros((i % 9 - 1, 2), dtype=int)", "np.empty(3).shape", "np.ones(2, bool)"],
    *["np.full(2, x)", "np.full((1, 2), i, np.int8)", "b = np.zeros(4); b[i] = j; b[:1] = x; b"],
    *["np.abs(reals - reals[::-1]).sum()", "abs(reals).max()", "np.sum(reals), np.max(reals)"],
    "reals[i // 4 :] - reals",
]

GROUPS = {
    "numbers": ("", NUMBERS),
    "small integers": ("", SMALL_INTEGERS),
    "lists": ("a = [int(b) for b in ints]", LISTS),
    "orders": ("a = [int(b) for b in ints]", ORDERS),
    "dicts and arrays": (
        "a = [int(b) for b in ints]; d = {b: b * b for b in a + [3, 2, 1]}",
        DICTS_AND_ARRAYS,
    ),
}


def table_sum(table):
    total = 0
    for column in range(4):
        total += table[0, column]
    return total


def one_function(preamble, cases):
    """f(case, ...) gives a tuple in which the item for that case is its result."""
    lines = [preamble]
    for number, case in enumerate(cases):
        *statements, result = case.split("\n" if "\n" in case else "; ")
        body = "\n".join([*statements, f"r{number} = {result}"])
        lines += [f"r{number} = None", f"if case == {number}:", textwrap.indent(body, "    ")]
    lines.append(f"return {', '.join(f'r{number}' for number in range(len(cases)))},")
    body = textwrap.indent("\n".join(lines), "    ")
    source = f"def cases(case, {', '.join(ARGUMENTS)}):\n{body}"
    names = {"math": math, "np": np, "heapq": heapq, "table_sum": table_sum}
    exec(source, names)
    return names["cases"]


@functools.cache
def compiled(group):
    """Each case with its function in both forms, and the rows of the list that they use."""
    used, find = set(), checks.TypedFunction.row

    def noting(self, use):
        used.add(found := find(self, use))
        return found

    preamble, cases = GROUPS[group]
    options = pipeline._options(pipeline._Settings()) | {"no_cpython_wrapper": False}
    functions = []
    for first in range(0, len(cases), CASES_AT_ONCE):
        some = cases[first : first + CASES_AT_ONCE]
        python = one_function(preamble, some)
        fast = numba.njit(python, **options)
        with mock.patch.object(checks.TypedFunction, "row", noting):
            fast(-1, *draw(random.Random(0), tame=True))
        functions += [(case, number, python, fast) for number, case in enumerate(some)]
    return functions, used


def outcome(function, case, arguments):
    try:
        return plain(function(case, *arguments)[case])
    except Exception as error:
        return error


def plain(value):
    if isinstance(value, np.ndarray):
        return str(value.dtype), plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return "NaN" if value != value else value


def as_numpy(arguments):
    """Compiled code cannot tell these from Python's own numbers, so it must be right for both."""
    kinds = {int: np.int64, float: np.float64}
    return [kinds.get(type(value), lambda same: same)(value) for value in arguments]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("group", GROUPS)
def test_each_operation_gives_pythons_result_or_raises(group):
    rng, faults = random.Random(0), {}
    for trial in range(300):
        tame = trial < 10
        arguments = draw(rng, tame)
        for case, number, python, fast in compiled(group)[0]:
            found = outcome(fast, number, arguments)
            if isinstance(found, Exception) and not tame:
                continue
            expected = outcome(python, number, arguments)
            in_numpy = outcome(python, number, as_numpy(arguments))
            # NumPy refuses a few things that Python does, such as to shift a uint64 by an int64.
            if found != expected or (found != in_numpy and not isinstance(in_numpy, TypeError)):
                given = dict(zip(ARGUMENTS, arguments, strict=True))
                given = {name: given[name] for name in re.findall(r"\w+", case) if name in given}
                faults.setdefault(case, (found, expected, in_numpy, given))
    assert not faults, "\n".join(f"{case}: {fault}" for case, fault in faults.items())


def test_a_distance_is_pythons_to_the_last_bit():
    options = pipeline._options(pipeline._Settings()) | {"no_cpython_wrapper": False}
    fast = numba.njit(lambda p, q: math.dist(p, q), **options)
    rng = np.random.default_rng(0)
    for size in 1, 2, 3, 9:
        points = rng.normal(size=(5000, 2, size)) * 10.0 ** rng.integers(-9, 9, (5000, 1, size))
        for p, q in (*points, *points.round()):
            assert fast(p, q) == math.dist(p, q)
    with pytest.raises(RuntimeError, match="same number"):
        fast(np.ones(2), np.ones(3))


def test_no_operation_is_listed_without_a_case():
    used = set().union(*(compiled(group)[1] for group in GROUPS))
    listed = {(name, row) for name, rows in operations.ROWS.items() for row in rows}
    # These take nodes, so test_idioms.py holds them to Python, in whole searches.
    on_nodes = {(name, row) for name, row in listed if row.operands.startswith("node")}
    assert {name for name, _ in on_nodes} == {"is", "is not", "x.name", "x.name = y"}
    assert {(name, row.operands) for name, row in listed - used - on_nodes} == set()
