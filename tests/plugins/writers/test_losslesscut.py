import csv
import io
import math
import re
import shutil
import subprocess
from fractions import Fraction

import numpy as np
import pytest

import vsum
from tests.videos import frame_numbers, make_video
from vsum.cutlists.csv_list import read_csv_list
from vsum.media import Reader


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def spans(summary):
    return [(pick.source.path, pick.start, pick.end) for pick in summary.picks]


def as_losslesscut_reads(text):
    return Fraction(re.match(r"\d+(\.\d{1,3})?", text)[0])


def test_rows_are_start_end_and_label(cut, tmp_path):
    rows = rows_of(cut.write(tmp_path / "a.csv"))
    for (start, end, label), (first, last) in zip(rows, cut.picks, strict=True):
        assert 0 <= as_losslesscut_reads(start) - first / cut.rate < 0.001
        assert 0 <= last / cut.rate - as_losslesscut_reads(end) < 0.001
        assert label == str(cut.path)


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_losslesscuts_own_command_cuts_at_the_keyframe(listed, tmp_path):
    rate = Fraction(24000, 1001)
    path = make_video(tmp_path / "a.mp4", 80 / rate, rate=rate, gop=25, audio=None)
    listed([path], [(0, 50 / rate, 75 / rate)]).write(tmp_path / "a.csv")
    start, end = (float(as_losslesscut_reads(t)) for t in rows_of(tmp_path / "a.csv")[0][:2])
    command = [
        "ffmpeg",
        "-v",
        "error",
        "-ss",
        f"{start:.5f}",
        "-i",
        path,
        "-t",
        f"{end - start:.5f}",
    ]
    command += ["-avoid_negative_ts", "make_zero", "-c", "copy", tmp_path / "b.mp4"]
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
    assert frame_numbers(tmp_path / "b.mp4") == list(range(50, 75))


@pytest.mark.parametrize("container", ["mp4", "mkv"])
@pytest.mark.parametrize(
    "rate", ["24000/1001", "30000/1001", "30", "60000/1001", "120", "240000/1001", "960"]
)
def test_it_reads_back_to_the_same_frames(rate, container, listed, tmp_path):
    def frames(summary):
        with Reader(summary.sources[0]) as reader:
            return [list(reader.frame_times(pick.start, pick.end)[0]) for pick in summary.picks]

    rate, black = Fraction(rate), np.zeros((16, 16, 3), np.uint8)
    path = tmp_path / f"a.{container}"
    make_video(path, 40 / rate, rate=rate, size=(16, 16), draw=lambda _: black, audio=None)
    [times] = frames(listed([path], [(0, 0, 100)]))
    backwards = reversed(range(37))  # picks that touch would be one row
    summary = listed([path], [(0, times[n], times[n + 1 + n % 2]) for n in backwards])
    summary.write(path := tmp_path / "a.csv")
    assert frames(vsum.summarize(path)) == frames(summary)
    if rate > 500:
        return  # where a millisecond cannot tell frames apart
    exact = [(pick.start, pick.end) for pick in summary.picks]
    for exported in (
        [
            map(as_losslesscut_reads, row[:2]) for row in rows_of(path)
        ],  # imported and exported again
        exact,  # from its keys that step by frames
        [[Fraction(math.floor(time * 1000 + 0.5), 1000) for time in row] for row in exact],  # h:m:s
    ):
        path.write_text("".join(f"{float(start)},{float(end)},\n" for start, end in exported))
        assert frames(read_csv_list(path, [], summary.engine)) == frames(summary)


def test_several_files_get_a_list_each(mixed, tmp_path):
    whole, *parts = mixed.write(tmp_path / "a.csv").paths
    assert spans(vsum.summarize(whole)) == spans(mixed)
    assert [[row[0] for row in rows_of(part)] for part in parts] == [
        ["0.400000", "2.000000"],
        ["0.200000"],
    ]
    mixed.write(pipe := io.BytesIO(), format="csv")
    assert pipe.getvalue() == whole.read_bytes()


@pytest.mark.parametrize("name", ["=1+1.mp4", "@a.mp4", "-a.mp4", " a.mp4"])
def test_a_label_is_never_a_formula(name, listed, tmp_path):
    summary = listed([make_video(tmp_path / name, 1, audio=None)], [(0, 0, 1)])
    summary.write(tmp_path / "a.csv")
    assert rows_of(tmp_path / "a.csv")[0][2] == f"./{name}"
    assert spans(vsum.summarize(tmp_path / "a.csv")) == spans(summary)
