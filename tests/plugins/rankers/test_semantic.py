import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from tests.plugins.rankers.dinov2_reference import RECORD, drawn_pictures
from tests.videos import make_video
from vsum import Monitor, VsumError
from vsum.analysis.footage import AnalysedFootage
from vsum.engine import Engine
from vsum.model.settings import Settings
from vsum.scoring.ranking import rank
from vsum_plugins.features.moments import moments
from vsum_plugins.rankers.semantic import embedder, published

REVISION = published.DINOV2.origin.revision


@pytest.fixture(scope="session")
def extra():
    for name in ("onnxruntime", "safetensors", "huggingface_hub.constants"):
        pytest.importorskip(name)


@pytest.fixture(scope="session")
def weights(extra):
    """The folder of the real weights, which the hub's own cache keeps between test runs."""
    try:
        return str(published.DINOV2.get(Monitor()))
    except VsumError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return make_video(tmp_path_factory.mktemp("clip") / "clip.mp4", 12, rate=5, gop=5, audio=None)


def test_embeddings_match_the_reference_implementation(weights):
    expected = np.array(json.loads(RECORD.read_text()))
    expected /= np.linalg.norm(expected, axis=2, keepdims=True)
    found = embedder.embedder(weights, Monitor()).embed(drawn_pictures())[:, :2]
    assert (found * expected).sum(axis=2).min() > 0.99
    assert (found * np.roll(expected, 1, axis=0)).sum(axis=2).max() < 0.95


@pytest.mark.parametrize("shape", [(180, 320), (320, 16), (1, 1), (3, 4000), (2000, 1500)])
def test_a_picture_of_any_shape_costs_the_same(shape):
    height, width = embedder.model_input(np.zeros((*shape, 3), np.uint8)).shape[2:]
    assert height % 14 == width % 14 == 0
    assert 100 <= height * width / 14**2 <= 125


def analysed(engine, path):
    return AnalysedFootage(engine, engine.open([path]))


def test_pictures_and_segments_share_a_space_and_are_embedded_once(weights, clip, monkeypatch):
    settings = Settings(rankers=("semantic",), options={"semantic": {"weights": weights}})
    with Engine(settings) as engine:
        first = next(s for s in rank(analysed(engine, clip)) if not s.flags)
        vectors = engine.hooks.of("vsum_embed")[0](
            engine.monitor, pictures=np.stack(moments(first))
        )
        assert vectors.mean(axis=0) == pytest.approx(first.vectors["embedding"], abs=1e-6)
    monkeypatch.setattr(embedder, "embedder", None)
    with Engine(settings) as engine:
        again = analysed(engine, clip).offered[0]
        assert (again.vectors["embedding"] == first.vectors["embedding"]).all()


def test_a_trained_head_follows_its_labels(weights, own_demo, vsum_command):
    own_demo.with_suffix(".csv").write_text("start,end,score\n0,28,1\n28,65,5\n")
    semantic = "--ranker", "semantic", "--set", f"semantic.weights={weights}"
    assert vsum_command("train", own_demo, "-o", "head.json", *semantic).status == 0
    result = vsum_command("list", own_demo, "--json", "--model", "head.json", *semantic)
    offered = [s for s in json.loads(result.out)["segments"] if not s["flags"]]
    early, late = ([s["score"] for s in offered if (s["start"] >= 28) == side] for side in (0, 1))
    assert max(early) < min(late)
    assert all(segment["reason"] for segment in offered)


def test_all_the_shipped_rankers_blend(weights, clip):
    rankers = "default", "semantic=2", "paper", "baseline"
    with Engine(Settings(rankers, options={"semantic": {"weights": weights}})) as engine:
        offered = [segment for segment in rank(analysed(engine, clip)) if not segment.flags]
    assert np.mean([segment.score for segment in offered]) == pytest.approx(0.5)


def test_without_the_extra_it_says_what_to_install(vsum_command, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    result = vsum_command("list", "never opened.mp4", "--ranker", "semantic")
    assert result.status == 1 and 'pip install ".[semantic]"' in result.err


@pytest.mark.parametrize("content, cause", [(None, "has no"), (b"<html>", "is damaged")])
def test_a_bad_folder_of_weights_is_named(extra, clip, vsum_command, tmp_path, content, cause):
    if content:
        (tmp_path / published.FILE).write_bytes(content)
    result = vsum_command("list", clip, "--ranker", "semantic", "--set", "semantic.weights=.")
    assert result.status == 1 and result.err.count("\n") == 1
    assert cause in result.err and published.FILE in result.err and REVISION in result.err


class Hub(BaseHTTPRequestHandler):
    """Serves a file that is not the model."""

    def do_HEAD(self):
        self.send_response(200)
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", '"0123"')
        self.send_header("Content-Length", "1000")
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(bytes(1000))

    def log_message(self, *arguments):
        pass


def test_the_download_shows_progress_and_is_checked(extra, clip, tmp_path):
    def events(**variables):
        own = {k: v for k, v in os.environ.items() if not k.upper().endswith("_PROXY")}
        own |= {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path), **variables}
        command = [sys.executable, "-m", "vsum_tui", "list", clip, "--ranker", "semantic"]
        result = subprocess.run([*command, "--progress", "json"], env=own, capture_output=True)
        assert result.returncode == 1
        return [json.loads(line) for line in result.stderr.splitlines()]

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        offline, online = events(HF_HUB_OFFLINE="1"), events(HF_HUB_OFFLINE="0")
        server.shutdown()
    assert "--set semantic.weights=FOLDER" in offline[-1]["message"]
    assert any(one.get("stage") == "downloading" and one["done"] == 1 for one in online)
    assert "is damaged" in online[-1]["message"]
    assert not [
        path
        for path in tmp_path.rglob("*")
        if path.is_file() and path.name in ("0123", published.FILE)
    ]
