"""Tables for papers: LaTeX, Markdown and CSV. Text comes out as it was typed."""

import re
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import pandas as pd

from fringelab.datasets.files import PathLike
from fringelab.experiments.store import read_provenance, spreadsheet_text

SUFFIXES = {".tex": "latex", ".md": "markdown", ".csv": "csv"}
_LATEX = str.maketrans(
    {char: "\\" + char for char in "&%$#_{}"}
    | {char: "{" + char + "}" for char in "[]*-`'"}  # not options of \\, nor ligatures
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def format_table(table: pd.DataFrame, form: str = "markdown", digits: int = 3) -> str:
    """The table as "latex" (it needs booktabs), "markdown" or "csv".

    Numbers keep `digits` significant digits, or all before the point. CSV is not rounded.
    """
    if any(table.index.names) or not pd.api.types.is_integer_dtype(table.index):
        table = table.rename_axis([name or "" for name in table.index.names]).reset_index()
    header = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in table
    ]
    if form == "csv":
        safe = table.map(lambda cell: spreadsheet_text(cell) if isinstance(cell, str) else cell)
        return safe.to_csv(
            index=False, header=[*map(spreadsheet_text, header)], lineterminator="\n"
        )
    if form not in ("latex", "markdown"):
        raise ValueError(f"form is one of {list(SUFFIXES.values())}, not {form!r}")

    def escape(text: str) -> str:
        text = re.sub(r"[\r\n]+", " ", text)
        if form == "markdown":
            return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", text)
        return re.sub(r"(?<=\w)\{([-*'])\}(?![{])", r"\1", text.translate(_LATEX))

    def cell(value: Any) -> str:
        text = cell_text(value, digits)
        return text if isinstance(value, Real) else escape(text)

    right = [pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes]
    rows = [[*map(escape, header)], *([*map(cell, row)] for row in table.itertuples(index=False))]
    if form == "markdown":
        rows.insert(1, ["---:" if numeric else "---" for numeric in right])
        return "".join(f"| {' | '.join(row)} |\n" for row in rows)
    head, *body = (" & ".join(row) + r" \\" for row in rows)
    begin = r"\begin{tabular}{" + "".join("lr"[numeric] for numeric in right) + "}"
    return "\n".join(
        [begin, r"\toprule", head, r"\midrule", *body, r"\bottomrule", "\\end{tabular}\n"]
    )


def save_table(table: pd.DataFrame, path: PathLike, digits: int = 3) -> Path:
    """Write `format_table` to a .tex, .md or .csv file."""
    path = Path(path)
    if path.suffix.lower() not in SUFFIXES:
        raise ValueError(f"a table's file name ends in {', '.join(SUFFIXES)}, unlike {path.name}")
    if read_provenance(path):
        raise FileExistsError(f"{path} holds saved runs; give the table another name")
    text = format_table(table, SUFFIXES[path.suffix.lower()], digits)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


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
