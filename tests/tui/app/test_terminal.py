"""The real command on a real pseudo-terminal."""

import re
import signal
import sys

import pytest

from vsum.engine import Engine
from vsum.review import resumed_summary
from vsum.settings import Request, Settings

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX terminal")
PICTURE = "▀|▄".encode()


@pytest.fixture
def start(demo):
    from tests.tui.app.terminal import Terminal

    return lambda path=demo, **options: Terminal(path, "--ranker", "baseline", **options)


def pinned(demo):
    summary = resumed_summary(Engine(Settings(rankers=("baseline",))), [demo], Request())
    return sum(segment.pinned for segment in summary.segments)


@pytest.mark.parametrize("ending", ["hang-up", "hang-up with no signal", "kill"])
def test_edits_outlive_the_terminal_and_the_process_does_not(start, demo, ending):
    with start(controlling=ending == "hang-up") as terminal:
        terminal.expect(b"Regenerate")
        terminal.type(b"pk ")
        terminal.expect(b"put in|took out")
        if ending == "kill":
            terminal.process.kill()
        terminal.hang_up()
        assert terminal.process.wait(60) == (-signal.SIGKILL if ending == "kill" else 130)
    assert pinned(demo) == 2


def test_stray_bytes_do_no_harm_and_ascii_without_colour_is_usable(
    start, demo, monkeypatch, tmp_path
):
    monkeypatch.setenv("LANG", "C")
    monkeypatch.setenv("NO_COLOR", "1")
    with start() as terminal:
        terminal.expect(b"Regenerate")
        terminal.settle()
        assert terminal.output.isascii() and b"> * 1" in terminal.output
        assert not re.search(rb"\x1b\[(\d+;)*([34][0-8]|9[0-7])[;m]", terminal.output)
        terminal.type(b"\x1b[M#\xe3q\xff\xfe\xc3\x1b[M#\xc3\xa9 wout.json\rq")
        terminal.expect(rb"\x1b\[\?1049l(?s:.*)wrote " + re.escape(bytes(tmp_path / "out.json")))
        assert terminal.process.wait(60) == 0
    assert pinned(demo) == 1


@pytest.mark.parametrize(
    ("answers", "picture"),
    [
        ({}, PICTURE + rb"(?s:.*)\d:\d\d\.\d +\d:\d\d\.\d"),
        ({b"a=q": b"\x1b_Gi=31;OK\x1b\\"}, rb"\x1b_Ga=T"),
        ({b"\x1b[c": b"\x1b[?62;4c", b"\x1b[16t": b"\x1b[6;20;10t"}, rb"\x1bP[\d;]*q"),
    ],
    ids=["blocks", "kitty", "sixel"],
)
def test_a_move_sends_a_picture_in_under_30_kb_and_then_nothing(start, answers, picture):
    with start(size=(120, 40), answers={b"\x1b[5n": b"\x1b[0n", **answers}) as terminal:
        terminal.expect(rb"\d% lossless")
        terminal.expect(picture)
        terminal.settle(1)
        terminal.type(b"n")
        terminal.expect(picture)
        terminal.settle()
        assert 3_000 < len(terminal.output) <= 30_000
        assert not terminal.read(0.5)


def test_painting_that_was_held_back_for_the_link_catches_up(start):
    with start(size=(200, 50)) as terminal:  # it sends no receipts, so it is taken to be slow
        terminal.expect(PICTURE)
        terminal.type(b"??" * 6 + b"p")
        terminal.expect(b"pinned the segment")


def test_a_request_to_end_restores_the_terminal(start):
    with start() as terminal:
        terminal.expect(PICTURE)
        terminal.settle()
        terminal.process.terminate()
        terminal.expect(rb"\x1b\[\?1049l(?s:.*)vsum: interrupted")
        assert terminal.process.wait(60) == 130


def test_a_failed_start_is_one_line_after_the_screen_is_left(start, tmp_path):
    (tmp_path / "empty.mp4").touch()
    with start(tmp_path / "empty.mp4") as terminal:
        terminal.expect(rb"\x1b\[\?1049l(?s:.*)vsum: \S+empty.mp4: [^\n]*empty\r\n")
        assert terminal.process.wait(60) == 1
