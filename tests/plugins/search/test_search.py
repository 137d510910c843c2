"""With a stand-in for the model."""

import json
import shutil
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import vsum
from tests import search_model
from tests.plugins.personal.scenes import RATE, SIZE, film, scene, seconds_of, spans
from tests.videos import frame_numbers, make_video, number_in
from vsum.media import Glances, Reader, probe
from vsum_plugins.search import checkpoint, views
from vsum_tui.config import config_path


@pytest.fixture(scope="module")
def reel(tmp_path_factory):
    """Scenes of 6 s each: red, green, green, blue, red."""
    return film(tmp_path_factory.mktemp("reel") / "reel.mp4", [0, 1, 1, 2, 0])


@pytest.fixture(autouse=True)
def model(monkeypatch):
    return search_model.install(monkeypatch)


def summarize(inputs, length, **choices):
    return vsum.summarize(inputs, length, rankers="baseline", **choices)


def test_a_moment_is_one_run_and_holds_nothing_else(reel, vsum_command):
    assert vsum_command("find", "green", reel).out == "0:06.0-0:17.0  0.98  [green]\n"
    Path("red.json").write_text(vsum_command("find", "red", reel, "--json").out)
    assert spans(vsum.summarize("red.json")) == [(0, 5), (24, 30)]
    assert vsum_command("red.json", "-o", "red.mp4").status == 0
    assert len(frame_numbers("red.mp4")) == 11 * RATE
    none = vsum_command("find", "zebra", reel, "--json")
    assert none.status == 1 and not json.loads(none.out)["segments"]
    assert none.err == "vsum: nothing in the footage shows 'zebra'\n"


def test_a_source_is_embedded_once_whatever_is_searched_with_it(reel, model, tmp_path, monkeypatch):
    (folder := tmp_path / "trip").mkdir()
    first = shutil.copy(reel, folder)
    vsum.find("red", folder)
    once = model.count
    assert 5 <= once <= 10
    film(folder / "more.mp4", [3])
    assert len(vsum.find("yellow", folder).picks) == 1 and model.count <= once + 2
    model.count = 0
    picks = summarize(first, 6, find="blue").picks
    assert picks[0].vectors["meaning"].argmax() == 2 and not model.count
    monkeypatch.setattr(checkpoint.Checkpoint, "identity", "another model")
    assert vsum.find("red", first).picks and model.count == once


def test_a_run_that_does_not_ask_embeds_nothing(reel, model, vsum_command):
    assert "[" not in vsum_command("list", reel, "--ranker", "baseline").out
    assert "meaning" not in dict(summarize(reel, 6).picks[0].vectors) and not model.count


@pytest.mark.parametrize(
    "words, status, message",
    [
        ((), 2, "say what to find, and where"),
        (("red",), 2, "red: is an input; say first what to find"),
        (("blue",), 2, "say where to look for 'blue'"),
        (("red/reel.mp4", "red/reel.mp4"), 2, "is an input; say first what to find"),
        (("", "red"), 2, "has no word"),
        (("white", "spot", "red"), 2, "spot: no such file; put TEXT in quotes"),
        (("red", "red", "--disable", "search"), 2, "no plugin that searches"),
        (("red", "red"), 0, ""),
    ],
)
def test_text_is_told_from_the_inputs(words, status, message, reel, vsum_command):
    Path("red").mkdir()
    shutil.copy(reel, "red")
    result = vsum_command("find", *words)
    assert result.status == status and message in result.err


def test_with_said_a_moment_must_meet_both(reel, vsum_command):
    shutil.copy(reel, "a.mp4")
    cue = "{0}\n00:00:0{0},000 --> 00:00:0{1},000\nLook at that.\n\n"
    Path("a.srt").write_text(cue.format(1, 3) + cue.format(7, 9))
    assert vsum_command("find", "--said", "look", "a.mp4").out.count("\n") == 2
    (line,) = vsum_command("find", "green", "--said", "look", "a.mp4").out.splitlines()
    assert line.startswith("0:06") and line.endswith("[green]  Look at that.")
    assert vsum_command("find", "blue", "--said", "look", "a.mp4").status == 1


def test_find_makes_the_summary_of_it_and_avoid_leaves_it_out(reel, vsum_command):
    both = summarize(reel, 20, find=["blue", "red"])
    assert seconds_of(both, 3) > 4 and seconds_of(both, 0, 4) > 4 and not seconds_of(both, 1, 2)
    monitor = vsum.Monitor()
    assert spans(summarize(reel, 9, find="zebra", monitor=monitor)) == spans(summarize(reel, 9))
    assert "--find 'zebra': nothing in the footage shows that" in monitor.notices
    config_path().parent.mkdir(parents=True)
    config_path().write_text('[options.about]\navoid = ["red"]')
    assert vsum_command(reel, "-t", "25", "-o", "a.json", "--ranker", "baseline").status == 0
    avoided = vsum.summarize("a.json")
    assert not seconds_of(avoided, 0, 4) and avoided.duration > 12
    with pytest.raises(vsum.UsageError, match="both"):
        summarize(reel, 9, find="red", avoid="red")


def test_each_text_gets_its_place_before_any_gets_a_second(tmp_path, plugin):
    path = film(tmp_path / "a.mp4", [0, 1, 0, 1, 0, 2])
    early = plugin("early.py", "def vsum_rank(segments): return [-s.start for s in segments]")
    summary = vsum.summarize(path, 18, rankers=early, find=["red", "green", "blue"])
    assert min(seconds_of(summary, *own) for own in [(0, 2, 4), (1, 3), (5,)]) > 3


def test_if_all_that_is_found_is_avoided_the_summary_is_the_usual_one(tmp_path):
    def paint(picture, time):
        if time < 6:
            picture[20:40, 40:70] = 255

    path, monitor = film(tmp_path / "a.mp4", [0, 1, 2], paint), vsum.Monitor()
    assert vsum.find("red", path).picks
    summary = summarize(path, 6, find="red", avoid="white spot", monitor=monitor)
    assert spans(summary) == spans(summarize(path, 6, avoid="white spot"))
    assert [*monitor.notices] == ["--find 'red': --avoid leaves out all of that"]


def test_avoid_catches_what_the_index_missed_even_where_a_pick_grows(tmp_path, plugin, monkeypatch):
    def paint(picture, time):
        if 6 <= time < 7:
            picture[20:70, 40:100] = 255

    path = film(tmp_path / "a.mp4", [1, 1, 2], paint)
    monkeypatch.setattr(views, "MORE_DETAIL", np.inf)
    monkeypatch.setattr(views, "SHARP", np.inf)
    monkeypatch.setattr("vsum_plugins.search.index.SHORT", (0.0, 60.0))
    assert not vsum.find("white spot", path).picks
    thirds = "def vsum_segment(samples): return [3, 5, 8, 12]"
    grow = "def vsum_adjust(picks): return [(p.start, p.end + 1.5 * (p.end < 6)) for p in picks]"
    choices = {"segmenter": plugin("parts.py", thirds), "plugins": plugin("grow.py", grow)}
    choices["disable"] = "refine"
    picks = spans(summarize(path, 18, avoid="white spot", **choices))
    assert (3, 5) in picks and not any(start < 7 and end > 6 for start, end in picks)
    lone = "def vsum_select(segments): return [n for n, s in enumerate(segments) if s.start == 3]"
    choices["selector"] = plugin("lone.py", lone)
    assert spans(summarize(path, 18, avoid="zebra", **choices)) == [(3, 6.5)]
    assert spans(summarize(path, 18, avoid="white spot", **choices)) == [(3, 6)]


def test_flagged_footage_is_found_and_offered(tmp_path):
    def draw(number):
        return scene(0, number) if number < 8 * RATE else scene(2) // 10

    path = make_video(tmp_path / "a.mp4", 20, size=SIZE, rate=RATE, gop=RATE, draw=draw, audio=None)
    assert all(one.flags for one in summarize(path, 6).segments if one.start >= 8)
    assert spans(vsum.find("blue", path)) == [(8, 20)]
    (pick,) = summarize(path, 6, find="blue").picks
    assert pick.start >= 8 and pick.duration > 5


def test_words_are_shown_with_segments_and_need_no_model_later(reel, vsum_command, monkeypatch):
    usual = reel, "--ranker", "baseline", "--keep", "19-23", "-t", "4"
    assert vsum_command(*usual, "-o", "plain.png").status == 0
    assert "kept  [blue]" in vsum_command("list", *usual, "--describe").out
    for name in ("pictures", "texts"):
        monkeypatch.setattr(checkpoint.Checkpoint, name, None)
    listed = json.loads(vsum_command("list", *usual, "--json").out)["segments"]
    assert [one["shows"] for one in listed if one["included"]] == ["blue"]
    assert vsum_command(*usual, "-o", "a.chapters", "-o", "a.png").status == 0
    assert "title=blue: reel.mp4 at 0:19.0" in Path("a.chapters").read_text()
    with Image.open("plain.png") as plain, Image.open("a.png") as described:
        assert described.height > plain.height


@pytest.mark.parametrize("gop, bframes", [(1, 0), (10, 2), (70, 2)])
def test_glances_show_the_frames_at_their_times(gop, bframes, tmp_path):
    path = make_video(tmp_path / "a.mp4", 9, rate=10, gop=gop, bframes=bframes, audio=None)
    glances = Glances(source := probe(path))
    times = [*glances.thinned(1.5).tolist(), 8.5]
    with Reader(source) as reader:
        found = dict(glances.pictures(reader, times, 160, lambda: None))
    assert list(found) == times and max(np.diff(times)) <= 2.5
    assert all(0 <= number_in(found[time]) - round(10 * time) <= bframes + 1 for time in times)


@pytest.mark.parametrize("seed", range(20))
def test_views_never_span_a_sharp_change_nor_last_long(seed):
    random = np.random.default_rng(seed)
    places = random.choice([0, 0.002, 0.05, 0.5], count := random.integers(1, 50)).cumsum()
    apart, edges = abs(places[:, None] - places), np.arange(count + 1.0).tolist()
    starts = views.divided(apart, edges, wanted := random.integers(1, 12))
    sharp = np.flatnonzero(np.diff(places) > views.SHARP) + 1
    assert {0, count, *sharp} <= {*starts} and max(np.diff(starts)) <= views.MOST_SECONDS
    for (first, middle), (_, last) in pairwise(pairwise(starts)):
        if middle not in sharp and last - first <= views.MOST_SECONDS:  # they could be joined
            assert len(starts) - 1 <= wanted and apart[first, last - 1] >= views.LOOKALIKE
