"""A film's picture: what changes is right, and the rest is still copied."""

import random
from dataclasses import replace
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

import vsum
from tests.core.media.checking import described, play, shown
from tests.videos import make_video
from vsum.media import probe, write_video

RED, BLUE = (200, 40, 40), (40, 40, 200)
DISSOLVE = vsum.Transition("dissolve", 0.4)


def plain(path, colour, size=(160, 96), seconds=1, **choices):
    picture = np.full((size[1], size[0], 3), colour, np.uint8)
    return probe(
        make_video(path, seconds, size=size, draw=lambda _: picture, audio=None, **choices)
    )


def clip(source, start=0, end=None, **choices):
    return vsum.Clip(vsum.Segment(source, start, end or source.duration), **choices)


def film(out, *clips, settings=None, **choices):
    timeline, settings = vsum.Timeline(clips, **choices), vsum.WriteSettings(**settings or {})
    return write_video(timeline, out, out.suffix[1:], settings, vsum.Monitor())


@pytest.mark.parametrize("seed", range(6))
def test_only_the_frames_of_effects_and_their_gops_change(seed, tmp_path):
    chance = random.Random(seed)
    coding = [{}, {"bframes": 3}, {"bframes": 3, "codec": "libx265", "open_gop": True}][seed % 3]
    source = probe(make_video(tmp_path / "a.mp4", 8, gop=10, audio=None, **coding))
    firsts = [chance.randrange(180) for _ in range(4)]
    ranges = [range(first, first + chance.choice([1, 7, 45, 60])) for first in firsts]
    kinds = [vsum.Transition(chance.choice(["dissolve"] * 3 + ["fade"]), 0.4) for _ in ranges]
    clips = [
        clip(source, one.start / 30, one.stop / 30, transition=kind)
        for one, kind in zip(ranges, kinds, strict=True)
    ]
    assert "missing" not in film(tmp_path / "out.mp4", *clips)
    before, after, at = play(source.path), play(tmp_path / "out.mp4"), 0
    assert not after.errors and described(tmp_path / "out.mp4").count == 1
    assert after.times == pytest.approx(np.arange(sum(map(len, ranges))) / 30, abs=0.001)
    for one in ranges:
        assert after.numbers[at : at + len(one)][6:-6] == list(one)[6:-6]
        assert (
            after.checksums[at : at + len(one)][20:-16]
            == before.checksums[one.start : one.stop][20:-16]
        )
        at += len(one)


def test_a_dissolve_is_centred_on_the_cut_and_shows_nothing_beyond_the_picks(tmp_path):
    def draw(number):
        return np.full((96, 160, 3), [RED, (0, 255, 0), BLUE][number // 30], np.uint8)

    source = probe(make_video(tmp_path / "a.mp4", 3, draw=draw, audio=None))
    film(out := tmp_path / "out.mp4", clip(source, 0, 1), clip(source, 2, 3, transition=DISSOLVE))
    red, green, _ = np.mean(shown(out), axis=(1, 2)).T
    assert len(red) == 60 and green.max() < 45 and (np.diff(red) < 2).all()
    assert red[[24, 30, 36]] == pytest.approx([200, 120, 40], abs=5)


def test_fades_go_to_black_at_the_ends_and_between_clips(tmp_path):
    source, dip = plain(tmp_path / "a.mp4", RED, seconds=3), vsum.Transition("fade", 0.4)
    clips = clip(source, 0, 1), clip(source, 2, 2.9, transition=dip), clip(source, 1.2, 1.3)
    film(out := tmp_path / "out.mp4", *clips, fade_in=0.3, fade_out=0.4)
    red = np.mean(shown(out), axis=(1, 2))[:, 0]
    assert red[[0, 15, 30, 42, 54, 59]] == pytest.approx([0, 200, 0, 200, 100, 0], abs=8)


@pytest.mark.parametrize("rotation", [0, 90, 180, -90])
@pytest.mark.parametrize("aspect", [None, Fraction(1)])
def test_a_moving_crop_is_of_the_upright_picture(rotation, aspect, tmp_path):
    rows, columns = np.mgrid[:128, :192]
    stored = np.dstack([columns, 1.5 * rows, rows * 0 + 99]).astype(np.uint8)
    path = make_video(
        tmp_path / "a.mp4", 0.5, size=(192, 128), draw=lambda _: stored, rotation=rotation
    )
    source, whole = probe(path), shown(path)[0].astype(float)
    width, height = (64 / source.width, 64 / source.height) if aspect else (0.5, 0.5)
    keys = vsum.Crop(0, 0, 0, width, height), vsum.Crop(0.4, 0.5, 0.25, 0.5 + width, 0.25 + height)
    film(out := tmp_path / "out.mp4", moving := clip(source, crop=keys), aspect=aspect)
    for number, picture in enumerate(shown(out)):
        _, left, top, right, bottom = moving.crop_at(number / 30)
        for y, x in (0.1, 0.1), (0.8, 0.6):
            place = (
                (top + y * (bottom - top)) * source.height,
                (left + x * (right - left)) * source.width,
            )
            found = picture[int(y * picture.shape[0]), int(x * picture.shape[1])]
            assert found == pytest.approx(whole[int(place[0]), int(place[1])], abs=8)
    assert (picture.shape[0] == picture.shape[1]) == bool(aspect)


@pytest.mark.parametrize("coding", [{}, {"codec": "libx265", "pix_fmt": "yuv420p10le"}])
def test_blur_takes_the_place_of_bars(coding, tmp_path):
    wide = plain(tmp_path / "a.mp4", RED, **coding)
    tall = plain(tmp_path / "b.mp4", BLUE, rotation=90)
    clips = clip(wide), clip(tall, 0, 0.1, fill="blur"), clip(tall, 0.5, 0.6)
    note = film(out := tmp_path / "out.mp4", *clips)
    assert "83% copied" in note
    blurred, barred = shown(out)[31], shown(out)[34]
    assert blurred[48, 80] == pytest.approx(BLUE, abs=6) and barred[48, 5].max() < 6
    assert blurred[:, :40, 2].min() > 150 and blurred[:, -40:, 2].min() > 150


@pytest.mark.parametrize("rotation", [0, 90, 180, -90])
def test_a_title_is_upright_and_only_there_in_its_time(rotation, tmp_path):
    source = plain(tmp_path / "a.mp4", BLUE, (256, 256), 1.5, rotation=rotation)
    note = film(out := tmp_path / "out.mp4", clip(source), titles=(vsum.Title("L", 0, 0.5),))
    pictures = shown(out)
    rows, columns = np.nonzero(pictures[7][..., 0] > 180)
    assert rows.min() > 128 and abs(columns.mean() - 128) < 8
    assert np.median(rows) > np.ptp(rows) / 2 + rows.min()  # its foot is below
    assert np.median(columns) < np.ptp(columns) / 2 + columns.min()  # and its stem at the left
    assert pictures[15][..., 0].max() < 60 and "66% copied" in note


def test_a_small_clip_does_not_shrink_a_film(tmp_path):
    small, large = plain(tmp_path / "a.mp4", RED), plain(tmp_path / "b.mp4", RED, (1200, 720), 0.1)
    film(out := tmp_path / "out.mp4", clip(small, 0, 0.2), clip(large), fade_in=0.1)
    assert play(out).first.height == 720


def test_a_clock_ticks_each_second(tmp_path):
    clock = vsum.Title("", 0, 2, "corner", "2026-06-01T22:00:00.5")
    source = plain(tmp_path / "a.mp4", BLUE, (320, 180), 2)
    film(out := tmp_path / "out.mp4", clip(source), titles=(clock,))
    changes = np.abs(np.diff(np.array(shown(out), float), axis=0)).max(axis=(1, 2, 3))
    assert np.flatnonzero(changes > 100).tolist() == [14, 44]


def test_a_shared_video_is_plain_upright_h264_of_at_most_1080p_and_60_frames(tmp_path):
    coding = {"codec": "libx265", "pix_fmt": "yuv422p10le", "rotation": 90, "rate": 120}
    film(
        out := tmp_path / "out.mp4",
        clip(plain(tmp_path / "a.mp4", RED, (2400, 96), 0.1, **coding)),
        share=0,
    )
    with av.open(str(out)) as container:
        frames = list(container.decode(video=0))
        assert container.streams.video[0].codec_context.name == "h264"
    facts = frames[0].format.name, frames[0].rotation, frames[0].width, frames[0].height
    assert facts == ("yuv420p", 0, 76, 1920) and len(frames) == 6


@pytest.mark.parametrize("size", [50_000, 200_000])
def test_a_size_is_met_even_by_noise_and_gives_the_same_frames_each_time(size, tmp_path):
    def draw(number):
        return np.random.default_rng(number).integers(0, 256, (96, 160, 3), np.uint8)

    source = probe(make_video(tmp_path / "a.mp4", 3, draw=draw))
    clips = [clip(source, start / 2, start / 2 + 0.4) for start in range(6)]
    clips[1] = replace(clips[1], transition=DISSOLVE)
    for jobs in (1, 4):
        film(tmp_path / f"{jobs}.mp4", *clips, share=size, settings={"jobs": jobs})
    assert 0.4 * size < (tmp_path / "1.mp4").stat().st_size < size
    assert play(tmp_path / "1.mp4").checksums == play(tmp_path / "4.mp4").checksums


@pytest.mark.parametrize("gop", [1, 15])
def test_effects_play_over_a_frame_that_is_held_for_long(gop, tmp_path):
    red = plain(tmp_path / "a.mp4", RED, times=[0, 2, 2.04, 2.08], gop=gop)
    blue = plain(tmp_path / "b.mp4", BLUE, times=[0, 2, 2.04, 2.08], gop=gop)
    clips = clip(red, 0, 2), clip(blue, 0, 2, transition=DISSOLVE)
    report = film(out := tmp_path / "out.mp4", *clips, fade_in=0.3, fade_out=0.3)
    played, reds = play(out), np.mean(shown(out), axis=(1, 2))[:, 0]
    on_screen = np.searchsorted(played.times, [0.01, 0.5, 1.7, 2.01, 2.4, 3.6, 3.99]) - 1
    assert reds[on_screen] == pytest.approx([0, 200, 200, 120, 40, 40, 0], abs=8)
    assert not played.errors and not report.missing and len(reds) < 45


@pytest.mark.parametrize("share", [None, vsum.ANY_SIZE])
def test_untagged_video_and_a_photo_in_one_film_keep_their_colours(share, tmp_path):
    Image.new("RGB", (160, 96), RED).save(tmp_path / "a.png")
    clips = clip(plain(tmp_path / "a.mp4", RED), 0, 0.2), clip(probe(tmp_path / "a.png"), 0, 0.1)
    film(out := tmp_path / "out.mp4", *clips, share=share)
    assert np.mean(shown(out), axis=(1, 2))[[0, -1]] == pytest.approx(np.array([RED] * 2), abs=6)
