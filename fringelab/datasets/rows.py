"""The lines of an edge list as rows of fields, whatever separates them."""

import csv
import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from fringelab.datasets.edge_table import NUMBER, SPREADSHEET_ERRORS
from fringelab.datasets.files import (
    TABLE_SUFFIXES,
    FileFormatError,
    numbered_lines,
    suffix,
    text_lines,
)

_COMMENT_SIGNS = ("#", "%")
_SEPARATORS = "\t;,|"
_EXCELS_HINT = re.compile(r'"?sep=."?[\s;,]*')
_TWO_NAMES_AND_NUMBERS = re.compile(rf"\s*(\S+\s+\S+(\s+{NUMBER.pattern})*\s*)?")

Row = tuple[int, list[str]]  # the number of its line, and its fields


def read_rows(
    path: Path, is_header: Callable[[list[str]], bool]
) -> tuple[list[str], Iterator[Row]]:
    """The comments above the first row, and the rows that are not empty."""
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

    if first.rstrip().endswith("}") and not is_table:
        return comments, _rows_with_dicts(path)
    body: Iterator[str] = itertools.chain([first], lines)
    if separator not in first.strip():
        separator = " "
    if is_table and is_header(
        next(csv.reader([first], delimiter=separator, skipinitialspace=True))
    ):
        body = _refusing_comments(path, body, skipped)
    else:
        body = ("" if _is_comment(line) else line for line in body)
    if separator == "\t" and not is_table:
        held = list(body)
        body = iter(held)
        if _spaces_part_fields(held, is_header):
            separator = " "
    if separator == " ":
        body = (" ".join(line.split()) for line in body)
    return comments, _split(path, body, separator, skipped)


def _rows_with_dicts(path: Path) -> Iterator[Row]:
    """As `nx.write_edgelist` writes them. A dict is one field, whatever separators are in it."""
    for line, text in numbered_lines(path):
        if not _is_comment(text):
            ends, brace, rest = text.partition("{")
            separator = next((each for each in _SEPARATORS if ends.endswith(each)), None)
            yield line, [*filter(None, ends.split(separator)), brace + rest]


def _refusing_comments(path: Path, lines: Iterator[str], skipped: int) -> Iterator[str]:
    """A table has no comments of its own, so such a row may be an edge or one that was removed."""
    for number, line in enumerate(lines, skipped + 1):
        if _is_comment(line):
            cause = "this may be a comment or an edge; delete it, or put its first field in quotes"
            raise FileFormatError(path, number, cause)
        yield line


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
