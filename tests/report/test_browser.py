"""The replay and the explorer, in JupyterLab in Chromium."""

import json
import os
import shutil
import subprocess
import sys
import time

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

import fringelab as fl
from fringelab.report.tables import cell_text

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
SEARCH = """
import fringelab as fl
grid = fl.generate.caves(160, 120, seed=1, moves="octiles")
pair = max(fl.sample_pairs(grid), key=lambda pair: fl.fringe(grid, *pair).counters.visited)
result = fl.fringe(grid, *pair, trace=True)
"""


@pytest.fixture
def lab(tmp_path):
    """The address of a notebook, in a JupyterLab of its own on loopback."""
    cells = [SEARCH + "fl.replay(result)", "fl.explore()"]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "try.ipynb")
    folders = {f"JUPYTER_{n}_DIR": str(tmp_path / n) for n in ("RUNTIME", "CONFIG", "DATA")}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += ["--expose-app-in-browser", "--LabApp.news_url=None"]
    command += ["--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | folders) as server:
        try:
            while not [*tmp_path.glob("RUNTIME/jpserver-*.html")]:  # written after the .json
                assert server.poll() is None
                time.sleep(0.1)
            info = json.loads(next(tmp_path.glob("RUNTIME/jpserver-*.json")).read_text())
            yield f"{info['url']}lab/tree/try.ipynb?token={info['token']}"
        finally:
            server.terminate()


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")
def test_replay_and_explorer(lab, tmp_path):
    names = {}
    exec(SEARCH, names)
    counters = names["result"].counters
    assert counters.visited > 10_000
    explorer = fl.explore()
    expect.set_options(timeout=90_000)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(viewport={"width": 1400, "height": 1500})
        page.goto(lab)
        page.get_by_text("| Idle").wait_for(timeout=90_000)
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")

        replay = page.frame_locator("iframe.fringelab")
        expect(replay.locator("#visited")).to_have_text("0")
        replay.get_by_role("button", name="Play").click()
        expect(replay.locator("#visited")).not_to_have_text("0")
        replay.get_by_role("button", name="Pause").click()
        replay.locator("#slider").press("End")
        for name in ("visited", "expanded", "generated"):
            expect(replay.locator(f"#{name}")).to_have_text(f"{getattr(counters, name):,}")
        replay.locator("#by").select_option("iteration")
        replay.locator("#slider").press("ArrowLeft")
        expect(replay.locator("#iteration")).to_have_text(str(counters.iterations - 1))
        before_last = counters.visited - counters.visited_last
        expect(replay.locator("#visited")).to_have_text(f"{before_last:,}")
        expect(replay.locator("#state1")).to_have_text("0")  # all that is left is for later

        visited = page.locator(".widget-html tr", has_text="visited").first.locator("td").last
        expect(visited).to_have_text(cell_text(explorer.result.counters.visited))
        picture = page.locator("img.widget-image").get_attribute("src")
        page.get_by_label("algorithm").select_option("Dijkstra")
        explorer.controls["algorithm"].value = "dijkstra"
        expect(visited).to_have_text(cell_text(explorer.result.counters.visited))
        expect(page.locator("img.widget-image")).not_to_have_attribute("src", picture)
        page.screenshot(path=tmp_path / "lab.png")
        browser.close()
