"""What each graph format is read into, and how its text becomes numbers and node names."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import TypeAlias
from unicodedata import normalize

from fringelab.datasets.files import FileFormatError, shown

Name: TypeAlias = int | str  # of a node
Value: TypeAlias = str | float | bool | None  # of an attribute

MAX_EDGES = 5_000_000  # and as many nodes; networkx needs up to a kilobyte for each

NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_INTEGER = re.compile("0|-?[1-9][0-9]{0,99}")
# As programs print floats. It leaves out codes such as 007, +47 and 12E3.
_FLOAT = re.compile(
    r"-?(0|[1-9][0-9]{0,99}|(?=\.))(\.[0-9]{1,99}([eE][-+]?[0-9]{1,3})?|[eE][-+][0-9]{1,3})"
)
SPREADSHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!")
_GAPS = {"NA", "NaN", "nan", "N/A", "n/a", "NULL", "None", *SPREADSHEET_ERRORS}
_BOOLEANS = {"true": True, "false": False}


@dataclass
class EdgeTable:
    """A graph as columns, with an entry for each edge. None stands for a missing value."""

    directed: bool = False
    tails: list[Name] = field(default_factory=list)
    heads: list[Name] = field(default_factory=list)
    columns: dict[str, Sequence[Value]] = field(default_factory=dict)
    lines: list[int] = field(default_factory=list)  # empty for GraphML
    keys: Sequence[Value] | None = None  # that tell parallel edges apart
    nodes: dict[Name, dict[str, Value]] = field(default_factory=dict)  # those that it declares
    attributes: dict[str, Value] = field(default_factory=dict)  # of the whole graph


def check_count(path: Path, count: int) -> None:
    if count > MAX_EDGES:
        cause = f"the graph is over the limit of {MAX_EDGES:,} edges and as many nodes"
        raise FileFormatError(path, None, cause)


def converted(column: Sequence[Value]) -> Sequence[Value]:
    """The column with its text as numbers or Booleans, if all of it is and nothing is lost."""
    values: dict[Value, Value] = {}
    for text in set(column):
        # OSMnx writes a list, such as [False, True], where it has merged edges that differ.
        if isinstance(text, str) and text and not text.startswith("["):
            if (value := _value(text.strip())) is None:
                return column
            values[text] = value
    numbers = [value for value in values.values() if not isinstance(value, bool)]
    if numbers and any(isinstance(text, str) and text.startswith("[") for text in column):
        return column
    floats = [number for number in numbers if isinstance(number, float)]
    if len(set(floats)) < len(floats):  # 1.1 and 1.10 may be two roads
        return column
    return list(map(values.get, column, column)) if values else column


def _value(text: str) -> Value:
    if _INTEGER.fullmatch(text):
        return int(text)
    if not _FLOAT.fullmatch(text):
        return _BOOLEANS.get(text.lower())
    number = float(text)
    if repr(number) == text:
        return number
    written = Decimal(text)
    last_digit = Decimal(1).scaleb(int(written.as_tuple().exponent))
    keeps_digits = math.isfinite(number) and abs(Decimal(number) - written) <= last_digit / 2
    return number if keeps_digits else None


def node_names(path: Path, declared: set[str], used: set[str]) -> Mapping[str, Name]:
    """The node that each name in a file stands for: integers, if all of the names are.

    Once a column has had a gap, pandas writes 1 as 1.0, and R writes 100000 as 1e+05. Such a name
    is the same node as the integer, unless the file declares both. So it is with the two ways in
    which Unicode spells an accent.
    """
    texts = declared | used
    whole = {text: number for text in texts if (number := whole_number(text)) is not None}
    if whole and (others := texts - whole.keys()) and others <= _GAPS - declared:
        cause = f"an edge ends at {shown(min(others))}, which is no node; remove such rows"
        raise FileFormatError(path, None, cause)
    for text in whole:
        if text[-4:] == ".000" and len(text) < 8 and {text[:-4], text[:-4] + "000"} & texts:
            cause = (
                f"the node {text} could be {text[:-4]} or {text[:-4]}000; write it without a point"
            )
            raise FileFormatError(path, None, cause)
    if len(whole) == len(texts) and len({whole[text] for text in declared}) == len(declared):
        return whole
    meanings = {text: whole.get(text, normalize("NFC", text)) for text in texts}
    first: dict[Name, str] = {}
    for text in sorted(texts, key=lambda text: (text not in declared, len(text), text)):
        first.setdefault(meanings[text], text)
    return {text: text if text in declared else first[meanings[text]] for text in texts}


def whole_number(text: str) -> int | None:
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text) and (number := Decimal(text)) == int(number):
        return int(number)
    return None
