"""The files of Dahua's recorders, which have a clock of their own in every chunk."""

import random
import struct
from datetime import datetime, timedelta

import av
import numpy as np
import pytest

import vsum
from tests.core.media.checking import RATE, hear, lateness, play, write
from tests.videos import make_video, warble
from vsum.inputs.files import footage_files
from vsum.media import probe

NOON = datetime(2024, 6, 1, 12, 0, 0, 730_000)
CODEC_IDS = {"h264": 8, "hevc": 12}


def frames_of(path, **form):
    make_video(path, 4, rate=25, gop=25, size=(96, 64), audio=None, **form)
    with av.open(str(path)) as container:
        return [(bytes(one), one.is_keyframe) for one in container.demux() if one.size]


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    return frames_of(tmp_path_factory.mktemp("dav") / "in.h264")


def chunk(kind, number, date, counter, extension, data):
    day = date.year - 2000 << 26 | date.month << 22 | date.day << 17
    stamp = day | date.hour << 12 | date.minute << 6 | date.second
    size = 32 + len(extension) + len(data)
    fields = kind, number, size, stamp, counter % 65536, len(extension)
    header = struct.pack("<4sB3xIIIHBx", b"DHAV", *fields)
    return header + extension + data + struct.pack("<4sI", b"dhav", size)


def recording(frames, clocks=lambda n: (40 * n, 63000 + 40 * n), codec="h264"):
    """`clocks(n)` gives a frame's milliseconds since `NOON`, and its counter."""
    data = b""
    for number, (frame, is_key) in enumerate(frames):
        elapsed, counter = clocks(number)
        times = number, NOON + timedelta(milliseconds=elapsed), counter
        form = bytes([0x80, 0, 12, 8, 0x81, 0, CODEC_IDS[codec], 25])
        data += chunk(0xFD, *times, form, frame) if is_key else chunk(0xFC, *times, b"", frame)
        sound = 32767 * warble((320 * number + np.arange(320)) / RATE)
        data += chunk(0xF0, *times, bytes([0x83, 1, 0x10, 2]), sound.astype("<i2").tobytes())
    return data


def assert_cut_right(path, out, late=0):
    note, _ = write(out, (path, 2.59 + late, 3.99 + late), (path, 0.19, 1.99))
    result = play(out)
    assert result.numbers == [*range(65, 100), *range(5, 50)]
    assert result.times == pytest.approx(np.arange(80) / 25, abs=0.002)
    for at, source_time in ((0.1, 2.7), (1.45, 0.25), (2.5, 1.3)):
        assert abs(lateness(hear(out), at, source_time, 0.5)) < 0.002
    assert note.startswith("62% copied")


@pytest.mark.parametrize(
    ("clocks", "pause"),
    [
        (lambda n: (40 * n, 63000 + 40 * n), 0),
        (lambda n: (40 * n, 0), 0),
        (lambda n: (40 * n - 3_600_000 * (n >= 40), 40 * n), 0),
        (lambda n: (40 * n + 200_000 * (n >= 50),) * 2, 200),
        (lambda n: (40 * n - 90_000 * (n >= 50), 40 * n + 30000 * (n >= 50)), 0),
    ],
    ids=["wrapping", "no counter", "clock set back", "pause", "joined"],
)
def test_times_sound_and_date(clocks, pause, frames, tmp_path):
    (path := tmp_path / "12.00.00-12.00.04[M][0@0][0].dav").write_bytes(recording(frames, clocks))
    assert footage_files([tmp_path]) == [path]
    source = probe(path)
    assert (source.duration, source.rate, source.damage) == (pytest.approx(4 + pause), 25, ())
    assert source.recorded == "2024-06-01T12:00:00"
    assert_cut_right(path, tmp_path / "out.mp4", pause)


@pytest.mark.parametrize(
    ("codec", "form"), [("hevc", {"codec": "libx265"}), ("h264", {"bframes": 2})]
)
def test_other_codings_after_a_header(codec, form, tmp_path):
    data = recording(frames_of(tmp_path / f"in.{codec}", **form), codec=codec)
    (path := tmp_path / "in.dav").write_bytes(b"DAHUA".ljust(1024, b"\0") + data)
    assert_cut_right(path, tmp_path / "out.mp4")


def test_a_hole_is_named_and_keeps_the_times_after_it(frames, tmp_path):
    data = bytearray(recording(frames))
    first, last = (len(recording(frames[:count])) for count in (30, 45))
    data[first:last] = bytes(last - first)
    (path := tmp_path / "in.dav").write_bytes(data)
    assert probe(path).damage[0].startswith("damaged")
    write(out := tmp_path / "out.mp4", (path, 2, 4))
    assert play(out).numbers == list(range(50, 100))
    assert abs(lateness(hear(out), 0.5, 2.5, 0.5)) < 0.002
    path.write_bytes(data[:first].ljust(len(data), b"\0"))
    assert probe(path).damage == ("cut short; nothing can be read after 0:01.2",)


def test_mangled_recordings_are_used_or_refused_but_never_crash(frames, tmp_path):
    chance, whole = random.Random(1), recording(frames[:40])
    headers = [at for at in range(len(whole)) if whole.startswith(b"DHAV", at)]
    for _ in range(12):
        data = bytearray(whole[: chance.randrange(len(whole) // 2, len(whole))])
        for at in chance.sample(headers[:30], 6):
            data[at + chance.randrange(32)] = chance.randrange(256)
        (path := tmp_path / "in.dav").write_bytes(data)
        try:
            write(tmp_path / "out.mp4", (path, 0.2, 1))
        except vsum.VsumError as error:
            assert str(error).startswith(f"{path}: ")
