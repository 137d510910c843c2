"""`--music`: cuts on the beat."""

import json
from itertools import pairwise

import numpy as np
import pytest

import vsum
from tests.scenes import pan
from tests.sounds import RATE, recorded, talk, wind, write_audio
from tests.tunes import tune
from tests.videos import make_video
from vsum_plugins.film.music import pieces

TEMPO, SILENCE = 113, 1.3
BEAT = 60 / TEMPO


@pytest.fixture(autouse=True)
def one_cache(own_folders, song, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(song.parent / "cache"))


@pytest.fixture(scope="module")
def song(tmp_path_factory):
    sound = tune(30, TEMPO, start=SILENCE)[0]
    return write_audio(tmp_path_factory.mktemp("music") / "song, live.flac", sound)


@pytest.fixture(scope="module")
def speech(tmp_path_factory):
    sound, spans = talk(32)
    path = tmp_path_factory.mktemp("talk") / "a.mp4"
    make_video(path, 32, rate=20, gop=20, draw=lambda n: pan(n / 20)[:96, :160], **recorded(sound))
    return path, spans


def summarize(path, length=None, **choices):
    return vsum.summarize(path, length, rankers="baseline", **choices)


def cuts(timeline):
    pairs = zip(pairwise(timeline.clips), timeline.edges[1:], strict=False)
    return np.array([time for (before, clip), time in pairs if not clip.pick.touches(before.pick)])


def on_grid(times, step=BEAT):
    return abs(times - (times / step).round() * step) < 0.06


def ranges(summary):
    return [(round(pick.start, 3), round(pick.end, 3)) for pick in summary.picks]


def test_cuts_fall_on_beats_and_the_film_fills_its_length(demo, song, tmp_path):
    summary = summarize(demo, 16, music=song)
    times, (music,) = cuts(summary.timeline), summary.timeline.music
    assert len(times) >= 3
    assert on_grid(times).all()
    assert on_grid(times, 4 * BEAT).mean() >= 0.5
    assert 15 <= round(summary.duration, 6) <= 16
    assert music.offset == pytest.approx(SILENCE, abs=0.03)
    assert (music.start, music.duration) == pytest.approx((0, summary.duration), abs=0.001)
    assert music.fade_out >= 1
    summary.write(listed := tmp_path / "film.json")
    assert ranges(vsum.summarize(listed, music=song, transition="fade")) == ranges(summary)
    with pytest.raises(vsum.VsumError, match=r"song, live\.flac"):
        summary.write(song, format="json", overwrite=True)


def test_speech_wins_and_a_kept_range_loses_nothing(speech, song):
    path, spans = speech
    summary = summarize(path, 20, music=song, keep="1.6-3.7")
    assert (1.6, 3.7) in ranges(summary)
    clips = summary.timeline.clips
    pairs = [
        (one.pick, other.pick) for one, other in pairwise(clips) if not other.pick.touches(one.pick)
    ]
    ends = {time for one, other in pairs for time in (one.end, other.start)} - {1.6, 3.7}
    assert len(ends) >= 3
    assert not [time for time in ends for start, end in spans if start < time < end]


def test_a_cut_list_is_only_shortened_to_the_beat(demo, song, tmp_path):
    (plain := summarize(demo, 16, pace=True)).write(listed := tmp_path / "plain.json")
    assert not on_grid(cuts(vsum.Timeline(tuple(map(vsum.Clip, plain.picks))))).all()
    film = vsum.summarize(listed, music=song)
    assert on_grid(cuts(film.timeline)).all()
    for before, after in zip(ranges(plain), ranges(film), strict=True):
        assert before[0] <= after[0] < after[1] <= before[1]
    assert film.duration > 0.8 * plain.duration


def test_a_short_loop_repeats_on_its_bars(demo, tmp_path):
    loop = write_audio(tmp_path / "loop.flac", tune(12 * BEAT, TEMPO)[0])
    timeline = summarize(demo, 16, music=loop).timeline
    assert len(timeline.music) == 3
    beginnings = np.array([one.start - one.offset for one in timeline.music])
    assert beginnings == pytest.approx(12 * BEAT * np.arange(3), abs=0.03)
    assert on_grid(cuts(timeline)).all()


def test_music_without_a_beat_moves_no_cut(demo, tmp_path):
    drone = write_audio(tmp_path / "drone.flac", wind(20))
    assert ranges(summarize(demo, 16, music=drone)) == ranges(summarize(demo, 16, pace=True))


def test_doubtful_beats_count_among_sure_ones_but_not_in_an_introduction(tmp_path):
    sound, beats = tune(30, TEMPO, "piano", start=12 * BEAT)
    sound[: 6 * RATE] = talk(6)[0]
    sound[15 * RATE : 19 * RATE] = 0.06 * sound[15 * RATE : 19 * RATE] + talk(4)[0]
    found = pieces._listen(write_audio(tmp_path / "a.flac", sound), vsum.Monitor())
    assert found["sureness"].min() < pieces.SURE
    assert found["times"][0] > 4
    assert np.mean(abs(beats[:, None] - found["times"]).min(axis=1) < 0.06) > 0.95


def test_a_piece_that_is_never_reached_is_named(demo, song, vsum_command, tmp_path):
    write_audio(tmp_path / "second.flac", tune(3)[0])
    choices = "--ranker", "baseline", "--music", song, "--music", "second.flac", "-o", "a.json"
    assert "second.flac: is not heard" in vsum_command(demo, "-t", "8", *choices).err
    assert len(json.loads((tmp_path / "a.json").read_text())["timeline"]["music"]) == 1


@pytest.mark.parametrize(
    ("sound", "cause"),
    [
        (None, "no such file"),
        (b"ID3 and nothing more", ""),
        (np.zeros(3 * RATE), "is silent"),
        (np.full(3 * RATE, 0.2), "is silent"),
        (wind(0.3), "less than 1 s"),
        (wind(7), "at most 0.1 minutes"),
        (wind(9), "at most 0.1 minutes"),
    ],
    ids=["missing", "unreadable", "silent", "offset", "brief", "long", "far too long"],
)
def test_bad_music_is_refused_before_any_footage_is_read(
    sound, cause, vsum_command, tmp_path, monkeypatch
):
    monkeypatch.setattr(pieces, "LONGEST", 6)
    if isinstance(sound, bytes):
        (tmp_path / "bad.flac").write_bytes(sound)
    elif sound is not None:
        write_audio(tmp_path / "bad.flac", sound)
    (tmp_path / "a.mp4").write_text("not footage")
    result = vsum_command("a.mp4", "--music", "bad.flac", "-o", "out.mp4")
    (line,) = result.err.splitlines()
    assert result.status
    assert "bad.flac: " in line
    assert cause in line.lower()
