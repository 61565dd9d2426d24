"""What `fringelab reproduce` writes and prints: summaries, figures, a page and a short text."""

import base64
import functools
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fringelab.datasets.files import PathLike
from fringelab.experiments import cig05, claims
from fringelab.experiments.cig05 import Reproduction
from fringelab.experiments.claims import BASELINES, CROSSABLE, IMPASSABLE
from fringelab.experiments.initial_error import BIN_EDGES, with_initial_error
from fringelab.figures import plot
from fringelab.figures.tables import format_table, save_table
from fringelab.progress import Task
from fringelab.style import TEMPLATES, figure_of, save_figure

SOURCES = (
    "The claims come from the paper's abstract and from summaries of it. The protocol, with its "
    "two obstacle models, is model-recalled, not checked against the paper."
)
TEXT_WIDTH = 80
PAGE_WORK = 3  # for the progress bar: the page's tables take as long as this many figures


class ReportFigure(NamedTuple):
    name: str  # of its files
    caption: str
    draw: Callable[[], Figure]


class Picture(NamedTuple):
    name: str
    caption: str
    png: str  # in base 64


class Report:
    """The results of a study, as files and as a short text."""

    def __init__(self, study: Reproduction) -> None:
        self.study = study
        self.pairs = study.runs["problem"].nunique()
        self.provenance = study.runs.attrs["provenance"]

    @functools.cached_property
    def verdicts(self) -> pd.DataFrame:
        return self.study.verdicts()

    @functools.cached_property
    def timings(self) -> dict[str, pd.DataFrame]:
        return {obstacles: self.study.timings(obstacles) for obstacles in self.study.models}

    def text(self) -> str:
        """The result and the answer to each claim, on one screen of a terminal."""
        introduction = (
            f"On {self.study.maps.name} (pairs on each: {self.pairs}; seed: "
            f"{self.provenance['seed']}), Fringe takes this share of A*'s total time, and in "
            "brackets on the median problem:"
        )
        lines = [textwrap.fill(introduction, TEXT_WIDTH)]
        lines += [_shares_of_time(self.timings).to_string(index=False, col_space=14), ""]
        for row in claims.answers(self.verdicts).itertuples():
            answer = f"{row.id}  {row.claim}. {row.answer}."
            lines.append(textwrap.fill(answer, TEXT_WIDTH, subsequent_indent="    "))
        notes = f"{SOURCES} {self.study.when_and_where()}"
        lines += ["", textwrap.fill(notes, TEXT_WIDTH)]
        return "\n".join(lines)

    def write(self, folder: PathLike) -> Path:
        """Write the two summaries, figures/ and report.html, and return the page's path."""
        folder = Path(folder).expanduser()
        figures = _error_figures(self.study) + _other_figures(self.study)
        with Task("Writing the report", total=len(figures) + PAGE_WORK) as task:
            means = {obstacles: self.study.summary(obstacles) for obstacles in self.study.models}
            save_table(means[IMPASSABLE], folder / "summary.csv")
            save_table(means[CROSSABLE], folder / "crossable_summary.csv")
            pictures = []
            for figure in figures:
                pictures.append(_save(figure, folder / "figures"))
                task.advance()
            page = self._page(means, pictures)
        path = folder / "report.html"
        path.write_text(page, encoding="utf-8")
        return path

    def _page(self, means: dict[str, pd.DataFrame], pictures: list[Picture]) -> str:
        against_heap = self.timings[IMPASSABLE].query("baseline == 'astar'")
        reference = self.study.reference()
        return TEMPLATES.get_template("report.html").render(
            maps=self.study.maps,
            protocol=cig05,
            pairs=self.pairs,
            provenance=self.provenance,
            sources=SOURCES,
            timed=self.study.when_and_where(),
            headline=against_heap.set_index("moves")["ratio"],
            shares=format_table(_shares_of_time(self.timings), "html"),
            answers=claims.answers(self.verdicts),
            verdicts=self.verdicts.fillna({"obstacles": ""}),
            lead=self.study.lead(),
            pictures=pictures,
            means={model: _means_html(table) for model, table in means.items()},
            timings={model: _timings_html(table) for model, table in self.timings.items()},
            reference=None if reference is None else _reference(reference),
        )


def _shares_of_time(timings: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Fringe's share of each A*'s total time, with that on the median problem in brackets."""
    rows = []
    for obstacles, table in timings.items():
        for moves, some in table.groupby("moves", sort=False):
            row = {"Obstacles": obstacles, "Moves": moves}
            for baseline, name in BASELINES.items():
                time = some.set_index("baseline").loc[baseline]
                row[f"Of {name}'s"] = f"{time['ratio']:.0%} ({time['median']:.0%})"
            rows.append(row)
    return pd.DataFrame(rows)


def _means_html(means: pd.DataFrame) -> str:
    """Without the columns that say nothing, so that it fits a phone."""
    if means["found"].equals(means["runs"]):
        means = means[["moves", "algorithm", "visited", "expanded", "cost", "seconds"]]
    return format_table(means.drop(columns="maps", errors="ignore"), "html")


def _timings_html(timings: pd.DataFrame) -> str:
    if not timings["left_out"].any():
        timings = timings[["moves", "baseline", "ratio", "low", "high", "resampled", "median"]]
    return format_table(timings.drop(columns="maps", errors="ignore"), "html")


class Reference(NamedTuple):
    """The reference values, ready for the page."""

    counts: str  # a table, as HTML
    times: pd.DataFrame  # milliseconds, with a row for each kind of move
    provenance: str | None  # unless the rows differ in it, and so each states its own


def _reference(reference: pd.DataFrame) -> Reference:
    is_time = reference["measure"] == "milliseconds"
    times = reference[is_time].pivot(index="moves", columns="algorithm", values="reference")
    counts = reference[~is_time]
    table = counts[["moves", "algorithm"]].copy()
    table["Mean"] = counts["measure"]
    table["Here"] = counts["measured"].map("{:,.1f}".format)
    table["Reference"] = counts["reference"].map("{:,.1f}".format)
    table["Diff. (%)"] = counts["difference, %"].map("{:+.1f}".format)
    if reference["provenance"].nunique() == 1:
        return Reference(format_table(table, "html"), times, reference["provenance"].iloc[0])
    table["Provenance"] = counts["provenance"]
    return Reference(format_table(table, "html"), times, None)


def _save(figure: ReportFigure, folder: Path) -> Picture:
    """Draw a figure, write its files, and return its picture for the page."""
    drawn = figure.draw()
    save_figure(drawn, folder / figure.name)
    plt.close(drawn)
    png = (folder / f"{figure.name}.png").read_bytes()
    return Picture(figure.name, figure.caption, base64.b64encode(png).decode())


def _error_figures(study: Reproduction) -> list[ReportFigure]:
    figures = []
    for obstacles, runs in study.models.items():
        for moves, some in runs.groupby("moves", sort=False):
            caption = f"{obstacles.capitalize()} obstacles, {moves}."
            draw = functools.partial(_against_initial_error, some)
            figures.append(ReportFigure(f"initial_error_{obstacles}_{moves}", caption, draw))
    return figures


def _other_figures(study: Reproduction) -> list[ReportFigure]:
    runs = study.runs
    three = runs[runs["algorithm"].isin(["astar", "fringe", "me_ida_star"])]
    return [
        ReportFigure(
            "time_ratio",
            "Time relative to heap A*, with impassable obstacles. Left of the line is faster.",
            lambda: _time_ratio(runs, ["fringe", "array_fringe", "bucket_astar"]),
        ),
        ReportFigure(
            "time_ratio_crossable",
            "Time relative to heap A*, with crossable obstacles.",
            lambda: _time_ratio(study.crossable, ["fringe", "bucket_astar"]),
        ),
        ReportFigure(
            "expansions",
            "Expansions on each problem.",
            lambda: _for_each_kind_of_move(plot.scatter, runs, "expanded"),
        ),
        ReportFigure(
            "visits",
            "Visits on each problem.",
            lambda: _for_each_kind_of_move(plot.scatter, runs, "visited"),
        ),
        ReportFigure(
            "times",
            "Time on each problem. Below the diagonal, Fringe is faster.",
            lambda: _for_each_kind_of_move(plot.scatter, runs, "seconds"),
        ),
        ReportFigure(
            "time_distribution",
            "The share of problems solved within a given time.",
            lambda: _for_each_kind_of_move(plot.distribution, three, "seconds"),
        ),
    ]


# Each figure is one column wide, with its panels one above another, so that a phone can show it.


def _against_initial_error(runs: pd.DataFrame) -> Figure:
    runs = with_initial_error(runs[runs["algorithm"].isin(["fringe", *BASELINES])])
    two = runs[runs["algorithm"] != "bucket_astar"]  # whose counts are nearly heap A*'s
    visits, expansions, time = plot.panels(1, 3, height=1.7, sharex=True)
    plot.scaling(two, "initial_error", "visited", bins=BIN_EDGES, ax=visits)
    plot.scaling(two, "initial_error", "expanded", bins=BIN_EDGES, ax=expansions)
    plot.scaling(runs, "initial_error", "seconds", baseline="astar", bins=BIN_EDGES, ax=time)
    for upper, lower in ((visits, expansions), (expansions, time)):
        upper.set_xlabel("")
        lower.set_title("")
    return figure_of(time)


def _time_ratio(runs: pd.DataFrame, contenders: list[str]) -> Figure:
    return figure_of(plot.ratio(runs, contenders, by="moves", ax=plot.panels(height=2.2)))


def _for_each_kind_of_move(draw: Callable[..., Axes], runs: pd.DataFrame, measure: str) -> Figure:
    panels = plot.panels(1, len(cig05.MOVES))
    for ax, moves in zip(panels, cig05.MOVES, strict=True):
        draw(runs[runs["moves"] == moves], measure=measure, ax=ax)
    return figure_of(panels)
