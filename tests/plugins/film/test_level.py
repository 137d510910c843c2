"""`--level` and the music's dips, from the options to the timeline and to the written sound."""

import json

import numpy as np
import pytest

import vsum
from tests import sounds
from tests.videos import make_video

# When each begins, and its sound.
SCENES = {
    "soft talk": (0, sounds.voice(3) / 15),
    "wind": (4, sounds.wind(7) * 4),
    "two phrases": (
        12,
        sounds.mixed(7, (2, sounds.voice(1.5, 1) * 3), (5, sounds.voice(2, 2) * 3)),
    ),
    "room": (20, sounds.wind(5) / 60),
}
SONG = """
def vsum_compose(timeline):
    music = vsum.Music(Path(__file__).with_name("song.flac"), 0, 0, timeline.edges[-1])
    return replace(timeline, music=(music,))
"""


@pytest.fixture(scope="module")
def take(tmp_path_factory):
    sound = sounds.recorded(sounds.mixed(26, *SCENES.values()))
    path = tmp_path_factory.mktemp("footage") / "take.mov"
    return make_video(
        path, 26, size=(32, 32), rate=1, gop=1, **sound | {"audio": "pcm_f32le", "layout": "mono"}
    )


@pytest.fixture
def film(take, tmp_path):
    def make(*picks, **choices):
        segments = [{"source": 0, "start": a, "end": b, "included": True} for a, b in picks]
        listed = {"format": 1, "sources": [{"path": str(take)}], "segments": segments}
        (path := tmp_path / "list.json").write_text(json.dumps(listed))
        return vsum.summarize(path, **choices)

    return make


@pytest.fixture
def song(plugin, tmp_path):
    times = np.arange(20 * sounds.RATE) / sounds.RATE
    sounds.write_audio(tmp_path / "song.flac", 0.5 * np.sin(2 * np.pi * 1000 * times))
    return [
        plugin("song.py", SONG, top="from dataclasses import replace\nfrom pathlib import Path")
    ]


def test_voices_are_evened_out_and_a_room_stays_quiet(film, tmp_path):
    summary = film((0, 3), (14, 15), (15, 19), (20, 22), level=True)
    soft, *loud, room = (clip.gain for clip in summary.timeline.clips)
    assert len(set(loud)) == 1
    assert soft - loud[0] == pytest.approx(20 * np.log10(45), abs=3)
    assert room < soft - 10
    summary.write(out := tmp_path / "out.mp4")
    loudness, peak = sounds.loudness_of(out)
    assert abs(loudness + 16) < 0.5 and peak < -1


def test_a_film_of_only_a_room_stays_quiet_and_says_so(film, tmp_path):
    summary = film((20, 23), level=True, monitor=(monitor := vsum.Monitor()))
    summary.write(out := tmp_path / "out.mp4")
    assert sounds.loudness_of(out)[0] < -40
    assert "only a faint background" in monitor.notices[0]


@pytest.mark.parametrize("level", [True, False])
def test_music_dips_before_a_voice_and_stays_down_between_phrases(level, film, song, tmp_path):
    timeline = film((4, 8), (12, 19), (20, 25), level=level, plugins=song).timeline
    times, gains = np.array(timeline.ducking).T
    music = timeline.music[0].gain + 20 * np.log10(0.5) - 3  # a sine at 1 kHz, in LUFS
    phrases = sounds.write_audio(tmp_path / "phrases.flac", SCENES["two phrases"][1])
    voice = timeline.clips[1].gain + sounds.loudness_of(phrases)[0]
    under = music + np.interp(np.arange(5.9, 11.1, 0.1), times, gains)
    assert under.max() < voice - 12 and np.ptp(under) < 3
    assert np.interp([0, 3, 13.5], times, gains).tolist() == [0, 0, 0]
    assert gains[-2] / (times[-1] - times[-2]) > -25  # dB a second, on the way back
    if level:
        assert music == pytest.approx(-16, abs=1.5)
        assert timeline.clips[0].gain + 20 * np.log10(0.2) < music - 6  # the wind
    else:
        assert timeline.loudness is None and not any(clip.gain for clip in timeline.clips)


def test_music_comes_back_over_a_brief_shot_without_a_voice(film, song):
    timeline = film((13.2, 15), (4, 6), (13.2, 15), plugins=song).timeline
    times, gains = np.array(timeline.ducking).T
    before, during, after = np.interp([1, 3.05, 5], times, gains)
    assert max(before, after) < -10 and during > -3


def test_a_films_fades_know_where_the_words_are(film):
    timeline = film((4, 8), (12, 19), transition="fade", film=True, level=False).timeline
    assert vsum.film_fades(timeline) == (0.5, pytest.approx(0.02))
    assert vsum.clip_fades(timeline) == [(0, 0.4), (0.4, 0)]
