"""Tables, and what LaTeX makes of them."""

import os
import shutil
import subprocess
import unicodedata

import numpy as np
import pandas as pd
import pytest
from helpers import DATA

import fringelab as fl
from fringelab.figures import latex

RUNS = fl.load_runs(DATA / "sample_runs.csv")


def test_text_stays_text():
    table = pd.DataFrame({"a_b": ["5% $x <y|z", "=1+1", "[A*]"], "n": [1234.56, 0.012345, np.nan]})
    assert fl.format_table(table, "latex").splitlines() == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"a\_b & n \\",
        r"\midrule",
        r"5\% \$x \textless{}y\textbar{}z & 1,235 \\",
        r"=1+1 & 0.0123 \\",
        r"{[}A{*}{]} &  \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
    assert fl.format_table(table).splitlines()[2] == r"| 5% \$x \<y\|z | 1,235 |"
    assert fl.format_table(table, "csv").splitlines()[2] == "'=1+1,0.012345"
    assert fl.format_table(table.set_index("a_b")) == fl.format_table(table)
    page = fl.format_table(table.rename(columns={"n": "<y>"}), "html")
    assert "<y" not in page and page.count("&lt;y") == 2


def cells(table, **options):
    return [line[2:-2].split(" | ") for line in fl.format_table(table, **options).splitlines()]


def test_a_default_table_is_fit_for_a_paper():
    tiles = RUNS[RUNS.moves == "tiles"]
    means = fl.summarize(tiles)
    header, _, astar, *_ = cells(means)
    assert header == [
        "Algorithm", "Problems run", "Problems solved", "Problems stopped", "Nodes visited",
        "Nodes expanded", "Path cost", "Time (µs)",
    ]  # fmt: skip
    assert astar[0] == r"A\*"
    seconds = tiles.seconds[tiles.algorithm == "astar"].mean()
    assert float(astar[-1]) == pytest.approx(1e6 * seconds, rel=0.005)
    assert r"\multicolumn{2}{c}{Nodes}" in fl.format_table(means, "latex")
    assert cells(means, raw=True)[0] == [name.replace("_", r"\_") for name in means]
    assert fl.format_table(means, "csv").splitlines()[0] == ",".join(means)
    assert "Nodes generated" in cells(fl.summarize(tiles, measures="generated"))[0]
    assert "Path excess (%)" in cells(means.assign(suboptimality=0.1))[0]
    assert cells(means.assign(mine=7))[2][-1] == "7"


def test_a_table_of_ratios_says_what_its_intervals_speak_for():
    ratios = fl.ratio(RUNS, measure="visited", by="moves")
    row = ratios.iloc[0]
    assert cells(ratios)[2][1:4] == [
        f"{row.ratio:.2f}", rf"\[{row.low:.2f}, {row.high:.2f}\]", f"{row['median']:.2f}",
    ]  # fmt: skip
    assert "these maps only" in fl.format_table(ratios, "latex")
    assert "maps like these" in fl.format_table(ratios.assign(resampled=["spaces", "problems"]))


def test_where_files_go(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    assert fl.save_table(fl.summarize(RUNS), "~/a.md") == tmp_path / "a.md"
    assert fl.save_figure(fl.plot.panels(), "~/a.png") == [tmp_path / "a.png"]
    with pytest.raises(FileExistsError):
        fl.save_table(fl.summarize(RUNS), fl.save_runs(RUNS, tmp_path / "runs.csv"))


@pytest.mark.skipif(
    not shutil.which("pdflatex") and not os.environ.get("CI"), reason="needs pdflatex"
)
def test_exports_compile(tmp_path):
    names = {"fringe": "A*ε, √2 ≤ h²", "me_ida_star": r"[50% \x_1 & {é}]"}
    runs = RUNS.assign(algorithm=RUNS.algorithm.replace(names))
    symbols = [chr(code) for code in range(0x391, 0x3CA) if code != 0x3A2 and chr(code).isalpha()]
    symbols = [char for char in symbols if not 0x3AA <= ord(char) <= 0x3B0]  # with accents
    symbols += [unicodedata.lookup(name) for name in latex._SYMBOLS]
    odd = pd.DataFrame({"text": ["".join(symbols), "±×→°₁⁻¹…"], "n": [-4.37e-9, np.inf]})  # noqa: RUF001
    tables = [fl.summarize(runs, "moves"), fl.ratio(runs, names["fringe"], by="moves"), odd]
    for index, table in enumerate(tables):
        fl.save_table(table, tmp_path / f"{index}.tex")
    fl.save_figure(fl.plot.scaling(runs[runs.moves == "tiles"], "length"), tmp_path / "plot.pdf")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\textwidth=7in\oddsidemargin=0in\begin{document}"
        r"\input{0}\par\input{1}\par\input{2}\par\includegraphics{plot}\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert run.returncode == 0 and "Missing character" not in run.stdout, run.stdout[-2000:]
    assert r"$\varepsilon$, $\surd$2" in (tmp_path / "0.tex").read_text(encoding="utf-8")
