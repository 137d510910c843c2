"""ffconcat, mpv's EDL and chapters, read back by ffmpeg and mpv themselves."""

import json
import shutil
import subprocess
from fractions import Fraction
from itertools import accumulate, pairwise

import numpy as np
import pytest

import vsum
from tests.videos import frame_numbers, make_video, number_in

CONCAT = ("-f", "concat", "-safe", "0")


def run(program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    command = [program, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, timeout=120).stdout


def numbers(raw):
    return [number_in(picture) for picture in np.frombuffer(raw, np.uint8).reshape(-1, 32, 48)]


def concatenated(script):
    exact = (
        "-segment_time_metadata",
        "1",
        "-i",
        script,
        "-vf",
        "select=concatdec_select,scale=48:32",
    )
    raw = "-an", "-vsync", "passthrough", "-pix_fmt", "gray", "-f", "rawvideo", "-"
    return numbers(run("ffmpeg", "-v", "error", "-copyts", *CONCAT, *exact, *raw))


def played(playlist):
    raw = playlist.with_suffix(".raw")
    encoding = "--of=rawvideo", "--ovc=rawvideo", "--vf=scale=48:32,format=gray", f"--o={raw}"
    run(
        "mpv", "--no-config", "--load-scripts=no", "--really-quiet", "--aid=no", *encoding, playlist
    )
    return numbers(raw.read_bytes())


def chapters_in(path):
    found = json.loads(run("ffprobe", "-v", "error", "-show_chapters", "-of", "json", path))
    return found["chapters"]


def test_ffmpeg_plays_the_frames(cut, tmp_path):
    assert concatenated(cut.write(tmp_path / "a.ffconcat")) == cut.frames


def test_mpv_plays_the_frames(cut, tmp_path):
    assert played(cut.write(tmp_path / "a.mpv.edl")) == cut.frames


def test_ffmpeg_reads_the_chapters(cut, tmp_path):
    chapters = chapters_in(cut.write(tmp_path / "a.ffmetadata"))
    ends = [
        [round(Fraction(c[n]) * cut.rate) for n in ("start_time", "end_time")] for c in chapters
    ]
    lengths = [last - first for first, last in cut.picks]
    assert list(map(tuple, ends)) == list(pairwise(accumulate(lengths, initial=0)))
    assert chapters[1]["tags"]["title"] == f"{cut.path.name} at 0:00.0"


def test_chapters_can_mark_the_footage(listed, tmp_path, vsum_command):
    listed([make_video(tmp_path / "a.mp4", 3, audio=None)], [(0, 2, 3), (0, 0.5, 1)])
    assert not vsum_command("list.json", "--set=chapters.in_footage=yes", "-o", "a.ffmeta").status
    ends = [(one["start_time"], one["end_time"]) for one in chapters_in("a.ffmeta")]
    assert ends == [("0.500000", "1.000000"), ("2.000000", "3.000000")]


@pytest.mark.parametrize("extension", ["mp4", "mkv"])
def test_timestamps_need_not_begin_at_zero(extension, listed, tmp_path):
    path = make_video(tmp_path / f"a.{extension}", 3, rate=25, start=10, audio=None)
    summary = listed([path], [(0, 2, 2.4), (0, 0, 0.2)])
    summary.write(tmp_path / "a.ffconcat")
    summary.write(tmp_path / "a.edl", format="mpv")
    expected = [*range(50, 60), *range(5)]
    assert concatenated(tmp_path / "a.ffconcat") == played(tmp_path / "a.edl") == expected


def test_ffmpeg_copies_whole_gops(listed, tmp_path):
    rate = Fraction(30000, 1001)
    path = make_video(tmp_path / "c:a.mp4", 3, rate=rate, audio=None)
    summary = listed([path], [(0, 45 / rate, 75 / rate), (0, 15 / rate, 30 / rate)])
    summary.write(script := tmp_path / "a.ffconcat", media_root=".")
    run("ffmpeg", "-v", "error", *CONCAT, "-i", script, "-c", "copy", tmp_path / "copy.mp4")
    assert frame_numbers(tmp_path / "copy.mp4") == [*range(45, 75), *range(15, 30)]


def test_ffconcat_says_what_ffmpeg_cannot_join(mixed, tmp_path):
    mixed.write(tmp_path / "a.ffconcat", monitor=(monitor := vsum.Monitor()))
    assert "same codecs and time base" in monitor.notices[0]


def test_a_line_break_in_a_name_is_no_directive(listed, tmp_path):
    summary = listed([make_video(tmp_path / "a\nfile b.mp4", 1, audio=None)], [(0, 0, 0.1)])
    with pytest.raises(vsum.VsumError, match="line break"):
        summary.write(tmp_path / "a.ffconcat")
    summary.write(tmp_path / "a.mpv.edl")
    assert played(tmp_path / "a.mpv.edl") == [0, 1, 2]
