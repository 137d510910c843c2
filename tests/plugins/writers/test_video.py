"""The video writer as users meet it: through the command, and when things go wrong."""

import errno
import io
import json
import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import vsum
from tests.videos import frame_numbers, make_video
from vsum.media import probe

OLD = b"the summary from before"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and file size limits")


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "in.mp4"
    return make_video(path, 2, bframes=2, sample_rate=8000, layout="mono")


def summary_of(path, repeats=1):
    source = probe(path)
    picks = (vsum.Segment(source, 0.2, 1.7, included=True),) * repeats
    return vsum.Summary((source,), 10, picks)


@pytest.mark.parametrize("name", ["out.mp4", "OUT.MOV", "out.mkv", "out.webm"])
def test_a_cut_list_is_written_as_it_stands(name, footage, vsum_command, tmp_path):
    segments = [{"source": 0, "start": 1, "end": 2}, {"source": 0, "start": 0.2, "end": 0.5}]
    listed = {"format": 1, "sources": [{"path": str(footage)}], "segments": segments}
    (tmp_path / "list.json").write_text(json.dumps(listed))
    result = vsum_command("list.json", "-o", name)
    assert result.status == 0
    assert "% copied" in result.out + result.err
    assert frame_numbers(tmp_path / name) == [*range(30, 60), *range(6, 15)]


@pytest.mark.parametrize(
    "form",
    [
        {"seconds": 1},
        {"seconds": 0.04},
        {"draw": lambda _: np.full((96, 160, 3), 3, np.uint8)},
        {"draw": lambda _: np.indices((96, 160, 3)).sum(axis=0).astype(np.uint8)},
    ],
    ids=["one second", "one frame", "all dark", "still"],
)
def test_poor_footage_still_gives_a_summary(form, vsum_command, tmp_path):
    make_video(tmp_path / "in.mp4", sound=lambda times, track: 0 * times, **form)
    assert vsum_command("in.mp4", "-o", "out.mp4", "--ranker", "baseline").status == 0
    assert frame_numbers(tmp_path / "out.mp4")


def test_an_existing_output_needs_y_and_an_input_is_never_replaced(footage, vsum_command, tmp_path):
    (tmp_path / "in.mp4").write_bytes(b"never opened: the output is checked first")
    (tmp_path / "out.mp4").write_bytes(OLD)
    (tmp_path / "soft.mp4").symlink_to("in.mp4")
    os.link(tmp_path / "in.mp4", tmp_path / "hard.mp4")
    assert "pass -y" in vsum_command("in.mp4", "-o", "out.mp4").err
    for name in ("in.mp4", "soft.mp4", "hard.mp4"):
        assert "never replaced" in vsum_command("in.mp4", "-o", name, "-y").err
    assert (tmp_path / "out.mp4").read_bytes() == OLD


class Pipe(io.RawIOBase):
    def __init__(self, room=None, error=errno.EPIPE):
        self.data, self._room, self._error = b"", room, error

    def write(self, data):
        if self._room is not None and len(self.data) > self._room:
            raise OSError(self._error, os.strerror(self._error))
        self.data += bytes(data)
        return len(data)


@pytest.mark.parametrize("name", ["mkv", "webm", "mp4"])
def test_a_pipe_gets_a_whole_video(name, footage, tmp_path):
    summary_of(footage).write(pipe := Pipe(), format=name)
    (tmp_path / "piped").write_bytes(pipe.data)
    assert frame_numbers(tmp_path / "piped") == list(range(6, 51))


def test_a_closed_pipe_stops_every_thread(footage):
    threads = threading.active_count()
    with pytest.raises(BrokenPipeError):
        summary_of(footage, 30).write(Pipe(room=1000))
    assert threading.active_count() == threads


@pytest.mark.parametrize("interrupt", [vsum.Cancelled, KeyboardInterrupt])
def test_an_interruption_leaves_only_the_old_output(interrupt, footage, tmp_path):
    def on_progress(stage, share):
        if share > 0.2:
            if interrupt is KeyboardInterrupt:
                raise KeyboardInterrupt
            monitor.cancel()

    (out := tmp_path / "out.mp4").write_bytes(OLD)
    monitor, threads = vsum.Monitor(on_progress), threading.active_count()
    with pytest.raises(interrupt):
        summary_of(footage, 10).write(out, monitor=monitor, overwrite=True)
    assert (list(tmp_path.iterdir()), out.read_bytes()) == ([out], OLD)
    assert threading.active_count() == threads


@posix
@pytest.mark.parametrize("name", ["out.mp4", "out.mkv"])
def test_running_out_of_room_at_any_point_leaves_only_the_old_output(name, footage, tmp_path):
    import resource

    summary, out = summary_of(footage, 4), tmp_path / name
    summary.write(out)
    size, limits = out.stat().st_size, resource.getrlimit(resource.RLIMIT_FSIZE)
    out.write_bytes(OLD)
    for room in (100, size // 2, size - 20):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            with pytest.raises(vsum.VsumError, match=f"{name}: File too large"):
                summary.write(out, overwrite=True)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert (list(tmp_path.iterdir()), out.read_bytes()) == ([out], OLD)


KILLED_WHILE_WRITING = """
import os, pathlib, signal, sys, vsum, vsum.media
source = vsum.media.probe(pathlib.Path(sys.argv[1]))
picks = (vsum.Segment(source, 0, 2, included=True),) * 30
monitor = vsum.Monitor(lambda _, share: share > 0.8 and os.kill(os.getpid(), signal.SIGKILL))
vsum.Summary((source,), 60, picks).write(sys.argv[2], monitor=monitor, overwrite=True)
"""


@posix
def test_a_kill_leaves_the_old_output_and_the_footage_whole(footage, tmp_path):
    (out := tmp_path / "out.mp4").write_bytes(OLD)
    before = footage.read_bytes()
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, footage, out], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert (out.read_bytes(), footage.read_bytes()) == (OLD, before)
    (partial,) = set(tmp_path.iterdir()) - {out}
    assert partial.name.startswith(".")
    assert partial.stat().st_size
