"""What `import fringelab` loads: little in a script, and everything in a notebook."""

import subprocess
import sys

import pytest


def test_a_script_searches_without_pandas_and_matplotlib():
    program = (
        "import sys, fringelab as fl; fl.fringe(fl.Grid('..'), (0, 0), (1, 0));"
        "assert not {'pandas', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_first_tab_in_a_kernel_waits_for_no_import():
    manager = pytest.importorskip("jupyter_client.manager")
    with manager.run_kernel() as kernel:

        def succeeds(code):
            return kernel.execute_interactive(code, timeout=120)["content"]["status"] == "ok"

        assert succeeds("import sys, fringelab as fl; before = set(sys.modules)")
        for _ in range(4):  # each looks at only some of the names
            matches = kernel.complete("fl.", reply=True, timeout=120)["content"]["matches"]
            assert {"fringe", "read_map", "plot"} <= set(matches) and "sys" not in matches
        assert succeeds("assert not [name for name in {*sys.modules} - before if 'fringe' in name]")
