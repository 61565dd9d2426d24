"""Each notebook runs, at a small size, on a copy."""

import os
import re
import shutil
import subprocess
import sys

import nbformat
import pytest
from helpers import DATA, ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def execute(notebook, folder, *options, **environment):
    shutil.copytree(DATA, folder / "data")
    (folder / "notebooks").mkdir()
    copy = shutil.copy(notebook, folder / "notebooks")
    command = [sys.executable, ROOT / "notebooks/execute.py", copy, *options]
    environment = {k: v for k, v in os.environ.items() if k != "MPLBACKEND"} | environment
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook(path, tmp_path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert all(len(cell.source.splitlines()) < 30 for cell in cells)
    run = execute(path, tmp_path, "--maps", "generated", FRINGELAB_QUICK="1")
    assert run.returncode == 0, run.stderr
    assert "image/png" in (tmp_path / "notebooks" / path.name).read_text(encoding="utf-8")


def test_results_from_the_real_maps_are_not_replaced_unasked(tmp_path):
    offline = {"https_proxy": "http://127.0.0.1:9", "no_proxy": "", "FRINGELAB_DATA": str(tmp_path)}
    run = execute(NOTEBOOKS[1], tmp_path, **offline)
    assert run.returncode == 1 and "left as it was" in run.stderr
    assert (tmp_path / "notebooks" / NOTEBOOKS[1].name).read_bytes() == NOTEBOOKS[1].read_bytes()


@pytest.mark.parametrize("page", ["README.md", *sorted(p.name for p in ROOT.glob("docs/*.md"))])
def test_the_examples_in_the_docs_run(page, tmp_path, monkeypatch):
    path = ROOT / page if page == "README.md" else ROOT / "docs" / page
    text = path.read_text(encoding="utf-8")
    shutil.copytree(DATA, tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (path.parent / link).exists()
