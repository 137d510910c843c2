"""A local server with one packed file of a model."""

import bz2
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        self.server.requests += 1


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (served := tmp_path / "served").mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=served)) as server:
        server.requests, server.file = 0, served / "m.dat.bz2"
        server.file.write_bytes(bz2.compress(b"model"))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
