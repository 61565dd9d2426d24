"""The download, against a server on loopback."""

import hashlib
import http.server
import os
import threading
import time

import pytest

import fringelab as fl
from fringelab.datasets import download

FILES = {f"{n}.map": f"height 1\nwidth {n}\nmap\n{'.' * n}\n".encode() for n in (2, 3, 4)}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("FRINGELAB_DATA", str(tmp_path))
    digests = {name: hashlib.sha256(body).hexdigest() for name, body in FILES.items()}
    monkeypatch.setattr(download, "checksums", lambda: digests)
    return tmp_path / "bgmaps"


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    return waits


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        name = self.path[1:]
        self.server.clients.append(self.client_address)
        body, fault = FILES[name], (self.server.faults.get(name) or [None]).pop(0)
        status, retry_after = fault if isinstance(fault, tuple) else (200, None)
        self.send_response(status)
        if retry_after:
            self.send_header("Retry-After", retry_after)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({"corrupt": body[::-1], "cut off": body[:9]}.get(fault, body))
        self.close_connection = fault == "cut off"

    def handle(self):
        if self.rfile.peek(1).startswith(b"\x16"):  # a TLS greeting gets a plain answer
            self.rfile.read1()
            self.wfile.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        else:
            super().handle()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """Set server.faults[name] to spoil the next answers for a file."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.faults, server.clients = {}, []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(download, "URL", f"http://127.0.0.1:{server.server_port}/")
        yield server
        server.shutdown()


def test_first_use_downloads_on_one_connection_and_the_second_does_not(folder, server):
    assert fl.map_set().kind == "paper"
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == FILES
    assert fl.fetch() == folder
    assert len(server.clients) == 3 and len(set(server.clients)) == 1


def test_others_may_read_the_maps(folder, server):
    before = os.umask(0o022)
    try:
        assert {file.stat().st_mode & 0o777 for file in fl.fetch().iterdir()} == {0o644}
    finally:
        os.umask(before)


def test_it_waits_as_long_as_the_server_asks(folder, server, waits, capsys):
    server.faults = {"2.map": [(429, "7"), (403, "30")], "4.map": [(503, None), (429, "9999")]}
    assert len(fl.map_set().grids) == 3
    assert waits == [7, 30, 120]
    assert "answered 429; waiting" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        (["corrupt"], "wrong checksum"),
        (["cut off"], "broke off"),
        ([(404, None)], "404 Not Found"),
        ([(429, "1")] * 6, "429 Too Many Requests"),
    ],
)
@pytest.mark.parametrize("name", ["2.map", "3.map"])
def test_a_bad_download_is_named_and_the_next_carries_on(
    folder, server, waits, faults, cause, name
):
    server.faults[name] = list(faults)
    with pytest.raises(download.DownloadError, match=f"{name}: .*{cause}.*zip by hand"):
        fl.map_set()
    assert all(file.read_bytes() == FILES[file.name] for file in folder.glob("*"))
    assert len(fl.map_set().grids) == 3


def test_a_tls_failure_is_not_taken_for_being_offline(folder, server, monkeypatch):
    monkeypatch.setattr(download, "URL", download.URL.replace("http:", "https:"))
    with pytest.raises(download.DownloadError, match=r"TLS.*REQUESTS_CA_BUNDLE"):
        fl.map_set()


@pytest.mark.parametrize("proxy", ["{}", "gopher{}", "http://"])
def test_a_proxy_is_named_as_the_cause(folder, server, monkeypatch, closed_port, proxy):
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("http_proxy", proxy.format(closed_port))
    with pytest.raises(download.DownloadError, match="check HTTPS_PROXY"):
        fl.fetch()


def test_only_an_empty_disk_falls_back_offline(folder, capsys):
    assert fl.map_set().kind == "generated"
    assert "Using the generated maps" in capsys.readouterr().err
    with pytest.raises(download.OfflineError, match="out of reach"):
        fl.map_set("paper")
    folder.mkdir()
    (folder / "2.map").write_bytes(FILES["2.map"])
    with pytest.raises(download.DownloadError, match="1 of 3"):
        fl.map_set()
    (folder / "2.map").write_bytes(b"changed")
    with pytest.raises(download.DownloadError, match="checksum"):
        fl.map_set()


def test_a_folder_is_the_papers_set_only_if_all_of_it_matches(folder, server):
    assert fl.map_set(fl.fetch()).kind == "paper"
    (folder / "2.map").unlink()
    assert fl.map_set(folder).name == "2 maps in bgmaps (not the paper's set)"
