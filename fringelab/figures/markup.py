"""A table as Markdown or HTML."""

import html
import re

from fringelab.figures.cells import Cell, PrintedTable


def to_markdown(table: PrintedTable) -> str:
    def text_of(cell: Cell) -> str:
        return f"**{_markdown_text(cell.text)}**" if cell.bold else _markdown_text(cell.text)

    rows = [[_markdown_text(f"{column.group} {column.name}".strip()) for column in table.columns]]
    rows.append(["---:" if column.right_aligned else "---" for column in table.columns])
    rows += [[text_of(cell) for cell in row] for row in table.rows()]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    if table.note:
        lines += ["", _markdown_text(table.note)]
    return "\n".join(lines) + "\n"


def to_html(table: PrintedTable) -> str:
    """Each cell carries its own alignment, so the table needs no style sheet, and upsets none."""
    sides = ["right" if column.right_aligned else "left" for column in table.columns]

    def row_of(tag: str, cells: list[Cell]) -> str:
        parts = []
        for cell, side in zip(cells, sides, strict=True):
            text = f"<b>{html.escape(cell.text)}</b>" if cell.bold else html.escape(cell.text)
            parts.append(f'<{tag} style="text-align: {side}">{text}</{tag}>')
        return f"<tr>{''.join(parts)}</tr>"

    lines = ['<table style="border-collapse: collapse">']
    if table.note:
        style = "caption-side: bottom; text-align: left"
        lines.append(f'<caption style="{style}">{html.escape(table.note)}</caption>')
    lines.append("<thead>")
    if any(column.group for column in table.columns):
        headers = [
            f'<th colspan="{len(span)}" style="text-align: center">{html.escape(name)}</th>'
            for name, span in table.groups()
        ]
        lines.append(f"<tr>{''.join(headers)}</tr>")
    lines.append(row_of("th", [Cell(column.name) for column in table.columns]))
    lines += ["</thead>", "<tbody>"]
    lines += [row_of("td", row) for row in table.rows()]
    lines += ["</tbody>", "</table>"]
    return "\n".join(lines) + "\n"


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", re.sub(r"[\r\n]+", " ", text))
