"""Files that differ give one that plays right throughout."""

from fractions import Fraction

import av
import numpy as np
import pytest

from tests.core.media.checking import RATE, assert_exact, hear, lateness, play, shown, write
from tests.videos import make_video, numbered_picture
from vsum import VsumError
from vsum.media import probe


def content(picture):
    """What is inside the black bars, with its place as (left, top)."""
    rows, columns = (np.flatnonzero(picture.max(axis=2).mean(axis=axis) > 20) for axis in (1, 0))
    return picture[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1], (columns[0], rows[0])


def resembles(picture, wanted):
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(wanted), "rgb24")
    scaled = frame.to_ndarray(width=picture.shape[1], height=picture.shape[0])
    return np.abs(picture - scaled.astype(float)).mean() < 10


@pytest.mark.parametrize("container", ["mp4", "mkv"])
def test_other_profiles_rates_and_sound_are_still_copied(container, tmp_path):
    high = make_video(tmp_path / "a.mp4", 1.5, bframes=3)
    baseline = make_video(
        tmp_path / "b.mkv",
        1.5,
        first=500,
        rate=Fraction(24000, 1001),
        gop=12,
        params="cabac=0:8x8dct=0:weightp=0",
        audio="flac",
        sample_rate=22050,
        layout="mono",
    )
    picks = (baseline, 0.5, 1.5), (high, 0.5, 1.5), (baseline, 0, 1)
    write(out := tmp_path / f"out.{container}", *picks)
    assert assert_exact(out, *picks) == 1


def test_a_silent_file_gives_silence_between_others(tmp_path):
    loud = make_video(tmp_path / "a.mp4", 1)
    silent = make_video(tmp_path / "b.mp4", 1, audio=None)
    write(out := tmp_path / "out.mp4", (silent, 0, 1), (loud, 0, 1))
    assert np.abs(hear(out)[: RATE - 400]).max() < 0.001
    assert abs(lateness(hear(out), 1.1, 0.1, 0.8)) < 0.001


@pytest.mark.parametrize("main_rotation", [0, 90, 180])
@pytest.mark.parametrize("rotation", [0, 90, 270])
def test_another_size_or_orientation_is_fitted_upright(main_rotation, rotation, tmp_path):
    main = make_video(tmp_path / "a.mp4", 0.5, rotation=main_rotation, audio=None)
    other = make_video(tmp_path / "b.mov", 0.1, size=(256, 96), rotation=rotation, audio=None)
    write(out := tmp_path / "out.mp4", (other, 0, 0.1), (main, 0, 0.5))
    assert play(out).checksums[3:] == play(main).checksums
    whole, wanted = shown(out)[1], shown(other)[1]
    picture, (left, top) = content(whole)
    height, width = picture.shape[:2]
    assert width / height == pytest.approx(wanted.shape[1] / wanted.shape[0], rel=0.06)
    assert left == 0 or top == 0
    assert (2 * left + width, 2 * top + height) == pytest.approx(whole.shape[1::-1], abs=3)
    assert resembles(picture, wanted)


def test_another_codec_aspect_and_range_are_converted(tmp_path):
    main = make_video(tmp_path / "a.mp4", 1, audio=None)
    wide = {"sample_aspect_ratio": Fraction(2), "color_range": 2}
    other = make_video(
        tmp_path / "b.mov", 0.3, codec="mjpeg", pix_fmt="yuvj422p", video=wide, audio=None
    )
    write(out := tmp_path / "out.mkv", (main, 0, 1), (other, 0, 0.3))
    picture, place = content(shown(out)[-1])
    assert (picture.shape[:2], place) == ((48, 160), (0, 24))
    assert resembles(picture, numbered_picture(8))
    assert not play(out).errors


@pytest.mark.parametrize("main_is_hdr", [False, True])
def test_hdr_and_sdr_are_mapped_to_whichever_leads(main_is_hdr, tmp_path):
    def grey(name, seconds, level, **form):
        flat = np.full((96, 160, 3), level, np.uint8)
        return make_video(tmp_path / name, seconds, draw=lambda _: flat, audio=None, **form)

    # Both are white paper: PQ has it at 58%.
    tags = {"color_trc": 16, "color_primaries": 9, "colorspace": 9}
    display = "mastering-display=G(8500,39850)B(6550,2300)R(35400,14600)WP(15635,16450)L(4000000,1)"
    hdr = grey("hdr.mp4", 0.5, 148, pix_fmt="yuv420p10le", video=tags, params=display)
    sdr = grey("sdr.mp4", 0.5, 250)
    main, other = (hdr, sdr) if main_is_hdr else (sdr, hdr)
    _, notices = write(out := tmp_path / "out.mp4", (main, 0, 0.5), (other, 0, 0.03))
    level = shown(out)[-1].mean()
    assert 135 < level < 160 if main_is_hdr else level > 175
    assert any("HDR" in notice for notice in notices) != main_is_hdr


@pytest.mark.parametrize("matrix", [8, 10, 14], ids=["YCgCo", "constant luminance", "ICtCp"])
def test_colours_that_cannot_be_converted_are_named_as_the_cause(matrix, tmp_path):
    plain, odd = (
        make_video(tmp_path / name, 1, audio=None, video={"colorspace": code})
        for name, code in (("plain.mp4", 1), ("odd.mp4", matrix))
    )
    out = tmp_path / "out.mp4"
    with pytest.raises(VsumError, match=r"odd\.mp4: .* its colours"):
        write(out, (odd, 0, 1), height=48)
    with pytest.raises(VsumError, match=r"odd\.mp4: .* its colours"):
        write(out, (plain, 0, 1), (odd, 0, 0.2))
    with pytest.raises(VsumError, match=r"plain\.mp4: .* the other footage's colours"):
        write(out, (odd, 0, 1), (plain, 0, 0.2))
    write(out, (odd, 0.1, 0.9))
    with av.open(odd) as source, av.open(out) as cut:  # as planes, which need no scaler
        given, kept = (np.array([f.to_ndarray() for f in v.decode(video=0)]) for v in (source, cut))
    assert np.abs(kept - given[3:27].astype(float)).mean() < 2


def test_a_size_change_in_mid_stream_is_fitted(tmp_path):
    first = make_video(tmp_path / "a.ts", 1, audio=None)
    second = make_video(tmp_path / "b.ts", 1, size=(96, 96), first=30, start=1, audio=None)
    (source := tmp_path / "in.ts").write_bytes(first.read_bytes() + second.read_bytes())
    write(out := tmp_path / "out.mp4", (source, 0.5, 1.5))
    pictures = shown(out)
    assert {picture.shape for picture in pictures} == {(96, 160, 3)}
    assert play(out).checksums[:15] == play(first).checksums[15:]
    assert resembles(content(pictures[-1])[0], numbered_picture(44, (96, 96)))
    assert content(pictures[-1])[1] == (32, 0)
    assert probe(out).duration == pytest.approx(1)
