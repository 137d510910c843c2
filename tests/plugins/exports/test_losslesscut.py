import csv
import io
import math

import pytest

import vsum
from tests.videos import frame_numbers, make_video


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


def spans(summary):
    return [(pick.source.path, pick.start, pick.end) for pick in summary.picks]


def test_rows_are_start_end_and_label(cut, tmp_path):
    rows = rows_of(cut.write(tmp_path / "a.csv"))
    assert [
        tuple(round(float(time) * cut.rate, 3) for time in row[:2]) for row in rows
    ] == cut.picks
    assert {label for _, _, label in rows} == {str(cut.path)}


def test_it_reads_back_after_losslesscut_has_cut_it_to_milliseconds(cut, tmp_path):
    rows = rows_of(path := cut.write(tmp_path / "a.csv"))
    with path.open("w", newline="", encoding="utf-8") as file:
        for *times, label in rows:
            csv.writer(file).writerow([*(math.floor(float(t) * 1000) / 1000 for t in times), label])
    vsum.summarize(path).write(tmp_path / "a.mkv")
    assert frame_numbers(tmp_path / "a.mkv") == cut.frames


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
