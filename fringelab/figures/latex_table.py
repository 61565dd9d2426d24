"""A table as LaTeX that fits a column of a paper, with no package but booktabs.

A table that is too wide gets smaller type and narrower gaps. If that is not enough, its groups
become headings, and then each name that is too long gets a line of its own. Widths are in ems.
"""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass, field

from fringelab.figures import latex_text
from fringelab.figures.cells import Cell, Column, PrintedTable

NORMAL_ROOM, SMALL_ROOM = 22.9, 26.9  # a column of LaTeX's article, which is narrow, at 10 points
NORMAL_GAP, SMALL_GAP = 1.2, 0.8  # between columns
LEAST_NOTE = 14
# Computer Modern's characters, by their widths. Any other counts as 0.8. Times is narrower.
_CHARACTERS = {
    0.28: "il.,:;![]'|",
    0.34: "fj -",
    0.4: "()rstI",
    0.45: "cez",
    0.5: "0123456789ago*/_",
    0.56: "bdhknpquvxyS",
    0.69: "BEFLPZµ",
    0.84: "m%",
    1.03: "MW",
}
_WIDTHS = {letter: width for width, letters in _CHARACTERS.items() for letter in letters}


@dataclass
class _Layout:
    columns: list[Column]
    small: bool = False
    # Lines across the table, by the row that they stand above.
    headings: dict[int, str] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)

    @property
    def width(self) -> float:
        """The ends of a small table have no gap. Those of another have half a gap each."""
        gap = SMALL_GAP if self.small else NORMAL_GAP
        total = -gap if self.small else 0
        for group, members in _groups(self.columns):
            own = sum(_column_width(column) + gap for column in members)
            total += max(own, _text_width(group) + gap)
        return total

    @property
    def fits(self) -> bool:
        return self.width <= (SMALL_ROOM if self.small else NORMAL_ROOM)


def to_latex(table: PrintedTable) -> str:
    layout = _layout(table)
    tabular = _tabular(layout, table.note)
    if not layout.small:
        return tabular + "\n"
    setup = rf"\begingroup\footnotesize\setlength{{\tabcolsep}}{{{SMALL_GAP / 2:g}em}}%"
    if not layout.fits:
        setup += " This may be too wide for one column: use table*, or select fewer columns."
    return f"{setup}\n{tabular}\\endgroup\n"


def _layout(table: PrintedTable) -> _Layout:
    """The first layout that fits, or else the plain one in small type."""
    plain = _Layout(table.columns, small=not _Layout(table.columns).fits)
    if plain.fits or not table.label_columns:
        return plain
    names = _joined(table.columns[table.group_columns : table.label_columns])
    label = Column(None, "", table.columns[table.group_columns].name, [], right_aligned=False)
    layout = _Layout(table.columns[table.label_columns :], small=True)
    room = SMALL_ROOM - layout.width - SMALL_GAP
    layout.columns = [label, *layout.columns]
    if _text_width(label.name) > room:
        label.name = ""
    for row, name in enumerate(names):
        if _text_width(name) > room:
            layout.names[row] = name
        label.cells.append(Cell("" if row in layout.names else name))
    groups = _joined(table.columns[: table.group_columns])
    for row, group in enumerate(groups):
        if row == 0 or group != groups[row - 1]:
            layout.headings[row] = group
    return layout if layout.fits else plain


def _joined(labels: list[Column]) -> list[str]:
    """Each row's labels as one text. A number comes with its column's name."""
    texts = [
        [f"{label.phrase} {cell.text}" if cell.is_number else cell.text for cell in label.cells]
        for label in labels
    ]
    return [", ".join(filter(None, row)) for row in zip(*texts, strict=True)]


def _tabular(layout: _Layout, note: str) -> str:
    columns = layout.columns
    edge = "@{}" if layout.small else ""
    # Lines across the table are wrapped at its own width, so that they do not stretch it.
    span = max(0.97 * layout.width, LEAST_NOTE) - (0 if layout.small else NORMAL_GAP)

    def across(text: str, font: str = "") -> str:
        # A name from code has no spaces, so a line may end after an underscore.
        breakable = re.sub(r"\\_(?=\w)", r"\\_\\hspace{0pt}", latex_text.escape(text))
        kind = f"{edge}p{{{span:.1f}em}}{edge}"
        return rf"\multicolumn{{{len(columns)}}}{{{kind}}}{{\raggedright{font} {breakable}}} \\"

    kinds = "".join("r" if column.right_aligned else "l" for column in columns)
    lines = [rf"\begin{{tabular}}{{{edge}{kinds}{edge}}}", r"\toprule"]
    lines += _group_headers(columns, edge)
    lines += [_line([Cell(column.name) for column in columns]), r"\midrule"]
    for row, cells in enumerate(zip(*(column.cells for column in columns), strict=True)):
        if row in layout.headings:
            if row > 0:
                lines.append(r"\addlinespace")
            lines.append(across(layout.headings[row], r"\itshape"))
        if row in layout.names:
            lines.append(across(layout.names[row]))
        lines.append(_line(list(cells)))
    lines.append(r"\bottomrule")
    if note:
        lines += [r"\addlinespace[0.3em]", across(note, r"\footnotesize")]
    return "\n".join([*lines, r"\end{tabular}"])


def _group_headers(columns: list[Column], edge: str) -> list[str]:
    if not any(column.group for column in columns):
        return []
    headers, rules = [], []
    first = 1
    for group, members in _groups(columns):
        last = first + len(members) - 1
        text = latex_text.escape(group)
        if group and len(members) > 1:
            kind = f"{edge if first == 1 else ''}c{edge if last == len(columns) else ''}"
            headers.append(rf"\multicolumn{{{len(members)}}}{{{kind}}}{{{text}}}")
            rules.append(rf"\cmidrule(lr){{{first}-{last}}}")
        else:
            headers += [text] * len(members)
        first = last + 1
    return [" & ".join(headers) + r" \\", *rules]


def _groups(columns: list[Column]) -> list[tuple[str, list[Column]]]:
    runs = itertools.groupby(columns, lambda column: column.group)
    return [(group, list(members)) for group, members in runs]


def _line(cells: list[Cell]) -> str:
    texts = []
    for cell in cells:
        text = latex_text.number(cell.text) if cell.is_number else latex_text.escape(cell.text)
        texts.append(rf"\textbf{{{text}}}" if cell.bold else text)
    return " & ".join(texts) + r" \\"


def _column_width(column: Column) -> float:
    widths = [_text_width(column.name)]
    for cell in column.cells:
        power_of_ten = 1.5 if cell.is_number and "e" in cell.text else 0
        widths.append(_text_width(cell.text) * (1.15 if cell.bold else 1) + power_of_ten)
    return max(widths)


def _text_width(text: str) -> float:
    return sum(_WIDTHS.get(letter, 0.8) for letter in text)
