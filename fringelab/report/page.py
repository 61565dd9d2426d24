"""The reproduction's summary, figures and self-contained report."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from fringelab.datasets.files import PathLike
from fringelab.experiments import cig05
from fringelab.experiments.cig05 import Reproduction
from fringelab.report import plot
from fringelab.report.style import TEMPLATES, data_uri, png, save_figure
from fringelab.report.tables import cell_text, save_table


def write_report(study: Reproduction, folder: PathLike) -> Path:
    """Write summary.csv, figures/ and report.html, and return the report's path."""
    folder = Path(folder)
    save_table(study.summary(), folder / "summary.csv")
    figures = []
    for name, caption, axes in _figures(study.runs):
        save_figure(axes, folder / "figures" / name)
        figures.append((caption, data_uri(png(axes, 170))))
    page = TEMPLATES.get_template("report.html").render(
        study=study,
        protocol=cig05,
        verdicts=study.verdicts(),
        figures=figures,
        provenance=study.runs.attrs["provenance"],
        pairs=study.runs["problem"].max() + 1,
        text=cell_text,
    )
    path = folder / "report.html"
    path.write_text(page, encoding="utf-8")
    return path


def _figures(runs: pd.DataFrame) -> Iterator[tuple[str, str, Any]]:
    others = ["fringe", "array_fringe", "bucket_astar"]
    ax = plot.ratio(runs, others, by="moves", ax=plot.panels(columns=2, height=2.1))
    yield "time_ratio", "Time relative to heap A*. Left of the line is faster.", ax
    for name, measure, caption in (
        ("expansions", "expanded", "Expansions on each problem."),
        ("visits", "visited", "Visits on each problem."),
        ("times", "seconds", "Time on each problem. Below the diagonal, Fringe is faster."),
    ):
        axes = plot.panels(2)
        for ax, moves in zip(axes, cig05.MOVES, strict=True):
            plot.scatter(runs[runs["moves"] == moves], measure=measure, ax=ax)
        yield name, caption, axes
    axes = plot.panels(2)
    for ax, moves in zip(axes, cig05.MOVES, strict=True):
        three = runs["algorithm"].isin(["astar", "fringe", "me_ida_star"])
        plot.distribution(runs[three & (runs["moves"] == moves)], "seconds", ax=ax)
    yield "time_distribution", "The share of problems solved within a given time.", axes
