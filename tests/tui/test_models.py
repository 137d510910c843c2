"""`vsum models`, with a plugin's own model on a local server."""

import bz2
import hashlib
import shlex
import sys

import pytest

from tests.serving import server as server

CHECK = """def vsum_check(options, monitor):
    folder = MODELS[0].find(options["weights"], monitor, download=options["download"])
    raise vsum.UsageError(f"read {MODELS[0].read(folder, 'm.dat')}")"""


@pytest.fixture
def run(vsum_command, plugin, server):
    def run(*arguments, fields=""):
        top = f"""OPTIONS = {{"weights": "", "download": False}}
def shout(source, target):
    target.mkdir()
    (target / "loud").write_text(" ".join(path.name for path in source.glob("m.*")).upper())
MODELS = [vsum.Pretrained(
    "toy", "playing", "CC0", 3, vsum.WebFolder("http://127.0.0.1:{server.server_port}", ".bz2"),
    {{"m.dat": "{hashlib.sha256(b"model").hexdigest()}"}}, "own.weights", {fields}
)]"""
        return vsum_command(*arguments, "--plugin", plugin("own.py", CHECK, top=top))

    return run


def stored(home):
    return [path for path in (home / "data").rglob("*") if path.is_file()]


def test_a_model_is_refused_got_used_and_removed(run, server, own_folders):
    def state():
        return next(line for line in run("models").out.splitlines() if line.startswith("toy"))

    assert " ".join(state().split()) == "toy playing 3 MB CC0 no: vsum models get toy"
    refusal = run("list", "never opened.mp4")
    assert refusal.status == 1 and refusal.err.count("\n") == 1
    assert "run: vsum models get toy" in refusal.err and not server.requests
    assert run("models", "get", "toy").status == run("models", "get", "toy").status == 0
    assert "yes" in state() and "read b'model'" in run("list", "never opened.mp4").err
    assert server.requests == 1
    stored(own_folders)[0].write_text("worn")
    assert "vsum models remove toy && vsum models get toy" in run("list", "never opened.mp4").err
    assert run("models", "remove", "toy").out == "toy: removed\n" and not stored(own_folders)
    assert run("models", "remove", "toy").out == "toy: was not here\n"


@pytest.mark.parametrize("served", [None, b"<html>", bz2.compress(b"other"), b"BZh91AY&SY"])
def test_a_bad_download_is_not_kept(run, server, own_folders, served):
    server.file.write_bytes(served) if served else server.file.unlink()
    result = run("models", "get", "toy", "-q")
    assert result.status == 1 and result.err.count("\n") == 1
    assert "could not download m.dat" in result.err and "--set own.weights=FOLDER" in result.err
    assert not stored(own_folders)


def test_a_folder_serves_and_is_never_removed(run, server):
    folder = "--set", "own.weights=served"
    assert "read b'model'" in run("list", "x.mp4", *folder).err
    assert "yes: served" in run("models", *folder).out
    run("models", "remove", "toy", *folder)
    assert server.file.exists() and not server.requests
    empty = "list", "x.mp4", "--set", "own.weights=empty"
    assert "empty: has no m.dat" in run(*empty).err
    assert "read b'model'" in run(*empty, "--set", "own.download=true").err


def test_only_the_conversion_is_kept(run, own_folders):
    fields = "convert=shout, converted=('loud',)"
    assert run("models", "get", "toy", fields=fields).status == 0
    assert [path.read_text() for path in stored(own_folders)] == ["M.DAT.BZ2"]
    run("models", "remove", "toy", fields=fields)
    assert not stored(own_folders)


def test_an_environment_without_pip_is_told_to_use_uv(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "pip", None)
    fields = "modules=('no_such_runtime',), requirement='toy[run]'"
    words = shlex.split(run("models", "get", "toy", fields=fields).err.split("run: ")[1])
    assert words[:6] == ["uv", "pip", "install", "-p", sys.executable, "toy[run]"]


def test_missing_packages_and_wrong_names_are_refused(run, server):
    fields = "modules=('no_such_runtime',), requirement='toy[run]'"
    assert 'first pip install "toy[run]"' in run("models", fields=fields).out
    result = run("models", "get", "toy", fields=fields)
    assert result.status == 1 and 'pip install "toy[run]"' in result.err
    for names in ((), ("toy", "tyo")):
        result = run("models", "get", *names)
        assert result.status == 2 and "choose from faces, search" in result.err
    assert not server.requests
