"""Tables for papers: LaTeX, Markdown, HTML and CSV."""

from __future__ import annotations

import functools
import hashlib
import html
import itertools
import re
from collections.abc import Callable
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import pandas as pd

from fringelab.datasets.files import PathLike
from fringelab.experiments.store import read_provenance, spreadsheet_text
from fringelab.figures import latex
from fringelab.figures.layout import for_paper

SUFFIXES = {".tex": "latex", ".md": "markdown", ".html": "html", ".csv": "csv"}


def format_table(
    table: pd.DataFrame, form: str = "markdown", digits: int = 3, *, raw: bool = False
) -> str:
    r"""Turn a table into text for a paper or a page.

    A table from `summarize` or `ratio` is laid out for a reader. It keeps its main columns, or
    all those that you selected. Algorithms get the names that the figures use, times get a
    suitable unit, and related columns share a header. Your own text prints as you typed it.

    Parameters
    ----------
    table : DataFrame
        Any table. Two levels of column names give grouped headers.
    form : "markdown", "latex", "html" or "csv"
        LaTeX needs the package booktabs. CSV is for programs, so it is always raw, and not rounded.
    digits : int
        Significant digits. Those before the point are all kept.
    raw : bool
        Keep every column, name and unit as it is in `table`.

    Returns
    -------
    str

    Examples
    --------
    >>> import fringelab as fl
    >>> runs = fl.load_runs("data/sample_runs.csv").query("moves == 'tiles'")
    >>> means = fl.summarize(runs)[["algorithm", "expanded", "seconds"]]
    >>> print(fl.format_table(means), end="")
    | Algorithm | Nodes expanded | Time (µs) |
    | --- | ---: | ---: |
    | A\* | 596 | 23.5 |
    | Fringe | 603 | 10.9 |
    | ME-IDA\* | 5,668 | 114 |
    <BLANKLINE>
    Means are over the solved problems only.
    """
    if form not in SUFFIXES.values():
        raise ValueError(f"form is one of {list(SUFFIXES.values())}, not {form!r}")
    if any(table.index.names) or not pd.api.types.is_integer_dtype(table.index):
        table = table.rename_axis([name or "" for name in table.index.names]).reset_index()
    if form == "csv":
        safe = table.map(lambda cell: spreadsheet_text(cell) if isinstance(cell, str) else cell)
        header = [spreadsheet_text(_phrase(name)) for name in table]
        return safe.to_csv(index=False, header=header, lineterminator="\n")
    text = functools.partial(cell_text, digits=digits)
    table = table if raw else for_paper(table, text)
    return {"latex": _latex, "markdown": _markdown, "html": _html}[form](table, text)


def save_table(table: pd.DataFrame, path: PathLike, digits: int = 3, *, raw: bool = False) -> Path:
    """Write a table to a file, laid out as by `format_table`.

    Parameters
    ----------
    table : DataFrame
        Any table, such as one from `summarize` or `ratio`.
    path : str or Path
        The ending chooses the form: .tex, .md, .html or .csv. Missing folders are made.
    digits : int
        Significant digits. CSV is not rounded.
    raw : bool
        Keep every column, name and unit as it is in `table`.

    Returns
    -------
    Path

    Examples
    --------
    >>> import tempfile
    >>> import fringelab as fl
    >>> means = fl.summarize(fl.load_runs("data/sample_runs.csv"), "moves")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     fl.save_table(means, f"{folder}/means.tex").name
    'means.tex'
    """
    path = Path(path).expanduser()
    if path.suffix.lower() not in SUFFIXES:
        raise ValueError(f"a table's file name ends in {', '.join(SUFFIXES)}, unlike {path.name}")
    if read_provenance(path):
        raise FileExistsError(f"{path} holds saved runs; give the table another name")
    form = SUFFIXES[path.suffix.lower()]
    text = '<meta charset="utf-8">\n' * (form == "html") + format_table(
        table, form, digits, raw=raw
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def _latex(table: pd.DataFrame, text: Callable[[Any], str]) -> str:
    def cell(value: Any) -> str:
        return (latex.number if isinstance(value, Real) else latex.escape)(text(value))

    def line(cells: Any) -> str:
        return " & ".join(cells) + r" \\"

    groups, names = zip(*_headers(table), strict=True)
    above, rules, first = [], [], 1
    for group, members in itertools.groupby(groups):
        width = len(list(members))
        if group:
            above.append(rf"\multicolumn{{{width}}}{{c}}{{{cell(group)}}}")
            rules.append(rf"\cmidrule(lr){{{first}-{first + width - 1}}}")
        else:
            above += [""] * width
        first += width
    lines = [r"\begin{tabular}{" + "".join("lr"[n] for n in _numeric(table)) + "}", r"\toprule"]
    lines += [line(above), " ".join(rules)] if rules else []
    lines += [line(map(cell, names)), r"\midrule"]
    lines += [line(map(cell, row)) for row in table.itertuples(index=False)]
    lines.append(r"\bottomrule")
    if note := table.attrs.get("note"):
        lines.append(line([rf"\multicolumn{{{len(names)}}}{{l}}{{\footnotesize {cell(note)}}}"]))
    return "\n".join([*lines, "\\end{tabular}\n"])


def _markdown(table: pd.DataFrame, text: Callable[[Any], str]) -> str:
    def cell(value: Any) -> str:
        return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", re.sub(r"[\r\n]+", " ", text(value)))

    rows = [
        [cell(_phrase(name)) for name in table],
        ["---:" if numeric else "---" for numeric in _numeric(table)],
        *([*map(cell, row)] for row in table.itertuples(index=False)),
    ]
    note = table.attrs.get("note")
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + (
        f"\n{cell(note)}\n" if note else ""
    )


def _html(table: pd.DataFrame, text: Callable[[Any], str]) -> str:
    groups, names = zip(*_headers(table), strict=True)
    cells = [[html.escape(text(value)) for value in row] for row in table.itertuples(index=False)]
    levels = [groups, names] if any(groups) else [names]
    escaped = [[*map(html.escape, level)] for level in levels]
    columns = escaped if any(groups) else escaped[0]
    styler = pd.DataFrame(cells, columns=columns).style.hide(axis="index")
    rules = {"": "border-collapse: collapse", "th[colspan]": "text-align: center"}
    rules["caption"] = "caption-side: bottom; text-align: left"
    for place, numeric in enumerate(_numeric(table)):
        selector = f"td.col{place}, th.level{len(levels) - 1}.col{place}"
        rules[selector] = f"text-align: {'right' if numeric else 'left'}"
    styler.set_table_styles([{"selector": key, "props": value} for key, value in rules.items()])
    # The id ties the rules to this table, and must not change from one run to the next.
    name = hashlib.sha256(repr([levels, cells]).encode()).hexdigest()[:8]
    return styler.set_uuid(name).to_html(caption=html.escape(table.attrs.get("note", "")) or None)


def _headers(table: pd.DataFrame) -> list[tuple[str, str]]:
    """Each column's group, or "" if it has none, and its name."""
    parts = [[str(part) for part in _levels(name) if part != ""] or [""] for name in table]
    return [(" ".join(groups), name) for *groups, name in parts]


def _levels(name: Any) -> tuple[Any, ...]:
    return name if isinstance(name, tuple) else (name,)


def _phrase(name: Any) -> str:
    return " ".join(map(str, _levels(name))).strip()


def _numeric(table: pd.DataFrame) -> list[bool]:
    return [pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes]


def cell_text(value: Any, digits: int = 3) -> str:
    if value is None or value is pd.NA or (isinstance(value, Real) and value != value):
        return ""
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    if isinstance(value, Integral):
        return f"{int(value):,}" if abs(int(value)) > 9999 else str(value)  # it may be a year
    number = float(value)
    if abs(number) >= 10 ** (digits - 1) - 0.05 or not number:
        return f"{number:,.0f}"
    return f"{number:#.{digits}g}"
