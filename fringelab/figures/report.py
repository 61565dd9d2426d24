"""The reproduction's summary, figures and self-contained report."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from fringelab.datasets.files import PathLike
from fringelab.experiments import cig05, claims
from fringelab.experiments.cig05 import Reproduction
from fringelab.figures import plot
from fringelab.figures.tables import cell_text, format_table, save_table
from fringelab.style import TEMPLATES, data_uri, figure_of, picture, save_figure


def write_report(study: Reproduction, folder: PathLike) -> Path:
    """Write summary.csv, figures/ and report.html, and return the report's path."""
    folder = Path(folder).expanduser()
    save_table(study.summary(), folder / "summary.csv")
    figures = []
    for name, caption, axes in _figures(study.runs):
        save_figure(axes, folder / "figures" / name)
        figures.append((caption, [*map(data_uri, _panels(axes))]))
    verdicts, timings, reference = study.verdicts(), study.timings(), study.reference()
    tables = {"means": study.summary(), "timings": timings}
    page = TEMPLATES.get_template("report.html").render(
        study=study,
        protocol=cig05,
        verdicts=verdicts,
        answers=claims.answers(verdicts),
        headline=timings.set_index(["baseline", "moves"]),
        tables={name: _html(table) for name, table in tables.items()},
        reference=None if reference is None else _reference(reference),
        figures=figures,
        provenance=study.runs.attrs["provenance"],
        pairs=study.runs["problem"].max() + 1,
        text=cell_text,
    )
    path = folder / "report.html"
    path.write_text(page, encoding="utf-8")
    return path


def _html(table: pd.DataFrame) -> str:
    """Without the columns that the text around it makes needless, so that it fits a phone."""
    table = table.drop(columns="maps")
    if "found" in table and table["found"].equals(table["runs"]):
        table = table[["moves", "algorithm", "visited", "expanded", "cost", "seconds"]]
    elif "left_out" in table and not table["left_out"].any():
        table = table[["moves", "baseline", "ratio", "low", "high", "resampled", "median"]]
    return format_table(table, "html")


def _reference(table: pd.DataFrame) -> dict[str, Any]:
    """The table, and where its values come from: once, unless the rows differ in that."""
    sources = table["provenance"].unique()
    if len(sources) == 1:
        table = table.drop(columns="provenance")
    table = table.replace({"measure": {"milliseconds": "time (ms)"}})
    table = table.assign(reference=table["reference"].astype(str))
    names = {"measure": "Mean", "measured": "Here", "reference": "Paper"}
    names["difference, %"] = "Diff. (%)"
    return {"table": _html(table.rename(columns=names)), "sources": sources}


def _panels(axes: Any) -> list[Any]:
    """A picture of each panel, so that a narrow screen can stack them and keep them legible."""
    figure: Any = figure_of(axes)
    whole = picture(figure, 200)
    if len(figure.axes) != 2:
        return [whole]
    cut = round(whole.width * figure.axes[1].get_tightbbox().x0 / figure.bbox.width) - 4
    return [whole.crop((0, 0, cut, whole.height)), whole.crop((cut, 0, *whole.size))]


def _figures(runs: pd.DataFrame) -> Iterator[tuple[str, str, Any]]:
    others = ["fringe", "array_fringe", "bucket_astar"]
    ax = plot.ratio(runs, others, by="moves", ax=plot.panels(columns=1, height=2.2))
    yield "time_ratio", "Time relative to heap A*. Left of the line is faster.", ax
    three = runs[runs["algorithm"].isin(["astar", "fringe", "me_ida_star"])]
    for name, measure, caption in (
        ("expansions", "expanded", "Expansions on each problem."),
        ("visits", "visited", "Visits on each problem."),
        ("times", "seconds", "Time on each problem. Below the diagonal, Fringe is faster."),
        ("time_distribution", "seconds", "The share of problems solved within a given time."),
    ):
        axes = plot.panels(2)
        for ax, moves in zip(axes, cig05.MOVES, strict=True):
            if name == "time_distribution":
                plot.distribution(three[three["moves"] == moves], measure, ax=ax)
            else:
                plot.scatter(runs[runs["moves"] == moves], measure=measure, ax=ax)
        yield name, caption, axes
