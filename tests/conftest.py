import shutil
import sys
from dataclasses import dataclass

import pytest

from tests.installing import source_text
from vsum.media import draw_demo
from vsum_tui import cli


@pytest.fixture(autouse=True)
def own_folders(tmp_path_factory, monkeypatch):
    """Keep every test away from the user's cache, reviews and config, and from each other's."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("CACHE", "DATA", "CONFIG"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    (mentioned := home / "data" / "vsum" / "mentioned").mkdir(parents=True)
    (mentioned / "semantic").mkdir()  # or each test's first run would mention that ranker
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


@pytest.fixture
def plugin(tmp_path):
    def write(name, *hooks, top=""):
        (tmp_path / name).write_text(source_text(*hooks, top=top))
        return str(tmp_path / name)

    return write


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Lay a one-module distribution out as an installer does."""
    names = []

    def add(name, text, version="1", folder=tmp_path / "site"):
        (info := folder / f"{name}.dist-info").mkdir(parents=True, exist_ok=True)
        (info / "METADATA").write_text(f"Name: vsum-{name}\nVersion: {version}\n")
        (info / "entry_points.txt").write_text(f"[vsum]\n{name} = strange_{name}\n")
        (folder / f"strange_{name}.py").write_text(text)
        names.append(f"strange_{name}")
        monkeypatch.syspath_prepend(folder)

    yield add
    for name in names:
        sys.modules.pop(name, None)
