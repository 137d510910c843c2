"""A film's music, transitions, fades and levels, in the formats that editors open."""

import json
from dataclasses import replace
from fractions import Fraction
from xml.etree import ElementTree

import av
import numpy as np
import pytest

import vsum
from tests.sounds import write_audio
from tests.videos import make_video, warble

RATE, GREYS = 48000, (200, 100)


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    """Four clips of a second: a centred dissolve, one at the start of a file, and a fade."""
    folder = tmp_path_factory.mktemp("film")
    takes = [
        make_video(
            folder / f"{grey}.mp4",
            3,
            rate=25,
            size=(64, 64),
            draw=lambda _, grey=grey: np.full((64, 64, 3), grey, np.uint8),
            sound=lambda times, _: 0.01 * np.sin(2 * np.pi * 5000 * times),
        )
        for grey in GREYS
    ]
    tune = warble(np.arange(4 * RATE) / RATE)
    song = write_audio(folder / "a & b.wav", [tune, tune], RATE, "pcm_s16le")
    picks = [(0, 1, 2), (1, 1, 2), (0, 0, 1), (1, 2, 3)]
    segments = [{"source": n, "start": start, "end": end} for n, start, end in picks]
    listed = {"format": 1, "sources": [{"path": str(one)} for one in takes], "segments": segments}
    (folder / "list.json").write_text(json.dumps(listed))
    summary = vsum.summarize(folder / "list.json", cache=False)
    kinds = zip(summary.picks, ("cut", "dissolve", "dissolve", "fade"), (0, 24, 0, 0), strict=True)
    timeline = vsum.Timeline(
        tuple(vsum.Clip(p, gain=g, transition=vsum.Transition(k, 0.4)) for p, k, g in kinds),
        fade_in=0.2,
        fade_out=0.2,
        titles=(vsum.Title("Trip", 0, 1),),
        music=(vsum.Music(song, 0, 1, 2.6), vsum.Music(song, 2.4, 0.4, 1.6, -6, fade_in=0.2)),
        ducking=(vsum.Gain(0.8, 0), vsum.Gain(1, -20), vsum.Gain(2, -20), vsum.Gain(2.2, 0)),
        choices={"song": [str(song)]},
    )
    return replace(summary, timeline=timeline)


def notices(film, path, **settings):
    film.write(path, monitor=(monitor := vsum.Monitor()), **settings)
    return " ".join(monitor.notices)


def test_melt_renders_the_film(film, render):
    with av.open(path := render(film)) as container:
        greys = [one.to_ndarray(format="gray").mean() for one in container.decode(video=0)]
    assert len(greys) == 100
    wanted = {0: 0, 10: 200, 19: 200, 25: 150, 30: 100, 49: 100, 55: 150, 60: 200, 74: 0, 85: 100}
    assert [greys[frame] for frame in [*wanted, 99]] == pytest.approx([*wanted.values(), 0], abs=12)
    with av.open(path) as container:
        sound = np.concatenate([one.to_ndarray()[0] for one in container.decode(audio=0)])
    sound = sound[239:] / 2**15 / np.sqrt(2)  # the limiter's delay, and MLT's mix to mono

    def share(wave, start, shift=0.0):
        times = start + np.arange(RATE // 5) / RATE
        wanted = wave(times + shift)
        return sound[round(start * RATE) :][: len(times)] @ wanted / (wanted @ wanted)

    music = [share(warble, 0.4, 1), share(warble, 1.4, 1), share(warble, 3.3, -2)]
    assert music == pytest.approx([1, 0.1, 0.5], rel=0.05)
    tone = [share(lambda times: np.sin(2 * np.pi * 5000 * times), at) for at in (0.4, 1.4)]
    assert tone == pytest.approx([0.01, 0.158], rel=0.1)


def test_otio_has_the_music_and_the_transitions(film, tmp_path):
    otio = pytest.importorskip("opentimelineio")
    said = notices(film, path := tmp_path / "a.otio")
    assert "cannot carry the film's ducking, fades, levels, titles" in said
    timeline = otio.adapters.read_from_file(str(path))
    picture, sound, *music = timeline.tracks
    assert timeline.duration().to_seconds() == 4
    for track in (picture, sound):
        found = [one for one in track if isinstance(one, otio.schema.Transition)]
        offsets = [(one.in_offset.value, one.out_offset.value) for one in found]
        assert offsets == [(5, 5), (0, 10), (5, 5)]
        for clip in track.find_clips():
            whole, shown = clip.available_range(), clip.visible_range()
            assert whole.start_time <= shown.start_time
            assert shown.end_time_exclusive() <= whole.end_time_exclusive()
    clips = [track[-1] for track in music]
    assert [one.range_in_parent().start_time.to_seconds() for one in clips] == [0, 2.4]
    assert [one.source_range.start_time.to_seconds() for one in clips] == [1, 0.4]
    assert clips[0].media_reference.target_url.endswith("/a%20%26%20b.wav")


def test_fcpxml_has_centred_dissolves_inside_the_media_and_connected_music(film, tmp_path):
    path = tmp_path / "a.fcpxml"
    assert "Final Cut's limit is 12" in notices(film, path)
    root = ElementTree.parse(path).getroot()
    assert {one.get("ref") for one in root.iter()} - {None} <= {one.get("id") for one in root[0]}

    def times(element, *names):
        return [float(Fraction(element.get(name)[:-1])) for name in names]

    spine = root.find(".//spine")
    found = [times(one, "offset", "duration") for one in spine]
    wanted = [(0, 1), (0.8, 0.4), (1, 1.2), (2, 0.4), (2.2, 0.8), (3, 1)]
    assert np.allclose(np.subtract(found, (3600, 0)), wanted)
    assert times(spine[4], "start") == [0.2]  # which leaves the dissolve its first half
    assert spine[2].find("adjust-volume").get("amount") == "24dB"
    assert [one.tag for one in spine[4]] == ["adjust-blend", "adjust-volume", "asset-clip"]
    first, second = spine[0].find("asset-clip"), spine[4].find("asset-clip")
    assert (first.get("lane"), times(first, "offset", "start")) == ("-1", [1, 1])
    assert (second.get("lane"), times(second, "offset", "start")) == ("-2", [0.4, 0.4])
    levels = {times(one, "time")[0]: one.get("value") for one in first.iter("keyframe")}
    assert (levels[1.8], levels[2], levels[3.2]) == ("0dB", "-20dB", "0dB")


def test_no_transition_shows_dropped_footage(film, tmp_path):
    first, second = film.sources
    dropped = vsum.Segment(first, 2, 3, pinned=True), vsum.Segment(second, 0, 1, pinned=True)
    said = notices(replace(film, segments=film.segments + dropped), path := tmp_path / "a.mlt")
    assert "a transition is a plain cut" in said
    assert [one.get("id") for one in ElementTree.parse(path).iter("tractor")][:-1] == ["dissolve2"]


def test_music_follows_the_media_root_where_it_can(film, tmp_path):
    path = tmp_path / "a.json"
    assert not notices(film, path, media_root="/nas")
    timeline = json.loads(path.read_text())["timeline"]
    assert [timeline["music"][0]["path"]] == timeline["choices"]["song"] == ["/nas/a & b.wav"]
    elsewhere = film.timeline.music[0]._replace(path=write_audio(tmp_path / "b.flac", np.ones(9)))
    film = replace(film, timeline=replace(film.timeline, music=(elsewhere,)))
    assert "--media-root leaves its path" in notices(film, tmp_path / "b.json", media_root="/nas")
