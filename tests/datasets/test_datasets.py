"""The download, against a server on loopback, and the generators."""

import hashlib
import http.server
import threading

import networkx as nx
import numpy as np
import pytest

import fringelab as fl
from fringelab import generate
from fringelab.datasets import download

FILES = {f"{n}.map": f"height 1\nwidth {n}\nmap\n{'.' * n}\n".encode() for n in (2, 3, 4)}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FRINGELAB_DATA", str(tmp_path))
    digests = {name: hashlib.sha256(body).hexdigest() for name, body in FILES.items()}
    monkeypatch.setattr(download, "checksums", lambda: digests)
    return tmp_path / "bgmaps"


@pytest.fixture
def faults(monkeypatch):
    """Starts the server. Set faults[name] to spoil a file."""
    faults = {}

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            body, fault = FILES[self.path[1:]], faults.get(self.path[1:])
            self.send_response(404 if fault == "missing" else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write({"corrupt": body[::-1], "cut off": body[:9]}.get(fault, body))

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(download, "URL", f"http://127.0.0.1:{server.server_port}/")
        yield faults
        server.shutdown()


def test_first_use_downloads_and_the_second_does_not(folder, faults):
    assert fl.map_set().kind == "paper"
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == FILES
    faults.update(dict.fromkeys(FILES, "missing"))
    assert fl.fetch() == folder


@pytest.mark.parametrize("fault", ["corrupt", "cut off", "missing"])
@pytest.mark.parametrize("name", ["2.map", "3.map"])
def test_a_bad_download_is_an_error_and_the_next_carries_on(folder, faults, fault, name):
    faults[name] = fault
    with pytest.raises(download.DownloadError, match=name):
        fl.map_set()
    assert all(file.read_bytes() == FILES[file.name] for file in folder.iterdir())
    faults.clear()
    assert len(fl.map_set().grids) == 3


def test_only_an_empty_disk_falls_back_offline(folder, capsys):
    assert fl.map_set().kind == "generated"
    assert "Using the generated maps" in capsys.readouterr().err
    with pytest.raises(download.OfflineError):
        fl.map_set("paper")
    (folder / "2.map").write_bytes(FILES["2.map"])
    with pytest.raises(download.DownloadError, match="1 of 3"):
        fl.map_set()
    (folder / "2.map").write_bytes(b"changed")
    with pytest.raises(download.DownloadError, match="checksum"):
        fl.map_set()


def test_a_folder_is_the_papers_set_only_if_all_of_it_matches(folder, faults):
    assert fl.map_set(fl.fetch()).kind == "paper"
    (folder / "2.map").unlink()
    assert fl.map_set(folder).name == "2 maps in bgmaps (not the paper's set)"


@pytest.mark.parametrize("name", ["obstacles", "maze", "rooms", "caves", "terrain"])
@pytest.mark.parametrize("size", [(41, 23), (8, 60), (5, 5)])
def test_map_generators(name, size):
    first, again, other = (getattr(generate, name)(*size, seed=s, moves="tiles") for s in (1, 1, 2))
    assert (first.width, first.height) == size and first.digest == again.digest
    assert first.digest != other.digest or size == (5, 5)
    G = first.to_networkx().to_undirected()
    assert name == "obstacles" or nx.is_connected(G)
    assert name != "maze" or nx.is_tree(G)


def test_crossable_obstacles_cost_three_times_as_much():
    assert fl.fringe(generate.crossable(fl.Grid(".@.", "tiles")), (0, 0), (2, 0)).cost == 400


@pytest.mark.parametrize("family", generate.FAMILIES)
@pytest.mark.parametrize("weights", generate.WEIGHTS)
def test_graph_generators(family, weights):
    G, again = (generate.graph(family, 1000, 6, weights, seed=1) for _ in range(2))
    assert nx.utils.graphs_equal(G, again)
    assert 2 * len(G.edges) / len(G) == pytest.approx(6, rel=0.1)
    costs = np.array([cost for *_, cost in G.edges(data="weight")])
    assert (costs.dtype.kind == "f") == (weights == "real")
    assert costs.max() == pytest.approx(1 if weights == "unit" else 10, rel=0.01)


def test_sampled_pairs_are_distinct_and_reachable():
    directed = generate.graph("erdos_renyi", 200, 1.5, directed=True)
    grids = [generate.obstacles(15, 15, 0.5, moves=m) for m in ("tiles", "octiles", "movingai")]
    for space in (directed, directed.to_undirected(), fl.Grid("..WWW..../@@@@@@@@."), *grids):
        G = space.to_networkx() if isinstance(space, fl.Grid) else space
        everything = {(u, v) for u in G for v in nx.descendants(G, u)}
        pairs = fl.sample_pairs(space, 25, seed=3)
        assert len(set(pairs)) == 25 and set(pairs) <= everything
        assert pairs == fl.sample_pairs(space, 25, seed=3)
        if len(everything) < 3000:
            with pytest.raises(ValueError, match=f"only {len(everything)} "):
                fl.sample_pairs(space, len(everything) + 1)


def test_pairs_are_uniform_across_parts():
    grid = fl.Grid("..@...")  # 2 pairs on the left, and 6 on the right
    left = [fl.sample_pairs(grid, 1, seed)[0][0][0] < 2 for seed in range(2000)]
    assert np.mean(left) == pytest.approx(0.25, abs=0.03)
