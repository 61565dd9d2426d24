"""The lines of an edge list as rows of fields, whatever separates them."""

import csv
import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from fringelab.datasets.edge_table import NUMBER, SPREADSHEET_ERRORS
from fringelab.datasets.files import TABLE_SUFFIXES, FileFormatError, suffix, text_lines

_COMMENT_SIGNS = ("#", "%")
_SEPARATORS = "\t;,|"
_EXCELS_HINT = re.compile(r'"?sep=."?[\s;,]*')
_TWO_NAMES_AND_NUMBERS = re.compile(rf"\s*(\S+\s+\S+(\s+{NUMBER.pattern})*\s*)?")

Row = tuple[int, list[str]]  # the number of its line, and its fields


class Rows(NamedTuple):
    comments: list[str]  # those above the first row
    separator: str  # " " stands for any white space
    rows: Iterator[Row]  # those that are not empty


def read_rows(path: Path, is_header: Callable[[list[str]], bool]) -> Rows:
    is_table = suffix(path) in TABLE_SUFFIXES
    lines = text_lines(path)
    comments: list[str] = []
    skipped = 0
    for first in lines:
        separator = max(_SEPARATORS, key=first.count)
        if _is_comment(first):
            uncommented = first.lstrip("#% ")
            if is_table and is_header(uncommented.split(separator)):  # as NumPy writes one
                first = uncommented
                break
            comments.append(first.strip())
        elif first.strip(_SEPARATORS + " \n") and not _EXCELS_HINT.fullmatch(first):
            break
        skipped += 1
    else:
        raise FileFormatError(path, 1, "the file is empty, but for any comments")

    body: Iterator[str] = itertools.chain([first], lines)
    if not is_table:
        body = ("" if _is_comment(line) else line for line in body)
    if separator not in first.strip():
        separator = " "
    elif separator == "\t" and not is_table:
        held = list(body)
        body = iter(held)
        if _spaces_part_fields(held, is_header):
            separator = " "
    if separator == " ":
        body = (" ".join(line.split()) for line in body)
    return Rows(comments, separator, _split(path, body, separator, skipped))


def _is_comment(line: str) -> bool:
    line = line.lstrip()
    return line.startswith(_COMMENT_SIGNS) and not line.startswith(SPREADSHEET_ERRORS)


def _spaces_part_fields(lines: list[str], is_header: Callable[[list[str]], bool]) -> bool:
    """In a file with tabs, a space is part of a name, unless it parts fields in every row."""
    if not any(" " in line.strip() for line in lines):
        return False
    if is_header(lines[0].split()):
        width = len(lines[0].split())
        lines = lines[1:]
        if any(len(line.split()) not in (0, width) for line in lines):
            return False
    return all(map(_TWO_NAMES_AND_NUMBERS.fullmatch, lines))


def _split(path: Path, lines: Iterator[str], separator: str, skipped: int) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            fields = list(map(str.strip, row))
            if any(fields):
                yield skipped + reader.line_num, fields
    except csv.Error as error:
        raise FileFormatError(path, skipped + reader.line_num, f"broken quotes: {error}") from None
