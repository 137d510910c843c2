"""Files that break tools of this kind are read exactly, or refused in one line."""

import os
import random
import re
import struct
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest

from tests.core.media.checking import (
    RATE,
    assert_exact,
    hear,
    lateness,
    play,
    remux,
    with_bytes,
    write,
)
from tests.videos import grey, make_video, number_in
from vsum import VsumError
from vsum.media import Reader, probe, read_sound


def numbers(reader, start, end):
    return [number_in(grey(frame)) for frame in reader.frames(start, end)]


LIVE = {"live": "1"}
FRAGMENTS = {"movflags": "frag_keyframe+empty_moov+default_base_moof"}
KINDS = {
    "plain.mp4": {},
    "reordered.mp4": {"bframes": 3},
    "fragments.mp4": {"bframes": 2, "options": FRAGMENTS},
    "indexed-fragments.mp4": {"options": {"movflags": "dash+global_sidx"}},
    "late.mkv": {"bframes": 3, "start": 3600},
    "wrapping.ts": {"bframes": 2, "start": 2**33 / 90000 - 1},
    "browser.webm": {"codec": "libvpx", "options": LIVE},
    "raw.h264": {"bframes": 2},
    "raw.hevc": {"codec": "libx265", "bframes": 3, "open_gop": True},
    "reordered.avi": {"bframes": 2},
    "packed.wmv": {"codec": "wmv2", "gop": 3},
    "disc.mpg": {"codec": "mpeg2video", "bframes": 2},
    "refreshing.mp4": {"params": "intra-refresh=1:ref=1"},
}


@pytest.mark.parametrize("name", KINDS)
def test_any_range_gives_exactly_its_frames(name, tmp_path):
    source = probe(make_video(tmp_path / name, 2, audio=None, **KINDS[name]))
    assert (source.duration, source.rate) == (pytest.approx(2, abs=0.002), 30)
    assert not source.damage
    chance = random.Random(name)
    with Reader(source) as reader:
        for _ in range(8):
            first, last = sorted(chance.sample(range(61), 2))
            start, end = (first - 0.3) / 30, (last - 0.3) / 30
            assert numbers(reader, start, end) == list(range(first, last))
            times, _ = reader.frame_times(start, end)
            assert times == pytest.approx(np.arange(first, last) / 30, abs=0.001)
    write(out := tmp_path / "out.mp4", (source.path, 0.39, 1.79))
    assert play(out).numbers == list(range(12, 54))


def test_a_file_with_no_index_reports_progress_and_an_indexed_one_is_not_read(tmp_path):
    for name, is_scanned in (("in.h264", True), ("in.mp4", False)):
        path = make_video(tmp_path / name, 10, size=(32, 32), audio=None)
        source = probe(path, (positions := []).append)
        assert source.index.scanned == is_scanned
        assert (max(positions, default=0) > path.stat().st_size / 2) == is_scanned


def test_portrait_and_anamorphic_sizes_are_as_shown(tmp_path):
    wide = {"sample_aspect_ratio": Fraction(3, 2)}
    source = probe(make_video(tmp_path / "in.mov", 0.1, rotation=90, video=wide, audio=None))
    assert (source.width, source.height) == (96, 240)


def test_an_edit_list_hides_frames_and_keeps_sound_in_sync(tmp_path):
    path = make_video(tmp_path / "in.mp4", 2, bframes=2, start=-0.3)
    with Reader(source := probe(path)) as reader:
        assert numbers(reader, 0, 0.1) == [9, 10, 11]
        assert abs(lateness(read_sound(reader, 0, 1, RATE), 0.1, 0.4, 0.5)) < 0.002
    assert source.duration == pytest.approx(1.7)
    write(out := tmp_path / "out.mp4", (path, 0, 1.7))
    assert play(out).numbers == list(range(9, 60))
    assert abs(lateness(hear(out), 1, 1.3, 0.5)) < 0.002


@pytest.mark.parametrize("shown", [32, 33, 34, 35])
def test_an_edit_list_may_hide_a_frame_that_others_need(shown, tmp_path):
    form = {"bframes": 3, "open_gop": True, "codec": "libx265", "audio": None}
    data = bytearray(make_video(path := tmp_path / "in.mp4", 1.4, **form).read_bytes())
    scale = int.from_bytes(data[data.rindex(b"mvhd") + 16 :][:4])
    at = data.rindex(b"elst") + 12
    data[at : at + 4] = (shown * scale // 30).to_bytes(4)
    path.write_bytes(data)
    write(out := tmp_path / "out.mp4", (path, 1, 2))
    assert play(out).numbers == list(range(30, shown))
    assert_exact(out, (path, 1, 2), sound=False)


def test_repeated_timestamps_lose_no_frame(tmp_path):
    def repeat(packet, number):
        if number in (7, 15, 20):
            packet.pts = packet.dts = packet.pts - packet.duration
        return packet

    path = remux(make_video(tmp_path / "plain.mp4", 1), tmp_path / "in.mkv", repeat)
    for out in (tmp_path / "out.mp4", tmp_path / "out.mkv"):
        write(out, (path, 0.1, 1))
        assert_exact(out, (path, 0.1, 1))


@pytest.mark.parametrize(("restart", "begins"), [(0, 2), (100 + 7, 7)])
def test_a_jump_in_mpeg_ts_keeps_picture_and_sound_together(restart, begins, tmp_path):
    first = make_video(tmp_path / "a.ts", 2, start=100, bframes=2)
    second = make_video(tmp_path / "b.ts", 2, start=restart, first=60, bframes=2)
    (path := tmp_path / "in.ts").write_bytes(first.read_bytes() + second.read_bytes())
    assert probe(path).duration == pytest.approx(begins + 2)
    write(out := tmp_path / "out.mp4", (path, begins + 1.2, begins + 2), (path, 1.2, begins + 1))
    assert play(out).numbers == [*range(96, 120), *range(36, 90)]
    heard = hear(out)
    for at, source_time in ((0.1, 1.3), (0.9, 1.3), (begins - 0.4 + 0.3, 0.3)):
        assert abs(lateness(heard, at, source_time, 0.5)) < 0.002


def test_neither_a_pause_nor_a_stray_timestamp_is_a_new_clock(tmp_path):
    times = [number / 30 + 20 * (number > 9) for number in range(30)]
    paused = probe(make_video(tmp_path / "a.mkv", times=times, bframes=3, audio=None))
    assert np.sort(paused.index.ticks) / 1000 == pytest.approx(times, abs=0.001)
    data = bytearray(make_video(tmp_path / "b.ts", 1, audio=None).read_bytes())
    header = [found.start() for found in re.finditer(b"\0\0\1\xe0", data)][20]
    data[header + 10] ^= 0x40  # a high bit of its timestamp
    (stray := tmp_path / "b.ts").write_bytes(data)
    assert probe(stray).duration == pytest.approx(1)


def test_sound_that_ends_early_is_not_sought_to_the_end_of_the_file(tmp_path):
    whole, path = make_video(tmp_path / "a.ts", 12, rate=5, gop=5), tmp_path / "b.ts"
    with av.open(str(whole)) as old, av.open(str(path), "w") as new:
        streams = [new.add_stream_from_template(stream) for stream in old.streams]
        for packet in old.demux():
            if packet.size and (packet.stream.type == "video" or packet.pts < 90000):
                packet.stream = streams[packet.stream.index]
                new.mux(packet)
    with Reader(probe(path)) as reader:
        assert not read_sound(reader, 2, 3, RATE).any()
        assert next(reader.container.demux(reader.stream)).size


@pytest.mark.parametrize("name", ["in.mp4", "in.mkv"])
@pytest.mark.parametrize("broken", [20, 30])
def test_one_damaged_packet_is_named_once_and_the_rest_is_used(name, broken, tmp_path):
    def damage(packet, number):
        return with_bytes(packet, b"\xff" * packet.size) if number == broken else packet

    path = remux(make_video(tmp_path / "plain.mp4", 2), tmp_path / name, damage)
    _, notices = write(out := tmp_path / "out.mp4", (path, 0, 2))
    said = [*probe(path).damage, *(notice.removeprefix(f"{path}: ") for notice in notices)]
    assert said == [f"damaged at 0:0{broken / 30:.1f}; the rest is used"]
    result = play(out)
    assert len(result.numbers) >= 45
    assert result.numbers[:20] + result.numbers[-15:] == [*range(20), *range(45, 60)]
    assert abs(lateness(hear(out), 1.5, 1.5, 0.4)) < 0.002


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("in.mp4", {"options": {"movflags": "faststart"}}),
        ("in.mkv", {"bframes": 2}),
        ("in.avi", {"codec": "mpeg4", "audio": "pcm_s16le", "sample_rate": 8000}),
    ],
)
def test_a_file_cut_short_says_where_it_ends(name, form, tmp_path):
    path = make_video(tmp_path / name, 3, **form)
    os.truncate(path, path.stat().st_size // 2)
    source = probe(path)
    assert 1 < source.duration < 2
    assert source.damage == (f"cut short; nothing can be read after 0:0{source.duration:.1f}",)
    write(out := tmp_path / "out.mp4", (path, 0, 3))
    assert play(out).numbers[:30] == list(range(30))


def test_mangled_files_are_used_or_refused_but_never_crash(tmp_path):
    chance = random.Random(1)
    for name in ("in.mp4", "in.mkv", "in.ts"):
        whole = make_video(tmp_path / name, 1, size=(64, 64), bframes=2, open_gop=True).read_bytes()
        for _ in range(8):
            data = bytearray(whole)
            for at in chance.sample(range(len(data) - 40), 6):
                data[at : at + 40] = chance.randbytes(40)
            (path := tmp_path / f"mangled-{name}").write_bytes(data)
            try:
                write(out := tmp_path / "out.mp4", (path, 0.2, 1))
            except VsumError as error:
                assert str(error).startswith(f"{path}: ")
                assert "\n" not in str(error)
            else:
                assert probe(out).duration > 0


def sound_only(path):
    with av.open(str(path), "w") as output:
        stream = output.add_stream("aac", 8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 4000), np.float32), "fltp", "mono")
        frame.sample_rate = 8000
        output.mux(stream.encode(frame) + stream.encode(None))


def unfinished(path):
    data = make_video(path, 0.3, audio=None).read_bytes()
    path.write_bytes(data[: data.index(b"moov") - 4])


def playlist(text):
    def make(path):
        make_video(path.with_name("real.ts"), 0.2, audio=None)
        path.write_text(text)

    return make


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("in.mp4", unfinished, "index is missing"),
        ("in.mp4", Path.touch, "empty"),
        ("in.mp4", lambda path: path.write_text("Dear diary\n" * 500), "not a video"),
        ("in.txt", lambda path: path.write_text("Dear diary\n" * 500), "not a video"),
        ("in.m4a", sound_only, "sound but no video"),
        ("in.mp4", lambda path: None, "No such file"),
        ("in.mp4", os.mkfifo, "a pipe or a device"),
        (
            "in.m3u8",
            playlist("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nreal.ts\n"),
            "playlist",
        ),
        ("in.mp4", playlist("ffconcat version 1.0\nfile real.ts\n"), "playlist"),
    ],
)
def test_what_is_not_footage_is_refused_in_one_line(name, make, cause, tmp_path):
    make(path := tmp_path / name)
    with pytest.raises(VsumError, match=cause) as refusal:
        probe(path)
    assert str(refusal.value).startswith(f"{path}: ")


@pytest.mark.parametrize("address", ["file://{}", "concat:{0}|{0}", "subfile,,start,0,end,0,,:{}"])
def test_a_url_or_protocol_is_refused_though_ffmpeg_could_read_it(address, tmp_path):
    real = make_video(tmp_path / "in.ts", 0.1, audio=None)
    with pytest.raises(VsumError, match="an input is a local file"):
        probe(Path(address.format(real)))


def test_odd_names_are_plain_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = make_video(tmp_path / "plain.mp4", 0.2, audio=None).read_bytes()
    names = [
        "a b",
        "'\"",
        "[b]",
        "%d",
        "%03d",
        "pipe:0",
        "12:30",
        "-y",
        "旅行",
        "\x1b[31m\n",
        "\udcff",
    ]
    for name in names:
        (path := Path(f"{name}.mp4")).write_bytes(data)
        write(out := Path(f"{name}-out.mp4"), (path, 0, 0.1))
        assert probe(out).duration == pytest.approx(0.1)


def test_the_main_picture_is_not_cover_art_or_a_thumbnail(tmp_path):
    path = tmp_path / "in.mp4"
    with av.open(str(path), "w") as output:
        sizes = {"thumbnail": (64, 48), "cover": (320, 320), "main": (160, 96)}
        for name, (width, height) in sizes.items():
            codec = "png" if name == "cover" else "libx264"
            stream = output.add_stream(codec, 30, width=width, height=height)
            if name == "cover":
                stream.codec_context.pix_fmt = "rgb24"
                stream.disposition = av.stream.Disposition.attached_pic.value
            else:
                stream.disposition = av.stream.Disposition.default.value
        for stream, name in zip(output.streams, sizes, strict=True):
            for _ in range(1 if name == "cover" else 5):
                black = np.zeros((48, 64, 3), np.uint8)
                output.mux(stream.encode(av.VideoFrame.from_ndarray(black, "rgb24")))
            output.mux(stream.encode(None))
    assert (probe(path).width, probe(path).height) == (160, 96)
    _, notices = write(tmp_path / "out.mp4", (path, 0, 1))
    assert notices == ["not in the summary: other video tracks, cover art"]


@pytest.mark.parametrize(
    ("tags", "recorded"),
    [
        ({"creation_time": "2024-05-06T07:08:09Z"}, "2024-05-06T07:08:09+00:00"),
        ({"creation_time": "2025-01-01T00:00:00Z", "date": "2024"}, "2025-01-01T00:00:00+00:00"),
        ({"creation_time": "1970-01-02T00:00:00Z"}, None),
    ],
)
def test_the_recording_date_and_timecode(tags, recorded, tmp_path):
    tags = {**tags, "timecode": "01:02:03;04"}
    rate = Fraction(30000, 1001)
    source = probe(make_video(tmp_path / "in.mov", 0.1, rate=rate, tags=tags, audio=None))
    assert (source.recorded, source.timecode) == (recorded, "01:02:03;04")


def hilight(time, kind):
    return struct.pack(">3I", time, time, time) + struct.pack(">2if", 1, 2, 3) + kind + bytes(8)


@pytest.mark.parametrize(
    ("box", "notes"),
    [
        (b"HMMT", struct.pack(">6I", 3, 400, 900, 5000, 700, 0)),
        (
            b"GPMF",
            b"DEVC\0\1\0\0RMRKc\1\0\4MANLHLMT?\x24\0\3"
            + hilight(400, b"MANL")
            + hilight(700, b"SMIL")
            + hilight(900, b"MANL"),
        ),
    ],
)
def test_gopro_hilights_are_read(box, notes, tmp_path):
    data = bytearray(make_video(tmp_path / "in.mp4", 1, audio=None).read_bytes())
    for parent in (b"moov", b"udta"):  # the last of each ends where the file does
        at = data.rindex(parent) - 4
        data[at : at + 4] = (len(data) - at + 8 + len(notes)).to_bytes(4)
    (path := tmp_path / "GX010001.MP4").write_bytes(
        data + (8 + len(notes)).to_bytes(4) + box + notes
    )
    assert probe(path).highlights == (0.4, 0.9)


@pytest.fixture(scope="module")
def long_take(tmp_path_factory):
    return make_video(tmp_path_factory.mktemp("holes") / "whole.mkv", 16, size=(320, 192))


@pytest.mark.parametrize("name", ["in.ts", "in.mkv", "in.flv"])
@pytest.mark.parametrize("hole", [(0.4, 0.6), (0.5, 1)])
def test_a_hole_is_never_silent(name, hole, long_take, tmp_path):
    path = remux(long_take, tmp_path / name)
    assert not probe(path).damage
    data = bytearray(path.read_bytes())
    first, last = (int(share * len(data)) for share in hole)
    data[first:last] = bytes(last - first)
    path.write_bytes(data)
    source = probe(path)
    assert source.damage
    assert source.duration > (15 if name == "in.ts" and hole[1] < 1 else 5)


@pytest.mark.parametrize("name", ["in.ts", "in.m2ts"])
def test_padding_through_a_pause_is_no_hole(name, tmp_path):
    times = [number / 10 + 3 * (number >= 10) for number in range(40)]
    form = {"rate": 10, "gop": 5, "audio": None, "options": {"muxrate": "400k"}}
    path = make_video(tmp_path / name, times=times, **form)
    assert not probe(path).damage
    data = bytearray(path.read_bytes())
    first, last = len(data) * 7 // 10, len(data) * 9 // 10
    data[first:last] = bytes(last - first)
    path.write_bytes(data)
    assert probe(path).damage


def test_a_damaged_start_is_named(tmp_path):
    path = make_video(tmp_path / "in.mp4", 6, audio=None)
    data, index = bytearray(path.read_bytes()), probe(path).index
    data[index.positions[0] : index.positions[4]] = bytes(index.positions[4] - index.positions[0])
    path.write_bytes(data)
    assert "first 2.0 s" in probe(path).damage[0]
