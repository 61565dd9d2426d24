"""A table as LaTeX, in small type and with no package but booktabs."""

import warnings

from fringelab.figures import latex_text
from fringelab.figures.cells import Cell, PrintedTable

# In points. A column of LaTeX's two-column article is narrower than IEEE's, which has 252.
COLUMN_WIDTH, GAP = 229, 5.5
LETTER = 4.2  # on average, in Computer Modern at 8 points
TOO_WIDE = "this table is about {:.0f} pt wide: put it in table*, or select fewer columns"


def to_latex(table: PrintedTable) -> str:
    if (width := _width(table)) > COLUMN_WIDTH:
        warnings.warn(TOO_WIDE.format(width), stacklevel=1)
    kinds = "".join("r" if column.right_aligned else "l" for column in table.columns)
    lines = [rf"\begingroup\footnotesize\setlength{{\tabcolsep}}{{{GAP / 2:g}pt}}%"]
    lines += [rf"\begin{{tabular}}{{@{{}}{kinds}@{{}}}}", r"\toprule", *_group_headers(table)]
    lines += [_line([Cell(column.name) for column in table.columns]), r"\midrule"]
    lines += [*map(_line, table.rows()), r"\bottomrule", r"\end{tabular}%"]
    if table.note:
        lines.append(rf"\par\smallskip {latex_text.escape(table.note)}\par")
    return "\n".join([*lines, r"\endgroup", ""])


def _group_headers(table: PrintedTable) -> list[str]:
    if not any(column.group for column in table.columns):
        return []
    headers, rules = [], []
    first = 1
    for group, members in table.groups():
        text = latex_text.escape(group)
        if group and len(members) > 1:
            headers.append(rf"\multicolumn{{{len(members)}}}{{c}}{{{text}}}")
            rules.append(rf"\cmidrule(lr){{{first}-{first + len(members) - 1}}}")
        else:
            headers += [text] * len(members)
        first += len(members)
    return [" & ".join(headers) + r" \\", *rules]


def _line(cells: list[Cell]) -> str:
    texts = []
    for cell in cells:
        text = latex_text.number(cell.text) if cell.is_number else latex_text.escape(cell.text)
        texts.append(rf"\textbf{{{text}}}" if cell.bold else text)
    return " & ".join(texts) + r" \\"


def _width(table: PrintedTable) -> float:
    total = -GAP
    for group, members in table.groups():
        longest = [
            max(len(cell.text) for cell in [Cell(each.name), *each.cells]) for each in members
        ]
        total += max(LETTER * sum(longest) + GAP * len(members), LETTER * len(group) + GAP)
    return total
