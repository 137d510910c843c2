"""Exactly the frames of the picks, with as many as possible copied."""

import os
import random
import re
from fractions import Fraction

import av
import numpy as np
import pytest

import vsum
from tests.core.media.checking import assert_exact, play, shown, write
from tests.videos import make_video, numbered_picture
from vsum import Segment
from vsum.media import copied_seconds, lossless_end, probe

HEVC = {"codec": "libx265"}
OPEN = {"bframes": 3, "open_gop": True}
STREAMS = {
    "plain.mp4": {},
    "baseline.mp4": {"params": "cabac=0:8x8dct=0:weightp=0"},
    "reordered.mkv": {"bframes": 3},
    "reordered.flv": {"bframes": 2},
    "late.ts": {"bframes": 2, "start": 5000},
    "deep.mov": {"bframes": 3, "pix_fmt": "yuv422p10le"},
    "open.mp4": OPEN,
    "open-references.mkv": {**OPEN, "gop": 16, "params": "ref=4:weightp=2"},
    "open-cavlc.ts": {**OPEN, "gop": 16, "params": "cabac=0:ref=2"},
    "open-interlaced.mp4": {**OPEN, "params": "tff=1:b-pyramid=strict:slices=2"},
    "hevc.mp4": {**HEVC, **OPEN, "gop": 16},
    "hevc-unlike-ours.ts": {**HEVC, **OPEN, "params": "ctu=16:sao=1:temporal-layers=2:ref=3"},
    "hevc-deep.mkv": {**HEVC, "bframes": 3, "pix_fmt": "yuv420p10le", "params": "radl=2"},
}


@pytest.mark.parametrize("name", STREAMS)
def test_random_picks_are_exact_and_their_whole_gops_are_copied(name, tmp_path):
    source = make_video(tmp_path / name, 3, audio=None, **STREAMS[name])
    chance = random.Random(name)
    for container in ("mp4", "mkv"):
        starts = [chance.uniform(0, 1.4) for _ in range(2)]
        picks = [(source, start, start + chance.uniform(1.3, 1.6)) for start in starts]
        out = tmp_path / f"out.{container}"
        note, notices = write(out, *picks)
        share = assert_exact(out, *picks, sound=False)
        assert share >= 0.55
        assert abs(int(note.partition("%")[0]) - 100 * share) < 2
        assert not notices


@pytest.mark.parametrize("params", ["log2-max-poc-lsb=4", "pools=1:wpp=1:ctu=16:slices=2"])
def test_an_open_gop_of_hevc_can_follow_frames_of_the_same_picture_order(params, tmp_path):
    source = make_video(tmp_path / "in.mp4", 2, gop=20, params=params, audio=None, **HEVC, **OPEN)
    picks = (source, 0, 25 / 30), (source, 20 / 30, 2)
    write(out := tmp_path / "out.mp4", *picks)
    assert assert_exact(out, *picks, sound=False) > 0.95


def test_whole_closed_gops_are_copied_packet_for_packet(tmp_path):
    source, out = make_video(tmp_path / "in.mp4", 2, bframes=3), tmp_path / "out.mp4"
    picks = (source, 1.5, 2), (source, 0, 1)
    assert write(out, *picks)[0] == "100% copied losslessly"
    assert assert_exact(out, *picks) == 1

    def packets(path):
        with av.open(str(path)) as container:
            return [bytes(packet) for packet in container.demux(video=0) if packet.size]

    assert packets(out) == packets(source)[45:] + packets(source)[:30]


def test_a_short_pick_in_a_long_gop_has_just_its_frames_and_length(tmp_path):
    source = make_video(tmp_path / "in.mp4", 21, rate=10, gop=200, bframes=3, audio=None)
    write(tmp_path / "out.mp4", (source, 12, 15))
    assert play(tmp_path / "out.mp4").numbers == list(range(120, 150))
    assert probe(tmp_path / "out.mp4").duration == pytest.approx(3)


@pytest.mark.parametrize("name", ["in.mp4", "in.mkv"])
def test_a_pick_that_ends_at_a_cut_has_no_frame_of_the_next_shot(name, tmp_path):
    rate = Fraction(24000, 1001)
    source = make_video(tmp_path / name, 2, rate=rate, gop=12, bframes=2, audio=None)
    picks = [(source, round(7 / float(rate), 3), round(cut / float(rate), 3)) for cut in (24, 31)]
    write(tmp_path / "out.mp4", *picks)
    assert play(tmp_path / "out.mp4").numbers == [*range(7, 24), *range(7, 31)]


def test_picks_that_touch_are_one_run(tmp_path):
    source = make_video(tmp_path / "in.mp4", 1, bframes=2)
    note, _ = write(tmp_path / "out.mp4", (source, 0, 0.3), (source, 0.3, 1))
    assert note.startswith("100%")


def test_uneven_frame_times_are_kept_with_the_sound_in_sync(tmp_path):
    times = np.cumsum([0, *np.random.default_rng(1).choice([0.02, 0.033, 0.15], 50)]).tolist()
    source = make_video(tmp_path / "in.mp4", times=times, bframes=2)
    picks = (source, 1.7, 2.9), (source, 0.2, 1.5)
    for out in (tmp_path / "out.mp4", tmp_path / "out.mkv"):
        write(out, *picks)
        assert assert_exact(out, *picks) > 0.3


def test_a_pick_between_two_frames_is_named(tmp_path):
    source = make_video(tmp_path / "in.mp4", 1, rate=5, audio=None)
    _, notices = write(tmp_path / "out.mp4", (source, 0.25, 0.35), (source, 0.4, 1))
    assert notices == [f"{source}: no frame begins in 0:00.250-0:00.350"]
    with pytest.raises(vsum.VsumError, match="hold no frame"):
        write(tmp_path / "out.mp4", (source, 0.25, 0.35))


@pytest.mark.parametrize(
    ("codec", "name", "container"),
    [
        ("libvpx-vp9", "in.webm", "mp4"),
        ("libvpx", "in.webm", "webm"),
        ("libsvtav1", "in.mp4", "mkv"),
    ],
)
def test_vp8_vp9_and_av1_are_copied_from_a_keyframe_on(codec, name, container, tmp_path):
    source = make_video(tmp_path / name, 2, codec=codec, audio="libopus")
    picks, out = [(source, 1, 1.5), (source, 0.3, 1.2)], tmp_path / f"out.{container}"
    write(out, *picks)
    assert assert_exact(out, *picks) == pytest.approx(36 / 42)


@pytest.mark.parametrize(
    ("codec", "pix_fmt", "name", "container", "written"),
    [
        ("prores", "yuv422p10le", "in.mov", "mov", "prores"),
        ("prores", "yuv422p10le", "in.mov", "mp4", "hevc"),
        ("prores", "yuv422p10le", "in.mov", "mkv", "prores"),
        ("mjpeg", "yuvj422p", "in.avi", "mkv", "mjpeg"),
        ("mjpeg", "yuvj422p", "in.avi", "mp4", "h264"),
        ("libvpx-vp9", "yuv420p", "in.mkv", "mov", "h264"),
        ("libx264", "yuv420p", "in.mov", "webm", "vp9"),
        ("libx264", "yuv420p10le", "in.mov", "webm", "av1"),
        ("mpeg2video", "yuv420p", "in.mkv", "mp4", "h264"),
        ("png", "rgb24", "in.mov", "mp4", "h264"),
    ],
)
def test_a_codec_is_copied_only_where_players_take_it(
    codec, pix_fmt, name, container, written, tmp_path
):
    source = make_video(tmp_path / name, 0.8, codec=codec, pix_fmt=pix_fmt, audio="pcm_s16le")
    out = tmp_path / f"out.{container}"
    write(out, (source, 0.2, 0.7))
    assert probe(out).codec == written
    assert (assert_exact(out, (source, 0.2, 0.7)) == 1) == (written == codec)
    assert np.abs(shown(out)[0] - numbered_picture(6).astype(float)).mean() < 4


@pytest.mark.parametrize(("container", "size"), [("mp4", (161, 97)), ("mov", (162, 98))])
def test_an_odd_size_is_kept_where_a_codec_allows(container, size, tmp_path):
    source = make_video(tmp_path / "in.webm", 0.5, size=(161, 97), codec="libvpx", audio=None)
    write(out := tmp_path / f"out.{container}", (source, 0.1, 0.4))
    assert (probe(out).width, probe(out).height) == size
    assert play(out).numbers == list(range(3, 12))


def test_reencode_copies_nothing_and_loses_little(tmp_path):
    source, out = make_video(tmp_path / "in.mp4", 1, **HEVC), tmp_path / "out.mp4"
    assert write(out, (source, 0, 1), reencode=True)[0] == "0% copied; encoded as H.264"
    assert assert_exact(out, (source, 0, 1)) == 0
    error = np.mean((np.array(shown(out), float) - shown(source)) ** 2)
    assert 10 * np.log10(255**2 / error) > 36


@pytest.mark.parametrize(
    ("rotation", "height", "size"), [(0, 48, (80, 48)), (90, 80, (48, 80)), (0, 720, (160, 96))]
)
def test_height_shrinks_the_picture_as_shown(rotation, height, size, tmp_path):
    source = make_video(tmp_path / "in.mp4", 0.5, rotation=rotation)
    write(out := tmp_path / "out.mp4", (source, 0, 0.5), height=height)
    assert (probe(out).width, probe(out).height) == size
    assert_exact(out, (source, 0, 0.5))


def test_a_long_encoded_pick_is_shared_out_without_a_seam(tmp_path):
    source = make_video(tmp_path / "in.mp4", 15, rate=5, gop=5, bframes=1, audio=None)
    write(out := tmp_path / "out.mkv", (source, 0.3, 15), reencode=True)
    assert assert_exact(out, (source, 0.3, 15), sound=False) == 0


@pytest.mark.parametrize("bframes", [0, 2])
def test_a_summary_can_itself_be_cut(bframes, tmp_path):
    source = make_video(tmp_path / "in.mp4", 2, bframes=bframes, params="cabac=0:ref=2", audio=None)
    write(first := tmp_path / "first.mp4", (source, 0.2, 1.4), (source, 0.7, 2))
    picks = (first, 1.3, 2.4), (first, 0, 1)
    write(second := tmp_path / "second.mp4", *picks)
    assert assert_exact(second, *picks, sound=False) > 0.7


def test_what_would_be_copied_is_known_beforehand(tmp_path):
    path = make_video(tmp_path / "in.mp4", 3, audio=None, gop=30, **HEVC, **OPEN)
    pick = vsum.Segment(probe(path), 1, 2)
    end = lossless_end(pick)
    assert 1.85 < end < 2
    assert copied_seconds(pick) == pytest.approx(end - 1)
    assert copied_seconds(vsum.Segment(pick.source, 1.1, 1.9)) == 0
    write(out := tmp_path / "out.mp4", (path, 1, end))
    assert assert_exact(out, (path, 1, end), sound=False) == 1


def test_a_long_copy_of_open_h264_gops_gets_closed_ones_to_seek_to(tmp_path):
    source = make_video(tmp_path / "in.mp4", 20, rate=6, gop=12, audio=None, **OPEN)
    write(out := tmp_path / "out.mp4", (source, 0, 20))
    assert assert_exact(out, (source, 0, 20), sound=False) > 0.9
    index = probe(out).index
    assert np.diff([*index.keys, len(index.ticks)]).max() <= 8 * 6


@pytest.mark.parametrize(("pix_fmt", "is_faulty"), [("yuv444p", True), ("yuv420p", False)])
def test_what_an_old_x264_coded_wrongly_is_decoded_its_way_and_not_copied(
    pix_fmt, is_faulty, tmp_path
):
    path = make_video(tmp_path / "in.mp4", 1, pix_fmt=pix_fmt, audio=None)
    path.write_bytes(re.sub(rb"x264 - core \d{3}", b"x264 - core 142", path.read_bytes()))
    source = probe(path)
    assert source.index.old_x264 == 142 * is_faulty
    assert copied_seconds(Segment(source, 0.5, 1)) == (0 if is_faulty else 0.5)


@pytest.mark.skipif(not hasattr(os, "sched_getscheduler"), reason="needs Linux")
def test_encoding_av1_as_root_takes_no_real_time_priority(tmp_path):
    before, source = os.sched_getscheduler(0), make_video(tmp_path / "a.mp4", 1, codec="libsvtav1")
    write(tmp_path / "out.mp4", (source, 0.2, 0.9))
    assert os.sched_getscheduler(0) == before != os.SCHED_FIFO
