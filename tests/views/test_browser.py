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

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
SEARCH = """
import fringelab as fl
grid = fl.generate.caves(160, 120, seed=1, moves="octiles")
pair = max(fl.sample_pairs(grid), key=lambda pair: fl.fringe(grid, *pair).counters.visited)
result = fl.fringe(grid, *pair, trace=True)
fl.replay(result).save("saved.html")
"""
EXPLORER = """
explorer = fl.explore(fl.Grid("/".join(["." * 20] * 10), moves="tiles"))
"""


@pytest.fixture
def lab(tmp_path):
    """The address of a notebook, in a JupyterLab of its own on loopback."""
    cells = [SEARCH + "fl.replay(result)", EXPLORER + "explorer", "result"]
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
def test_in_jupyterlab(lab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(SEARCH, names)
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(lab)
        page.get_by_text("| Idle").wait_for(timeout=90_000)
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(page.get_by_alt_text("A small picture")).to_be_attached()
        check_replay(page, names["result"].counters)
        check_explorer(page)
        check_without_a_kernel(page)
        browser.close()


def scroll_to(locator):
    locator.evaluate("element => element.scrollIntoView()")


def check_replay(page, counters):
    assert counters.visited > 10_000
    scroll_to(page.locator("iframe.fringelab"))
    replay = page.frame_locator("iframe.fringelab")
    expect(replay.locator("#visited")).to_have_text("0")
    for button, visited in (("Next", "1"), ("Next", "2"), ("Back", "1")):
        replay.get_by_role("button", name=button).click()
        expect(replay.locator("#visited")).to_have_text(visited)
    expect(replay.locator("#story")).to_contain_text("g 0 + h")
    replay.get_by_role("button", name="Play").click()
    expect(replay.locator("#visited")).not_to_have_text("1")
    replay.get_by_role("button", name="Pause").click()
    replay.locator("#slider").press("End")
    for name in ("visited", "expanded", "generated"):
        expect(replay.locator(f"#{name}")).to_have_text(f"{getattr(counters, name):,}")
    replay.locator("#by").select_option("iteration")
    replay.get_by_role("button", name="Back").click()
    expect(replay.locator("#iteration")).to_have_text(str(counters.iterations - 1))
    before_last = counters.visited - counters.visited_last
    expect(replay.locator("#visited")).to_have_text(f"{before_last:,}")
    expect(replay.get_by_text("now (0 nodes)")).to_be_visible()  # all that is left is for later


def check_explorer(page):
    explorer = page.locator(".fringelab-explorer")
    scroll_to(explorer)
    expect(explorer).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".fringelab-still")).to_be_hidden()

    def use(tool, *cells, side=0):
        button = explorer.get_by_role("button", name=tool)
        button.click()
        expect(page.get_by_text("| Idle")).to_be_visible()
        box = explorer.locator("canvas").nth(side).bounding_box()
        for index, (x, y) in enumerate(cells):
            across, down = (x + 0.5) / 20 * box["width"], (y + 0.5) / 10 * box["height"]
            page.mouse.move(box["x"] + across, box["y"] + down)
            if not index:
                page.mouse.down()
        page.mouse.up()

    use("Set source", (2, 1))
    use("Set target", (17, 1), side=1)
    expect(explorer.get_by_text("Cost 1,500")).to_have_count(2)
    use("Draw walls", (10, 0), (10, 6))
    expect(explorer.get_by_text("Cost 2,700")).to_have_count(2)
    use("Erase", (10, 3), side=1)
    expect(explorer.get_by_text("Cost 1,900")).to_have_count(2)
    colour = """(canvas, [x, y]) => [...canvas.getContext("2d").getImageData(
        canvas.width * (x + 0.5) / 20, canvas.height * (y + 0.5) / 10, 1, 1).data]"""
    assert explorer.locator("canvas").last.evaluate(colour, [10, 5]) == [64, 64, 64, 255]
    explorer.get_by_label("algorithm").first.select_option("Dijkstra")
    expect(explorer.get_by_label("heuristic").first).to_be_disabled()


def check_without_a_kernel(page):
    page.evaluate("jupyterapp.commands.execute('docmanager:save').then(() => 0)")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(page.get_by_text("a still picture of the explorer")).to_be_visible()
    page.reload()
    scroll_to(page.locator(".jp-Cell").nth(1))
    expect(page.get_by_text("model not found")).to_be_attached()
    expect(page.get_by_text("model not found")).to_be_hidden()
    expect(page.get_by_text("a still picture of the explorer")).to_be_visible()

    page.evaluate(
        "jupyterapp.commands.execute('docmanager:open', {path: 'saved.html'}).then(() => 0)"
    )
    saved = page.frame_locator(".jp-HTMLViewer iframe")
    expect(saved.get_by_text("Trust HTML")).to_be_visible()
    expect(saved.locator("#still img")).to_be_visible()
    expect(saved.locator("#player")).to_be_hidden()
