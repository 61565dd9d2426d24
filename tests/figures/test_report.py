"""The HTML report, in a browser."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

import fringelab as fl
from fringelab.experiments import cig05
from fringelab.figures.report import write_report

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")
def test_the_answers_are_on_the_first_screen_of_a_phone(tmp_path, monkeypatch):
    monkeypatch.setattr(cig05, "LARGE_SIDE", 60)
    maps = fl.map_set("generated")
    maps = maps._replace(grids=maps.grids[:6], kind="paper", name="six <i>maps</i>")
    study = fl.reproduce(maps, 3, progress=False)
    for runs in (study.runs, study.large):
        runs["seconds"] = runs.algorithm.map({"fringe": 1e-5}).fillna(2e-5)
    path = write_report(study, tmp_path)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(viewport={"width": 390, "height": 700})
        page.goto(path.as_uri())
        answers = page.locator(".answers li")
        assert answers.count() == 6
        last = answers.last.bounding_box()
        assert last["y"] + last["height"] < 700
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        marks = page.locator(".mark").all_inner_texts()
        assert (marks[0], marks[1], marks[5]) == ("✓", "✓", "✗")
        text = page.inner_text("body")
        assert "six <i>maps</i>, Fringe takes 50% of heap A*'s total time" in text
        assert text.count("model-recalled") == 2  # the protocol, and the table
        browser.close()
