"""Cut lists in CSV, as LosslessCut, spreadsheets and people write them."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest

import vsum
from tests.videos import frame_numbers, make_video
from vsum.base.tables import LARGEST
from vsum.cutlists.csv_list import read_csv_list
from vsum.engine import Engine


@pytest.fixture(scope="module")
def long_take(tmp_path_factory):
    """Half an hour, so that 1,234 could mean either."""
    path = tmp_path_factory.mktemp("take") / "take.mp4"
    return make_video(path, times=[0, 1, 2, 1800], audio=None)


@pytest.fixture
def read(long_take, tmp_path):
    def spans(text):
        (path := tmp_path / "picks.csv").write_bytes(
            text.encode() if isinstance(text, str) else text
        )
        return [(pick.start, pick.end) for pick in vsum.summarize([long_take, path]).picks]

    return spans


@pytest.fixture
def clips(tmp_path):
    for first, name in enumerate(("day1/a.mp4", "day2/a.mp4", "day2/b.mp4")):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        make_video(tmp_path / name, 1, rate=10, first=100 * first, audio=None)


@pytest.mark.parametrize(
    "text",
    [
        "70.5,80,jump\n0,2.25,\n",
        '00:01:10.500,00:01:20.000,"a, ""big""\njump"\n,00:00:02.250,\n',
        "\ufeffStart,End,Name\r\n70.5,80,jump\r\n0,2.25,2\r\n",
        "70.5,80\r0,2.25",
        "7.05E+01,80\n0,225e-2",
        "70,5;80;a, b\n0;2,25;\n",
        "sep=;\n1:10,5;1:20;x\n0;2,25;y\n;;\n",
        "70.5\t80\ta;b, c\n0\t2.25\t\n",
        '"70,5","80","x"\n"0","2,25","y"\n',
        "My picks,,\n\n# the best\n 1m10.5s , 80s , jump \n0, 2.25\n",
        "Day 1\nName;End (s);START_TIME;Note\njump;80;70,5;\nx;2,25;0;ok\n",
        "70.5,80,caf\xe9\n0,2.25,\n".encode("cp1252"),
    ],
)
def test_every_spelling_reads_the_same(text, read):
    assert read(text) == [(70.5, 80), (0, 2.25)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("12,012;17,017\n", (12.012, 17.017)),
        ("1,001;1,502\n", (1.001, 1.502)),
        ("1.001;1.502\n", (1.001, 1.502)),
        ('"1,001.5","1,502.5"\n', (1001.5, 1502.5)),
        ("1.001,5;1 502,5\n", (1001.5, 1502.5)),
    ],
)
def test_thousands_are_told_from_decimals(text, expected, read):
    assert read(text) == [expected]


def test_an_empty_end_is_the_end_of_the_footage(read):
    assert read("1790,,last\n") == [(1790, pytest.approx(1800, abs=1.1))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no rows"),
        ("start,end\n", "has no rows"),
        ("1,2\n5,3\n", "line 2: ends at 3"),
        ("1,2\n\n9000,9001\n", "line 3: starts at 9000"),
        ("1,2\nsoon,3\n", "line 2: the start, 'soon', is not a time"),
        ("-1,2\n3,4\n", "line 1: the start, '-1'"),
        ("nan,2\n3,4\n", "line 1: the start, 'nan'"),
        ("1,2\n3\n", "line 2: has no end"),
        ("1\n3,4\n", "needs rows of start, end"),
        ("1,2\n,,note\n", "line 2: has neither"),
        ("00:00:01:12,00:00:02:00\n", "is not a time"),
        ("1,5,3,25,jump\n", "line 1: has more than 3 columns"),
        ('900.5,"1,234"\n', "1,234 is ambiguous"),
        ("900,5;1.234\n", "1.234 is ambiguous"),
        ("start,duration\n1,2\n", "a header that names the columns start, end"),
        ("start (ms),end (ms)\n100,200\n", "a header that names"),
        ("start,end,stop\n1,2,3\n", "two columns for end"),
        ('1,2,"jump\n3,4,fall\n', "line 1: a quote is not closed"),
        ("1,2\n".encode("utf-16"), "save it as CSV UTF-8"),
        pytest.param(b"1" * (LARGEST + 1), "at most", id="too large"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(text, message, read):
    with pytest.raises(vsum.VsumError, match=r"picks\.csv: ") as caught:
        read(text)
    assert message in str(caught.value)


def test_random_lists_survive_any_dialect(long_take, tmp_path):
    random, engine = np.random.default_rng(0), Engine()
    for _ in range(40):
        delimiter, mark = random.choice(list(",;\t")), random.choice(list(".,"))
        spans = np.sort(random.choice(170_000, (4, 2), replace=False) / 100).tolist()
        with (path := tmp_path / "picks.csv").open("w", newline="") as file:
            writer = csv.writer(file, delimiter=delimiter, quoting=int(random.integers(2)))
            for span in spans:
                label = "".join(random.choice(list('a1 ,;\t"|é'), 5))
                writer.writerow([*(str(time).replace(".", mark) for time in span), label])
        assert [[s.start, s.end] for s in read_csv_list(path, [long_take], engine).picks] == spans


@pytest.mark.parametrize("name", ["b.csv", "b.mp4.CSV", "b.mp4-llc-edl.csv", "b.tsv"])
def test_a_list_finds_the_footage_that_it_is_named_after(name, clips, vsum_command):
    Path("day2", name).write_text("0.2,0.4,jump\n")
    result = vsum_command(f"day2/{name}", "-o", "out.mkv")
    assert "using b.mp4" in result.err
    assert frame_numbers("out.mkv") == [202, 203]


def test_footage_is_never_guessed(clips, vsum_command):
    shutil.copy("day2/a.mp4", "day2/a.mov")
    for name in ("picks.csv", "a.csv"):
        Path("day2", name).write_text("0.2,0.4,jump\n")
        result = vsum_command(f"day2/{name}", "-o", "out.mkv")
        assert result.status == 2 and f"run vsum VIDEO {name}" in result.err


@pytest.mark.parametrize("footage", [(), ("day1", "day2"), ("day2/a.mp4", "day1/a.mp4")])
def test_labels_tell_several_files_apart(footage, clips, vsum_command):
    Path("picks.csv").write_text("0,0.1,day2/a.mp4\n0.5,0.6,day1/a.mp4\n")
    assert vsum_command("picks.csv", *footage, "-o", "out.mkv").status == 0
    assert frame_numbers("out.mkv") == [100, 5]


@pytest.mark.parametrize(
    ("text", "footage"),
    [
        ("0,1,a.mp4\n", ("day1", "day2")),
        ("0,1,jump\n", ("day2",)),
        ("0,1,a.mp4\n0,1,b.mp4\n", ("day2/a.mp4",)),
        ("0,1,day1/a.mp4\n0,1,day2/a.mp4\n", ("day2/a.mp4",)),
        ("0,1,day1/a.mp4\n0,1,day2/a.mp4\n0,1,jump\n", ()),
        ("0,1,gone/a.mp4\n", ()),
        ("0,1,http://localhost/a.mp4\n", ()),
    ],
)
def test_a_row_is_never_cut_from_the_wrong_file(text, footage, clips, vsum_command):
    Path("picks.csv").write_text(text)
    result = vsum_command("picks.csv", *footage, "-o", "out.mkv")
    assert result.status == 1 and result.err.startswith("vsum: picks.csv: ")


def test_two_moved_files_are_not_taken_for_one(clips, vsum_command):
    Path("day2/picks.csv").write_text("0,1,/card1/a.mp4\n0,1,/card2/a.mp4\n")
    assert vsum_command("day2/picks.csv", "-o", "out.mkv").status == 1
    Path("day2/picks.csv").write_text("0,0.1,D:\\card\\a.mp4\n")
    assert "has moved" in vsum_command("day2/picks.csv", "-o", "out.mkv").err
    assert frame_numbers("out.mkv") == [100]


def test_the_list_is_an_input_and_stands_as_it_is(clips, vsum_command):
    Path("picks.csv").write_text("0,1,day1/a.mp4\n")
    assert "is an input" in vsum_command("picks.csv", "-y", "-o", "picks.csv").err
    assert vsum_command("picks.csv", "-t", "5", "-o", "out.mkv").status == 2
