"""Text files that hold no format of ours: mazes, tables of cells and adjacency matrices.

Each is refused with the call that loads it.
"""

import itertools
from pathlib import Path

import numpy as np

from fringelab.datasets.edge_table import NUMBER
from fringelab.datasets.files import FileFormatError, text_lines
from fringelab.spaces.grid import LETTERS

ROWS_SAMPLED = 50
_WALLS = "#@*+-|_X"


def refuse_maze(path: Path) -> None:
    """A maze has rows of one length, which are mostly walls and dots."""
    lines = itertools.islice(text_lines(path), ROWS_SAMPLED)
    rows = [line.rstrip("\n") for line in lines if line.strip()]
    letters = "".join(rows).replace(" ", "")
    drawn = sum(letter in _WALLS or letter == "." for letter in letters)
    if len(rows) < 2 or len(set(map(len, rows))) > 1 or 2 * drawn <= len(letters):
        return
    own_letters = sorted(set().union(*text_lines(path)) - LETTERS.keys() - {"\n"})
    costs = ", ".join(
        f"{letter!r}: {'np.inf' if letter in _WALLS else 1}" for letter in own_letters
    )
    cause = (
        "this looks like a maze drawn in text. Load it in Python, with a cost for each letter: "
        f"fl.Grid(open(path, encoding='utf-8-sig').read(), fl.Moves(1), costs={{{costs}}})"
    )
    raise FileFormatError(path, None, cause)


def as_numbers(rows: list[list[str]]) -> np.ndarray | None:
    """The rows as an array, if they are all numbers and of one length."""
    if len(set(map(len, rows))) == 1 and all(map(NUMBER.fullmatch, itertools.chain(*rows))):
        return np.array(rows, float)
    return None


def is_matrix(numbers: np.ndarray) -> bool:
    """Square, and symmetric or with no loops, as few tables of cells or of edges are."""
    height, width = numbers.shape
    if height != width or width < 3:
        return False
    return not numbers.diagonal().any() or np.array_equal(numbers, numbers.T)


def is_table_of_cells(numbers: np.ndarray) -> bool:
    """As edges, these rows would name only the nodes 0 and 1."""
    return min(numbers.shape) >= 3 and bool(np.isin(numbers, (0, 1)).all())


def how_to_load(numbers: np.ndarray, separator: str) -> str:
    """What a table of numbers with no header seems to be, and the call for that."""
    delimiter = "" if separator == " " else f", delimiter={separator!r}"
    array = f"np.loadtxt(path{delimiter}, encoding='utf-8-sig')"
    if numbers.all():
        cells = f"the entry costs of a table of cells, load it with fl.Grid({array}, fl.Moves(1))"
    else:
        cells = f"a table of cells in which 0 is free, load it with fl.Grid({array} == 0)"
    if not is_matrix(numbers):
        return f"there is no header. If it is {cells}"
    return (
        "this looks like an adjacency matrix. Load it with "
        f"nx.from_numpy_array({array}, create_using=nx.DiGraph). If it is {cells}"
    )
