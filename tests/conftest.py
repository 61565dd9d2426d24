import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

from fringelab.datasets import download

matplotlib.use("Agg")
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("FRINGELAB_EXAMPLES", 60)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_outside_host(monkeypatch):
    """A download that a test did not mean goes to a closed port on this machine."""
    monkeypatch.setattr(download, "URL", "http://127.0.0.1:9/")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public benchmark files, which are not part of the project."""
    folder = Path(os.environ.get("FRINGELAB_DATA", "/nowhere"))
    if not (folder / "bgmaps").is_dir() or not (folder / "movingai").is_dir():
        pytest.skip("FRINGELAB_DATA does not hold bgmaps/ and movingai/")
    return folder
