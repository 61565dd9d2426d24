import gc
import os
import socket
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from hypothesis import HealthCheck, settings

from fringelab.datasets import download

plt.switch_backend("Agg")
os.environ["FRINGELAB_PROGRESS"] = "0"
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("FRINGELAB_EXAMPLES", 60)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def closed_port():
    """The address of a port of our own that refuses every connection."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}/"


@pytest.fixture(autouse=True)
def no_outside_host(monkeypatch, closed_port):
    """A download that a test did not mean, even in a subprocess, goes to the closed port."""
    monkeypatch.setattr(download, "URL", closed_port)
    monkeypatch.setenv("https_proxy", closed_port)
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")


@pytest.fixture(autouse=True)
def tidy_up():
    yield
    plt.close("all")
    gc.collect()
    gc.freeze()  # the compiler leaves millions of objects, which the collector need not walk again


@pytest.fixture(scope="session")
def public_data():
    """The folder of public benchmark files, which are not part of the project."""
    folder = Path(os.environ.get("FRINGELAB_DATA", "/nowhere"))
    if not (folder / "bgmaps").is_dir() or not (folder / "movingai").is_dir():
        pytest.skip("FRINGELAB_DATA does not hold bgmaps/ and movingai/")
    return folder


@pytest.fixture
def write(tmp_path):
    """write(name, text or bytes) makes a file in tmp_path, and returns its path."""

    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write
