import shutil
from dataclasses import dataclass

import pytest

from vsum.media import draw_demo
from vsum_tui import cli


@pytest.fixture(autouse=True)
def own_folders(tmp_path_factory, monkeypatch):
    """Keep every test away from the user's cache, reviews and config, and from each other's."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("CACHE", "DATA", "CONFIG"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    return home


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo recording, shared by all tests: do not change it. See `vsum.media.demo.TAKES`."""
    path = tmp_path_factory.mktemp("footage") / "demo.mp4"
    draw_demo(path)
    return path


@pytest.fixture
def own_demo(demo, tmp_path):
    return shutil.copy(demo, tmp_path / "take.mp4")


@dataclass
class Result:
    status: int
    out: str
    err: str


@pytest.fixture
def vsum_command(capsys, tmp_path, monkeypatch):
    """Run a command line in this process, with `tmp_path` as the working folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = cli.run([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return run
