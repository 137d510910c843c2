"""No way of writing replaces an input, or shows a private file to others."""

import json
import os
import shutil
import stat

import pytest
from PIL import Image

import vsum
from tests.videos import make_video, numbered_picture
from vsum.engine import Engine
from vsum.model.settings import Request, Settings
from vsum.review import open_review

WATCHER = """
import vsum

@vsum.hookimpl
def vsum_formats():
    return [vsum.Format("mode", (".mode",), "")]

@vsum.hookimpl
def vsum_write(output):
    file = output.file()
    if output.path.stem != "idle":
        file.write_text("")
        file.write_text(oct(file.stat().st_mode & 0o777))
"""


@pytest.fixture
def trip(tmp_path):
    (tmp_path / "trip/Proxy").mkdir(parents=True)
    make_video(tmp_path / "trip/a.mp4", 3, audio=None)
    Image.fromarray(numbered_picture(0)).save(tmp_path / "like.png")
    return tmp_path / "trip"


@pytest.mark.parametrize("way", ["command", "python", "review"])
@pytest.mark.parametrize(
    ("output", "victim"),
    [
        ("trip/ski.clips.mp4", "trip/ski-001.mp4"),
        ("trip/broken.mkv", "trip/broken.mkv"),
        ("trip/.trash.mp4", "trip/.trash.mp4"),
        ("trip/Proxy/a.mov", "trip/Proxy/a.mov"),
        ("like.png", "like.png"),
    ],
)
def test_no_input_is_replaced(vsum_command, trip, way, output, victim):
    if not (path := trip.parent / victim).exists():
        path.write_bytes(b"a recording that cannot be read")
    before = path.read_bytes()
    if way == "command":
        message = vsum_command(trip, "--like", "like.png", "-y", "-o", output).err
    else:
        summary = vsum.summarize(trip, like="like.png")
        if way == "review":
            engine = Engine(Settings(wishes={"like": "like.png"}))
            summary = open_review(engine, [trip], Request()).summary()
        with pytest.raises(vsum.VsumError) as caught:
            summary.write(output, overwrite=True)
        message = str(caught.value)
    assert "an input is never replaced" in message
    assert path.read_bytes() == before


def test_a_batch_replaces_no_input_of_any_job(vsum_command, trip):
    (trip / "trip-summary-001.mp4").write_bytes(b"a recording that cannot be read")
    shutil.copy(trip.parent / "like.png", trip / "trip-summary.png")
    for format, more in (("clips", []), ("png", ["--like", trip / "trip-summary.png"])):
        result = vsum_command("batch", trip, "-o", trip, "-y", "--format", format, *more)
        assert result.status == 1 and "an input is never replaced" in result.err


def test_an_earlier_summary_among_the_footage_can_be_replaced(vsum_command, trip):
    for _ in range(2):
        assert vsum_command(trip, "-y", "-o", trip / "best.mp4", "-o", trip / "a.png").status == 0


def test_a_private_file_is_private_while_and_after_it_is_replaced(vsum_command, trip, tmp_path):
    (tmp_path / "watcher.py").write_text(WATCHER)
    for name in ("out.mode", "idle.mode"):
        (tmp_path / name).write_text("old")
        (tmp_path / name).chmod(0o640)
        vsum_command(trip, "--plugin", "watcher.py", "-y", "-o", name)
        assert stat.S_IMODE((tmp_path / name).stat().st_mode) == 0o640
    assert (tmp_path / "out.mode").read_text() == "0o600"
    assert (tmp_path / "idle.mode").read_text() == "old"


def test_a_batch_keeps_its_records_and_a_private_output_private(vsum_command, trip, tmp_path):
    (tmp_path / "best").mkdir(0o755)
    vsum_command("batch", trip, "-o", "best")
    (tmp_path / "best/trip-summary.mp4").chmod(0o600)
    assert vsum_command("batch", trip, "-o", "best", "-t", "2").status == 0
    private = ["trip-summary.mp4", ".vsum-batch", *(tmp_path / "best").glob(".vsum-batch/*.json")]
    assert not any((tmp_path / "best" / name).stat().st_mode & 0o077 for name in private)


ROLES = {
    "x.mp4": [["{}", "-o", "out.json"], ["trip", "-o", "{}", "-y"], ["trip", "--drop", "{}"]],
    "x.json": [["{}"], ["trip", "--model", "{}"], ["trip", "-o", "{}", "-y"]],
    "x.csv": [["{}"], ["trip/a.mp4", "{}"]],
    "x.png": [["trip", "--like", "{}"], ["trip", "--person", "{}"]],
    "x.py": [["trip", "--plugin", "{}"]],
}


@pytest.mark.parametrize("make", [os.mkfifo, lambda name: os.symlink(name, name)])  # noqa: PTH211
def test_a_pipe_or_a_loop_of_links_gets_one_line_in_any_role(vsum_command, trip, make):
    for name, roles in ROLES.items():
        make(name)
        for role in roles:
            result = vsum_command(*(word.format(name) for word in role), "-o", "last.json")
            assert result.status and len(result.err.splitlines()) == 1, role
            assert name in result.err and "Error" not in result.err, result.err


@pytest.mark.parametrize("model", [{}, {"design": 1}, {"design": 1, "smoothing": "x", "trees": 3}])
def test_a_damaged_model_is_named(vsum_command, trip, tmp_path, model):
    (tmp_path / "m.json").write_text(json.dumps({"format": 1, "ranker": "default", "model": model}))
    error = vsum_command(trip, "--model", "m.json", "-o", "out.json").err
    assert error.startswith("vsum: m.json: this model is damaged") and "Error" not in error


def test_a_whole_file_can_be_kept_or_dropped(trip):
    make_video(trip / "b@home.mp4", 4, first=300, audio=None)
    kept = vsum.summarize(trip, keep="b@home.mp4", drop=trip / "a.mp4").picks
    assert [(pick.source.path.name, pick.start, pick.end) for pick in kept] == [
        ("b@home.mp4", 0, 4)
    ]
    with pytest.raises(vsum.UsageError, match=r"c\.mp4: is not one of the inputs"):
        vsum.summarize(trip, drop="c.mp4")
