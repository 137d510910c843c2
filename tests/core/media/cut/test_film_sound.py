"""A film's sound: gains, joins, music and loudness, as heard in the written file."""

import struct

import av
import numpy as np
import pytest

import vsum
from tests import sounds
from tests.core.media.checking import RATE, hear, lateness
from tests.videos import make_video, warble
from vsum.media import probe, write_video
from vsum.media.cut import limiter, mastering
from vsum.media.probing.boxes import box


def footage(path, seconds, **options):
    return probe(make_video(path, seconds, size=(64, 64), rate=10, gop=1, **options))


def tones(hertz):
    """Return a sound that has one tone in each second."""
    return lambda times, _: 0.2 * np.sin(2 * np.pi * np.take(hertz, times.astype(int)) * times)


def level(heard, start, end, hertz):
    """Return a tone's amplitude."""
    part = heard[round(start * RATE) : round(end * RATE)]
    taper, turns = np.hanning(len(part)), np.arange(len(part)) * hertz / RATE
    return 2 * abs((part * taper) @ np.exp(2j * np.pi * turns)) / taper.sum()


def written(out, clips, **film):
    monitor, timeline = vsum.Monitor(), vsum.Timeline(tuple(clips), **film)
    write_video(timeline, out, out.suffix[1:], vsum.WriteSettings(), monitor)
    return monitor.notices


def clip(source, start, end, **traits):
    return vsum.Clip(vsum.Segment(source, start, end), **traits)


@pytest.fixture(scope="module")
def scale(tmp_path_factory):
    path = tmp_path_factory.mktemp("footage") / "scale.mov"
    return footage(path, 3, sound=tones([400, 1500, 800]), audio="pcm_s16le", layout="mono")


def test_a_dissolve_has_no_hole_no_click_and_nothing_from_between_the_picks(scale, tmp_path):
    soft = vsum.Transition("dissolve", 0.5)
    clips = [clip(scale, 0, 1), clip(scale, 2, 3, transition=soft, gain=-6)]
    written(out := tmp_path / "out.mp4", clips)
    heard = hear(out)
    assert level(heard, 0.2, 0.8, 400) == pytest.approx(0.2, rel=0.03)
    assert level(heard, 1.2, 1.8, 800) == pytest.approx(0.1, rel=0.03)
    assert level(heard, 1.01, 1.05, 400) > 0.08 and level(heard, 0.95, 0.99, 800) > 0.04
    for start in np.arange(0.7, 1.3, 0.01):
        assert max(level(heard, start, start + 0.02, hertz) for hertz in (1500, 3000)) < 0.002


def test_fades_are_silent_at_their_ends_but_spare_words(scale, tmp_path):
    clips = [clip(scale, 0, 1), clip(scale, 2, 3, transition=vsum.Transition("fade", 0.8))]
    film = {"fade_in": 0.4, "fade_out": 0.4}
    moments = [(0.03, 400), (0.92, 400), (1.03, 800), (1.92, 800)]
    written(out := tmp_path / "out.mp4", clips, **film)
    assert max(level(hear(out), at, at + 0.05, hertz) for at, hertz in moments) < 0.02
    written(out, clips, **film, spoken=((0, 1), (1.7, 1.98)))
    found = [level(hear(out), at, at + 0.05, hertz) for at, hertz in moments]
    assert found == pytest.approx([0.2, 0.2, 0, 0.2], abs=0.015)


def test_any_gain_that_a_cut_list_may_hold_is_written(scale, tmp_path):
    written(out := tmp_path / "out.mp4", [clip(scale, 0, 0.5, gain=200)])
    assert 1 < level(hear(out), 0.1, 0.4, 400) < 6


def test_music_plays_in_its_place_under_footage_with_no_sound(tmp_path):
    song = sounds.write_audio(tmp_path / "song.flac", warble(np.arange(88200) / 44100), 44100)
    music = (vsum.Music(song, 0.2, 1, 0.5), vsum.Music(song, 1, 0.25, 9, gain=-6))
    ducking = (vsum.Gain(1.4, 0), vsum.Gain(1.5, -20))
    clips = [clip(footage(tmp_path / "in.mp4", 2, audio=None), 0, 2)]
    written(out := tmp_path / "out.mp4", clips, music=music, ducking=ducking)
    heard = hear(out)
    assert lateness(heard, 0.25, 1.05, 0.4) == lateness(heard, 1.05, 0.3, 0.3) == 0
    starts = np.array([0, 0.3, 0.8, 1.1, 1.6])
    levels = [heard[first:][: RATE // 8].std() for first in (starts * RATE).astype(int)]
    assert levels / levels[1] == pytest.approx([0, 1, 0, 0.5, 0.05], abs=0.01)


@pytest.mark.parametrize(("container", "share"), [("mp4", 0), ("webm", None)])
def test_the_encoded_mix_meets_its_loudness_and_its_peak(container, share, tmp_path, monkeypatch):
    sound = sounds.mixed(3, (0, sounds.voice(1.5) / 20), (1.5, sounds.clapping(1.5, 3) / 10))
    clips = [clip(footage(tmp_path / "in.mp4", 3, **sounds.recorded(sound)), 0, 3)]
    monkeypatch.setattr(mastering, "CEILING", 0.0)  # so that the first attempt is too high
    written(out := tmp_path / f"out.{container}", clips, loudness=-14, share=share)
    loudness, peak = sounds.loudness_of(out)
    assert abs(loudness + 14) < 0.6 and peak < -1
    heard = hear(out)
    monkeypatch.setattr(mastering, "PACKETS_KEPT", 5)  # as in a long film
    written(out, clips, loudness=-14, share=share)
    assert np.array_equal(hear(out), heard)


def test_a_mix_is_one_stereo_track_and_names_what_it_drops(tmp_path):
    source = footage(tmp_path / "in.mkv", 1, tracks=2, layout="5.1", audio="ac3")
    notices = written(out := tmp_path / "out.mp4", [clip(source, 0, 1)], share=0)
    with av.open(str(out)) as container:
        assert [one.codec_context.layout.name for one in container.streams.audio] == ["stereo"]
    assert "(mixed into one), surround sound (mixed to stereo)" in " ".join(notices)
    heard = hear(out)[RATE // 5 : RATE * 4 // 5]
    for track in (0, 1):
        wanted = warble(np.arange(RATE // 5, RATE * 4 // 5) / RATE, track)
        assert np.corrcoef(heard, wanted)[0, 1] > 0.6
    assert sounds.loudness_of(out)[1] < 0


@pytest.mark.parametrize("seed", range(20))
def test_the_limiter_leaves_room_for_every_peak_and_moves_smoothly(seed):
    rng = np.random.default_rng(seed)
    headroom = rng.normal(20, 8, rng.integers(1, 400))
    gains = limiter.limited(gain := rng.uniform(-5, 20), headroom)
    assert (gains <= np.minimum(headroom, gain) + 1e-9).all()
    assert (np.diff(gains) <= limiter.RELEASE + 1e-9).all()
    assert (np.diff(gains) >= -limiter.ATTACK - 1e-9).all()
    assert gains.min() == pytest.approx(min(gain, headroom.min()))


def tagged_as_ambisonic(mp4):
    tag, entry = box(b"SA3D", struct.pack(">2xI2x5I", 1, 4, 0, 1, 2, 3)), mp4.rfind(b"stsd") + 16
    end = entry - 4 + int.from_bytes(mp4[entry - 4 : entry])
    for at in (entry, *map(mp4.rfind, (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd"))):
        mp4[at - 4 : at] = (int.from_bytes(mp4[at - 4 : at]) + len(tag)).to_bytes(4)
    return mp4[:end] + tag + mp4[end:]


@pytest.mark.parametrize("codec", ["aac", "pcm_s16le"])
def test_ambisonic_sound_is_mixed_down_by_its_directions_or_else_named(codec, tmp_path):
    def in_front(times, _):
        return tones([400])(times, _)[:, None] * [1, 0, 0, 1]

    source = footage(tmp_path / "a.mov", 1, sound=in_front, layout="4.0", audio=codec)
    (tmp_path / "b.mov").write_bytes(tagged_as_ambisonic(bytearray(source.path.read_bytes())))
    clips, out = [clip(probe(tmp_path / "b.mov"), 0, 1)], tmp_path / "out.mp4"
    assert written(out, clips) == ["not in the summary: the tag of ambisonic sound"]
    written(out, clips, loudness=-20)
    with av.open(str(out)) as container:
        left, right = np.hstack([one.to_ndarray() for one in container.decode(audio=0)]).std(axis=1)
    assert left == pytest.approx(right, rel=0.05) and left > 0.05
