"""What the first release stored, and its example plugins. Never regenerate these files."""

import json
import shutil
import sys
from pathlib import Path

import pytest

import vsum
from tests.installing import install
from vsum import testing
from vsum.engine import Engine
from vsum.model.settings import Request, Settings
from vsum.review import open_review
from vsum_plugins.personal.profile.store import Profile
from vsum_tui.config import load_config

PICKS = [(12, 17), (0.3, 2), (18, 23), (30, 36)]


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    folder = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "stored")
    monkeypatch.setenv("XDG_DATA_HOME", str(folder / "data"))
    return folder


def spans(segments):
    return [(segment.start, segment.end) for segment in segments]


def test_the_cut_list(stored):
    summary = vsum.summarize(stored / "picks.json")
    assert spans(summary.picks) == PICKS
    again = json.loads(vsum.cut_list_text(summary))
    assert again["segments"] == json.loads((stored / "picks.json").read_text())["segments"]


@pytest.mark.parametrize("as_before", [True, False], ids=["same options", "no options"])
def test_the_review(stored, as_before):
    with Engine(Settings(wishes={"profile": "ann"} if as_before else {})) as engine:
        review = open_review(engine, [stored / "take.mp4"], Request("12" if as_before else None))
        assert spans(review.summary().picks) == PICKS
    assert spans(row for row in review.rows if row.pinned) == [(0, 0.3), (0.3, 2), (30, 36)]
    assert [(one.time, one.sign) for one in review.state.opinions] == [(14.5, 1), (27.5, -1)]
    assert review.state.budget == 12


def test_the_profile(stored):
    verdicts = sorted(example.verdict for example in Profile("ann").load().values())
    assert verdicts == ["kept", "kept", "liked", "unliked"]
    assert any(one.favour for one in vsum.summarize(stored / "take.mp4", profile="ann").segments)


def test_the_model(stored):
    shipped, own = (
        [one.score for one in vsum.summarize(stored / "take.mp4", model=model).segments]
        for model in (None, stored / "model.json")
    )
    assert shipped != own


def test_the_config_file(stored, vsum_command, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(stored / "config"))
    assert len(load_config()) == 14
    assert vsum_command(stored / "take.mp4", "-o", "a.json", "-o", "a.mp4").status == 0
    assert json.loads(Path("a.json").read_text())["length"] == 12
    assert vsum.summarize("a.mp4").sources[0].height == 48


def test_the_example_plugins(stored, tmp_path, monkeypatch):
    def forget():  # today's example package has the same name
        for name in [name for name in sys.modules if name.startswith("vsum_example")]:
            del sys.modules[name]

    forget()
    monkeypatch.syspath_prepend(install(stored / "example", tmp_path / "site"))
    try:
        for name in ("glare", "vivid", "even", "greedy", "srt"):
            assert testing.check(name, stored / "take.mp4").picks
    finally:
        forget()
