"""Film options through the command line, cut lists, the config file and Python."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

import vsum
from tests.core.media.checking import play, shown
from tests.videos import make_video
from vsum_tui.config import config_path

PICKS = "--keep", "0-1.5", "--keep", "2-3", "--keep", "3-4", "-t", "3.5"


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    return make_video(tmp_path_factory.mktemp("film") / "take.mp4", 4)


@pytest.fixture
def listed(vsum_command, take, tmp_path):
    def run(*options, source=None):
        result = vsum_command(
            *([source] if source else [take, *PICKS]), *options, "-yo", "out.json"
        )
        assert result.status == 0, result.err
        return json.loads((tmp_path / "out.json").read_text("utf-8"))

    return run


def transitions(document):
    return [clip["transition"][0] for clip in document["timeline"]["clips"]]


def test_a_plain_summary_has_no_timeline(listed):
    assert "timeline" not in listed() and "timeline" not in listed("--transition", "cut")


def test_each_choice_of_a_film_can_be_overruled(listed):
    film = listed("--film")
    assert transitions(film)[:2] == ["cut", "dissolve"] and "dissolve" not in transitions(film)[2:]
    assert film["timeline"]["loudness"] == -16 and film["timeline"]["fade_in"]
    other = listed("--film", "--transition", " Fade=1s", "--no-level")
    assert other["timeline"]["clips"][1]["transition"] == ["fade", 1]
    assert "loudness" not in other["timeline"]


def test_a_choice_can_be_taken_out_of_a_cut_list(listed, take, tmp_path):
    assert {"music", "titles"} <= {*listed("--film", "--music", take, "--title", "A")["timeline"]}
    (tmp_path / "out.json").rename(tmp_path / "a.json")
    film = listed("--no-music", "--no-title", "--no-photos", source="a.json")["timeline"]
    assert film["fade_in"] and not {"music", "titles"} & {*film}


def test_the_config_file_holds_standing_choices(listed):
    config_path().parent.mkdir(parents=True)
    config_path().write_text('film = true\nshare = true\ntransition = "fade"')
    assert transitions(listed())[1] == "fade" and listed()["timeline"]["share"] == 0
    assert "timeline" not in listed("--no-film", "--no-share", "--transition=cut")


def test_a_films_cut_list_gives_the_same_frames_again(vsum_command, take, tmp_path):
    options = "--film", "--title", "%{x} $HOME \\N", "--aspect", "1:1", "--share"
    assert vsum_command(*options, take, *PICKS, "-o", "a.mp4", "-o", "a.json").status == 0
    assert vsum_command("a.json", "-o", "b.mp4", "-o", "b.json").status == 0
    assert play(tmp_path / "a.mp4").checksums == play(tmp_path / "b.mp4").checksums
    assert (tmp_path / "a.json").read_text() == (tmp_path / "b.json").read_text()


def test_a_timeline_stands_until_the_picks_or_the_choices_change(listed, tmp_path):
    def again(document, *options):
        (tmp_path / "edited.json").write_text(json.dumps(document))
        return listed(*options, source="edited.json")["timeline"]

    document = listed("--title", "One", "--transition", "fade")
    document["timeline"]["titles"][0]["text"] = "By hand"
    assert again(document)["titles"][0]["text"] == "By hand"
    assert again(document, "--title", "Two")["choices"] == {"title": "Two", "transition": "fade"}
    document["segments"][0]["end"] = 1
    rebuilt = again(document)
    assert rebuilt["titles"][0]["text"] == "One" and rebuilt["clips"][0]["end"] == 1


def test_a_damaged_timeline_is_refused_in_a_line_or_else_written(listed, vsum_command, tmp_path):
    text = json.dumps(listed("--film", "--title", "A", "--aspect", "1:1"))
    chance, refused = random.Random(1), 0
    for _ in range(24):
        document = json.loads(text)
        holder, key = document, "timeline"
        while isinstance(inner := holder[key], dict | list) and inner and chance.random() < 0.85:
            holder, key = (
                inner,
                chance.choice(list(inner if isinstance(inner, dict) else range(len(inner)))),
            )
        holder[key] = chance.choice([None, -1, 1e99, "x", [], [[]], {}, True, float("nan")])
        (tmp_path / "bad.json").write_text(json.dumps(document))
        result = vsum_command("bad.json", "-yo", "again.json")
        refused += bool(result.status)
        assert not result.status or result.err.startswith("vsum: bad.json: timeline: "), result.err
    assert refused > 8


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--share", "16", "such as 16M"),
        ("--share", "20K", "needs at least"),
        ("--transition", "wipe", "choose from"),
        ("--transition", "fade=11", "at most 10 s"),
        ("--transition", "fade=slow", "--transition fade=slow: "),
        ("--share", "--format=webm", "WebM cannot hold"),
        ("--title", "x" * 201, "at most 200"),
    ],
)
def test_a_wrong_choice_is_refused_before_the_analysis(option, value, cause, vsum_command, take):
    result = vsum_command(take, option, value, "-o", "out.mp4", "--progress", "json")
    assert result.status == 2 and cause in result.err and "surveying" not in result.err


@pytest.mark.parametrize(
    ("typed", "size"),
    [("16M", 16e6), ("16 mb", 16e6), ("1,5MiB", 1.5e6), ("800000", 8e5), (True, 0)],
)
def test_a_size_is_read_as_people_type_it(typed, size, take):
    assert vsum.summarize(take, 2, share=typed).timeline.share == size


def test_a_title_may_be_in_any_script_that_a_font_has(take, tmp_path):
    monitor, plain = vsum.Monitor(), vsum.summarize(take, 3)
    plain.write(tmp_path / "plain.mp4")
    vsum.summarize(take, 3, title="Київ \U000f0001", monitor=monitor).write(tmp_path / "titled.mp4")
    assert len(monitor.notices) == 1 and "no font here has U+F0001," in monitor.notices[0]
    before, after = (shown(tmp_path / name)[40] for name in ("plain.mp4", "titled.mp4"))
    assert (np.abs(after - before.astype(int)).max(axis=2) > 60).mean() > 0.004


def test_an_export_names_what_it_cannot_carry(vsum_command, take):
    result = vsum_command(take, *PICKS, "--title", "A", "--transition", "fade", "-o", "a.ffconcat")
    assert "a.ffconcat: this format cannot carry the film's transitions, titles" in result.err


def test_a_batch_names_no_temporary_file_in_such_a_notice(vsum_command, take):
    result = vsum_command("batch", take, "--title", "A", "--format", "edl", "-o", "out")
    assert f"{take}: take-summary.edl: this format cannot carry" in result.err


def test_clips_and_a_gif_have_the_films_shape(vsum_command, take, tmp_path):
    assert (
        vsum_command(take, *PICKS, "--aspect=1:1", "-o", "a.gif", "-o", "a.clips.mp4").status == 0
    )
    for name in ("a.gif", "a-002.mp4"):
        assert shown(tmp_path / name)[0].shape == (96, 96, 3)


def test_a_program_may_change_a_films_picks(take, tmp_path):
    summary = vsum.summarize(take, 3, keep=["0-1", "2-4"], transition="dissolve")
    replace(summary, segments=tuple(summary.picks[1:])).write(tmp_path / "out.mp4")
    assert play(tmp_path / "out.mp4").numbers == list(range(60, 120))


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ("gain=float('nan')", '"gain" must be a number'),
        ("pick=replace(clip.pick, end=clip.pick.end + 0.5)", "within it"),
        ("pick=replace(clip.pick, end=clip.pick.end - 0.5)", None),
    ],
)
def test_a_composer_may_shorten_a_pick_but_not_lengthen_it(change, fault, plugin, take):
    clips = f"tuple(replace(clip, {change}) for clip in timeline.clips)"
    hook = f"def vsum_compose(timeline): return replace(timeline, clips={clips})"
    choices = {
        "plugins": plugin("own.py", hook, top="from dataclasses import replace"),
        "keep": "0-2",
    }
    if fault:
        with pytest.raises(vsum.VsumError, match=f"plugin own: vsum_compose .*{fault}"):
            vsum.summarize(take, 2, **choices)
    else:
        assert vsum.summarize(take, 2, **choices).duration == 1.5
