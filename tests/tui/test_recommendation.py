"""The offer of a better ranker, whose model is on a local server."""

import hashlib

import pytest

from tests.serving import server as server
from tests.tui.app.terminal import Terminal
from tests.videos import make_video
from vsum_tui.config import config_path, keep_choice, load_config


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return make_video(tmp_path_factory.mktemp("clip") / "clip.mp4", 2, rate=5, audio=None)


@pytest.fixture
def arguments(installed, server, clip, tmp_path, monkeypatch):
    text = f"""import vsum
OPTIONS, RECOMMENDED = {{"weights": ""}}, "is keen"
MODELS = [vsum.Pretrained(
    "keen", "ranking", "CC0", 3, vsum.WebFolder("http://127.0.0.1:{server.server_port}", ".bz2"),
    {{"m.dat": "{hashlib.sha256(b"model").hexdigest()}"}}, "keen.weights"
)]
@vsum.hookimpl
def vsum_rank(segments, monitor):
    monitor.notice("ranking keenly")
    return [1] * len(segments)
"""
    installed("keen", text)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    return [clip, "--disable", "semantic", "--no-cache", "-y", "-o", tmp_path / "out.json"]


@pytest.mark.parametrize("answer, ranker", [(b"\n", "keen"), (b"n\n", "default")])
def test_a_person_is_asked_once(arguments, server, vsum_command, answer, ranker):
    with Terminal(*arguments) as terminal:
        terminal.expect(b"Download its 3 MB")
        assert not server.requests
        terminal.type(answer)
        terminal.expect(b"wrote")
    assert load_config()["ranker"] == (ranker,) and bool(server.requests) == (ranker == "keen")
    later = vsum_command(*arguments).err
    assert "is keen" not in later and ("keenly" in later) == (ranker == "keen")


def test_a_failed_download_costs_no_summary_and_keeps_no_answer(arguments, server):
    server.file.unlink()
    with Terminal(*arguments) as terminal:
        terminal.expect(b"Y/n")
        terminal.type(b"y\n")
        terminal.expect(b"wrote")
    assert not config_path().exists()


@pytest.mark.parametrize("job", ["", "os.setpgrp()", "os.setsid()"])
def test_a_script_or_a_background_job_at_a_terminal_is_not_asked(arguments, server, job):
    in_child = f"import os; os.fork() and (os.wait(), os._exit(0)); {job}"
    with Terminal(*arguments, prelude=in_child) as terminal:
        terminal.expect(b"add --ranker keen")
    assert not server.requests and not config_path().exists()


def test_a_model_that_is_here_is_not_called_a_download(arguments, vsum_command):
    assert vsum_command("models", "get", "keen").status == 0
    assert vsum_command(*arguments).err.endswith("add --ranker keen\n")


def test_a_script_is_told_once_and_only_after_a_run_that_worked(arguments, server, vsum_command):
    assert vsum_command("missing.mp4", *arguments[1:]).err.count("\n") == 1
    assert not vsum_command(*arguments, "-q").err
    first, second = (vsum_command(*arguments).err for _ in range(2))
    assert first.count("is keen") == 1 and "is keen" not in second and not server.requests


@pytest.mark.parametrize("before", [b"", b"\xef\xbb\xbf# mine\r\n[options.lasso]\r\nseconds = 7"])
def test_keeping_the_answer_loses_nothing_of_a_linked_config_file(tmp_path, before):
    (real := tmp_path / "dotfile.toml").write_bytes(before)
    config_path().parent.mkdir(parents=True)
    config_path().symlink_to(real)
    expected = {**load_config(), "ranker": ("default",)}
    keep_choice("ranker", "default")
    assert load_config() == expected and config_path().is_symlink()
    assert real.read_bytes().endswith(before[3:])
