import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from tests.videos import frame_numbers, make_video
from vsum_tui.cli import COMMANDS

VSUM = [sys.executable, "-m", "vsum_tui"]


@pytest.fixture
def clip(tmp_path):
    return make_video(tmp_path / "clip.mp4", 6)


def test_the_video_holds_what_the_cut_list_says(vsum_command, clip, tmp_path):
    result = vsum_command(clip, "-t", 3, "-o", "out.mp4", "-o", "out.json")
    assert (result.status, result.out) == (0, "")
    segments = json.loads((tmp_path / "out.json").read_text())["segments"]
    spans = [(round(s["start"] * 30), round(s["end"] * 30)) for s in segments if s["included"]]
    assert frame_numbers(tmp_path / "out.mp4") == [n for span in spans for n in range(*span)] != []


def test_demo(vsum_command, tmp_path):
    assert vsum_command("demo", "-o", "summary.mp4").status == 0
    assert 8 * 24 <= len(frame_numbers(tmp_path / "summary.mp4")) <= 10 * 24


def test_list_prints_a_table_or_the_cut_list(vsum_command, demo):
    table = vsum_command("list", demo).out
    segments = json.loads(vsum_command("list", demo, "--json").out)["segments"]
    assert "rejected: dark" in table
    assert table.count(" * ") == sum(segment["included"] for segment in segments) > 0
    assert all(segment["reason"] for segment in segments if segment["included"])


def test_a_ranker_file_decides_the_picks_and_its_prints_spoil_nothing(vsum_command, demo, tmp_path):
    (tmp_path / "late.py").write_text(
        "import vsum\nprint('hello')\n@vsum.hookimpl\ndef vsum_rank(segments):\n"
        "    print('ranking')\n    return [segment.position for segment in segments]\n"
    )
    for arguments in (["list", demo, "--json"], [demo, "-o", "-", "--format", "json"]):
        listed = json.loads(vsum_command(*arguments, "--ranker", "late.py").out)["segments"]
        assert min(segment["start"] for segment in listed if segment["included"]) > 30


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("clip.mp4", 2, "no terminal"),
        ("-o out.mp4", 2, "no input"),
        ("clip.mp4 -o out.xyz", 2, "extension"),
        ("clip.mp4 -o out.mp4 -o ./out.mp4", 2, "twice"),
        ("clip.mp4 -o out.mp4 -t soon", 2, "soon"),
        ("clip.mp4 -o out.mp4 --ranker nobody", 2, "baseline"),
        ("clip.mp4 -o out.mp4 --set lasso.minutes=1", 2, "seconds"),
        ("clip.mp4 -o out.mp4 --set lasso", 2, "PLUGIN.KEY=VALUE"),
        ("clip.mp4 -o out.mp4 --lenght 5", 2, "--length"),
        ("gone.mp4 -o out.mp4", 1, "gone.mp4"),
        ("old.mp4 -o out.mp4", 1, "old.mp4: not a video"),
        ("clip.mp4 -o old.mp4", 1, "-y"),
        ("clip.mp4 -o clip.mp4 -y", 1, "never replaced"),
        ("clip.mp4 -o link.mp4 -y", 1, "never replaced"),
        (". -o clip.mp4 -y", 1, "never replaced"),
        ("clip.mp4 -o nowhere/out.mp4", 1, "does not exist"),
    ],
)
def test_a_failure_is_one_line_and_changes_nothing(vsum_command, clip, arguments, status, cause):
    clip.with_name("old.mp4").write_text("precious")
    clip.with_name("link.mp4").symlink_to(clip)
    before = {path: path.read_bytes() for path in clip.parent.iterdir()}
    result = vsum_command(*arguments.split())
    assert (result.status, result.out, result.err.count("\n")) == (status, "", 1)
    assert cause in result.err
    assert {path: path.read_bytes() for path in clip.parent.iterdir()} == before


def test_names_are_shown_literally(vsum_command):
    error = vsum_command("list", "--", "-[b]%d\x1b[2J\n.mp4").err
    assert "-[b]%d\\x1b[2J\\n.mp4" in error
    assert error.count("\n") == 1


def test_progress_as_json(vsum_command, clip):
    def events():
        result = vsum_command(clip, "-o", "out.mp4", "--progress", "json")
        return [json.loads(line) for line in result.err.splitlines()]

    first = events()
    assert {"surveying", "writing"} <= {event.get("stage") for event in first}
    assert first[-1]["event"] == "written"
    assert [event["event"] for event in events()] == ["error"]


def test_cache_shows_and_clears(vsum_command, clip):
    vsum_command("list", clip)
    assert " 0.0 MB" not in vsum_command("cache").out
    vsum_command("cache", "--clear")
    assert " 0.0 MB" in vsum_command("cache").out


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_imports_nothing_heavy(command):
    arguments = [sys.executable, "-X", "importtime", *VSUM[1:], *command.split(), "--help"]
    result = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert result.stdout.startswith(f"Usage: vsum {command}")
    assert not {"numpy", "av", "textual", "rich"} & set(result.stderr.split())


def test_footage_goes_through_pipes(clip, tmp_path):
    command = [*VSUM, "-", "-t", "1", "--keep", "1-2", "-o", "-"]
    result = subprocess.run(command, input=clip.read_bytes(), capture_output=True, check=True)
    (tmp_path / "piped.mkv").write_bytes(result.stdout)
    assert frame_numbers(tmp_path / "piped.mkv") == list(range(30, 60))


@pytest.mark.parametrize("arguments", [["{}", "-q", "-o", "-"], ["list", "{}", "-q"]])
def test_a_reader_that_leaves_ends_the_run_quietly(clip, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    command = [*VSUM, *(argument.format(clip) for argument in arguments)]
    result = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_write_leaves_nothing(demo, tmp_path, number):
    command = [*VSUM, demo, "-t", "100%", "--reencode", "-o", tmp_path / "out.webm", "-v"]

    def as_in_a_shell():
        signal.signal(number, signal.SIG_DFL)

    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=as_in_a_shell
    ) as run:
        next(line for line in run.stderr if "Writing" in line)
        run.send_signal(number)
        assert run.wait() == 130
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("words", "offered"),
    [("vsum li", "list"), ("vsum a.mp4 --len", "--length"), ("vsum list --js", "--json")],
)
def test_completion(vsum_command, words, offered):
    assert "_VSUM_COMPLETE" in vsum_command("completion", "bash").out
    asked = {
        "_VSUM_COMPLETE": "bash_complete",
        "COMP_WORDS": words,
        "COMP_CWORD": str(words.count(" ")),
    }
    result = subprocess.run(
        VSUM, env=os.environ | asked, capture_output=True, text=True, check=True
    )
    assert f"plain,{offered}" in result.stdout.split()


@pytest.mark.parametrize(
    ("option", "name"),
    [("--like", "a.png"), ("--person", "a.png"), ("--plugin", "a.py"), ("--model", "a.json")],
)
def test_no_kind_of_input_is_replaced(vsum_command, clip, option, name):
    Image.new("RGB", (64, 64)).save("a.png")
    Path("a.json").write_text('{"format": 1, "ranker": "default", "model": {}}')
    face = "def vsum_find_faces(): return [((0, 0, 500, 500), [1])]"
    Path("a.py").write_text(f"import vsum\n@vsum.hookimpl\n{face}")
    before, more = Path(name).read_bytes(), ("--plugin", "a.py", "--format", "json", "-y")
    assert "never replaced" in vsum_command(clip, option, name, "-o", name, *more).err
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize("line", ["- -o {0} -y < {0}", "{0} -o - >> {0}"])
def test_redirection_cannot_change_the_footage(clip, line):
    before = clip.read_bytes()
    command = f"{shlex.join(VSUM)} {line.format(shlex.quote(str(clip)))}"
    assert (
        "an input is never"
        in subprocess.run(command, shell=True, capture_output=True, text=True).stderr
    )
    assert clip.read_bytes() == before


def test_a_replaced_file_keeps_its_permissions(vsum_command, clip):
    (private := clip.with_name("private.json")).touch(0o600)
    assert vsum_command(clip, "-o", private, "-y").status == 0
    assert private.stat().st_mode & 0o777 == 0o600
