"""Every track, cut by sample, with no click and no drift."""

import random

import av
import numpy as np
import pytest

import vsum
from tests.core.media.checking import RATE, assert_exact, hear, lateness, write
from tests.videos import make_video, warble
from vsum.media import Reader, probe, read_sound


def test_150_short_picks_have_no_click_gap_or_drift(tmp_path):
    source, chance = make_video(tmp_path / "in.mp4", 3, gop=1, sample_rate=44100), random.Random(1)
    starts = [chance.randrange(0, 80, 5) for _ in range(149)]
    picks = [(source, start / 30, (start + 4) / 30) for start in starts] + [(source, 1, 2)]
    write(out := tmp_path / "out.mp4", *picks)
    heard, length = hear(out), 149 * 4 / 30
    assert abs(lateness(heard, length + 0.1, 1.1, 0.8)) < 0.001
    assert len(heard) / RATE == pytest.approx(length + 1, abs=0.03)
    for number, start in enumerate(starts):
        times = np.arange(round((number * 4 / 30 + 0.004) * RATE), (number * 4 + 3.88) / 30 * RATE)
        wanted = warble(times / RATE + (start - number * 4) / 30)
        assert np.corrcoef(heard[times.astype(int)], wanted)[0, 1] > 0.98
    # The tone stays under 1 kHz, so whatever is far above it is a click.
    spectrum = np.fft.rfft(heard[: round(length * RATE)] * np.hanning(round(length * RATE)))
    spectrum[: len(spectrum) // 2] = 0
    assert np.abs(np.fft.irfft(spectrum)).max() < 0.02


@pytest.mark.parametrize("container", ["mp4", "mkv", "webm"])
def test_every_track_is_kept(container, tmp_path):
    source = make_video(tmp_path / "in.mkv", 1.2, tracks=2, layout="5.1", audio="ac3")
    write(out := tmp_path / f"out.{container}", (source, 0.5, 1.1))
    with av.open(str(out)) as written:
        assert [one.codec_context.layout.nb_channels for one in written.streams.audio] == [6, 6]
    for track in (0, 1):
        assert abs(lateness(hear(out, track), 0.1, 0.6, 0.4, track)) < 0.003


@pytest.mark.parametrize(
    ("name", "audio", "rate"),
    [("in.mov", "pcm_s24le", 96000), ("in.avi", "pcm_u8", 37800), ("in.mp4", "libmp3lame", 44100)],
)
def test_other_sound_plays_from_an_mp4(name, audio, rate, tmp_path):
    source = make_video(tmp_path / name, 1.5, audio=audio, sample_rate=rate, layout="mono")
    write(out := tmp_path / "out.mp4", (source, 0.7, 1.4), (source, 0, 0.6))
    assert abs(lateness(hear(out), 0.1, 0.8, 0.5)) < 0.002
    assert abs(lateness(hear(out), 0.8, 0.1, 0.4)) < 0.002


def test_no_sound_gives_no_track(tmp_path):
    source = make_video(tmp_path / "in.mp4", 0.5, audio=None)
    write(out := tmp_path / "out.mp4", (source, 0, 0.5))
    assert not probe(out).has_sound
    assert_exact(out, (source, 0, 0.5), sound=False)


@pytest.mark.parametrize("name", ["in.mp4", "in.mkv", "in.ts"])
def test_sound_for_analysis_is_on_time_whatever_was_read_before(name, tmp_path):
    with Reader(probe(make_video(tmp_path / name, 3, bframes=2))) as reader:
        first = read_sound(reader, 2, 2.5, RATE)
        beyond = read_sound(reader, 2.5, 4, RATE)
        assert abs(lateness(read_sound(reader, 0, 1, RATE), 0.1, 0.1, 0.5)) < 0.002
        assert np.array_equal(read_sound(reader, 2, 2.5, RATE), first)
    assert abs(lateness(first, 0, 2, 0.5)) < 0.002
    assert len(beyond) == 1.5 * RATE
    assert not beyond[-RATE // 2 :].any()


@pytest.mark.parametrize(("second", "dips"), [("GX020042.MP4", False), ("GX010043.MP4", True)])
def test_only_a_real_join_is_faded(second, dips, tmp_path):
    def hum(times, track):
        return 0.4 * np.sin(2 * np.pi * 1000 * times)

    files = [make_video(tmp_path / name, 2, sound=hum) for name in ("GX010042.MP4", second)]
    vsum.summarize(files, "100%", rankers="baseline").write(out := tmp_path / "out.mp4")
    at_join = hear(out)[round(1.999 * RATE) : round(2.001 * RATE)]
    assert (np.abs(at_join).max() < 0.2) == dips


@pytest.mark.parametrize("audio", ["pcm_u8", "pcm_s16le", "pcm_s24le", "pcm_f32le", "aac"])
def test_every_sample_format_is_heard_at_its_level(audio, tmp_path):
    with Reader(probe(make_video(tmp_path / "in.mov", 1, audio=audio))) as reader:
        heard = read_sound(reader, 0.25, 0.75, 48000)
    assert np.abs(heard - warble(np.arange(12000, 36000) / 48000)).mean() < 0.02
