import json

import pytest

from tests.videos import make_video
from vsum_tui.config import config_path


@pytest.fixture
def listed(vsum_command, tmp_path):
    clip = make_video(tmp_path / "clip.mp4", 6, audio=None)

    def run(config, *arguments):
        config_path().parent.mkdir(parents=True, exist_ok=True)
        config_path().write_bytes(config if isinstance(config, bytes) else config.encode())
        return vsum_command("list", clip, "--json", *arguments)

    return run


@pytest.mark.parametrize(
    "config", ["length = 3", 'length = "0:03"', "\ufeff# mine\r\nlength = 3\r\n"]
)
def test_a_standing_choice_holds_until_the_command_line_overrides_it(listed, config):
    assert json.loads(listed(config).out)["length"] == 3
    assert json.loads(listed(config, "-t", 4).out)["length"] == 4


def test_a_configured_file_is_never_taken_from_the_working_folder(listed, tmp_path):
    (tmp_path / "mine.py").write_text("raise SystemExit('loaded')")
    result = listed('ranker = "mine.py"')
    assert result.status == 1
    assert f"{config_path().with_name('mine.py')}: no such plugin file" in result.err


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("ranker = semantic", "line 1"),
        ('rankers = "semantic"', "did you mean ranker"),
        ('cache = "false"', "true or false"),
        ("jobs = 0", "above zero"),
        ("jobs = true", "above zero"),
        ("ranker = [1]", "name in quotes"),
        ('length = "soon"', "soon"),
        ("[options]\nlasso = 3", "options.lasso"),
        ("format = 2\nnew = 1", "newer vsum"),
        (b'media_root = "\xe9"', "UTF-8"),
    ],
)
def test_a_bad_config_names_the_file_and_the_cause(listed, config, cause):
    result = listed(config)
    assert result.status == 2
    assert str(config_path()) in result.err
    assert cause in result.err


def test_plugin_options(listed):
    config = "[options.refine]\nlongest = 2"
    assert len(json.loads(listed(config, "-t", "100%").out)["segments"]) >= 3
    assert len(json.loads(listed(config, "--set", "refine.longest=9").out)["segments"]) < 3
