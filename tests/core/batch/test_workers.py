"""Batches on real worker processes, here and under a Dask scheduler, some of which get killed."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.videos import make_video

pytestmark = pytest.mark.skipif(os.name != "posix", reason="kills processes by signal")

RANKER = '''
"""Notes who ranks what. While the file `stall` exists, the first to reach clip 7 waits there."""
import os, pathlib, time, vsum
HERE = pathlib.Path(__file__).parent

@vsum.hookimpl
def vsum_rank(segments):
    name = segments[0].source.path.stem
    with open(HERE / "log", "a") as log:
        log.write(f"{name} {os.getpid()}\\n")
    if name == "crash":
        os.kill(os.getpid(), 9)
    if name == "7" and (HERE / "stall").exists():
        (HERE / "stall").write_text(str(os.getpid()))
        (HERE / "stall").rename(HERE / "stalled")
        time.sleep(600)
    return [segment.features["brightness"] for segment in segments]
'''
CHOICES = "--each", "--ranker", "own.py", "-t", "3", "--format", "json", "--json", "-q"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    for n in range(30):
        make_video(folder / f"{n}.mp4", 9, size=(96, 64), rate=4, gop=4, first=37 * n, audio=None)
    return folder


@pytest.fixture(autouse=True)
def ranker(tmp_path):
    (tmp_path / "own.py").write_text(RANKER)
    (tmp_path / "stall").touch()


@contextmanager
def started(*arguments, cwd=None):
    command = [sys.executable, "-P", "-m", *map(str, arguments)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=cwd, **quiet) as process:
        try:
            yield process
        finally:
            process.kill()


def until(condition):
    deadline = time.monotonic() + 240
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def log():
    return [line.split() for line in Path("log").read_text().splitlines()]


def written(folder):
    return {path.name: path.read_text() for path in Path(folder).glob("*.json")}


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_a_killed_batch_resumes_and_a_crash_costs_one_file(archive, vsum_command):
    for module in ("signal", "pickle", "random"):  # a worker must not import these
        Path(f"{module}.py").write_text("open('imported', 'w')")
    with started("vsum_tui", "batch", archive, *CHOICES, "-j", "2", "-o", "out") as process:
        until(lambda: Path("stalled").exists() and len(written("out")) >= 5)
        process.kill()
    workers = {pid for _, pid in log()}
    assert len(workers) <= 2
    until(lambda: not any(map(is_alive, workers)))
    done = {name.removesuffix("-summary.json") for name in written("out")}
    Path("log").unlink()
    Path("crash.mp4").write_bytes((archive / "0.mp4").read_bytes())
    result = vsum_command("batch", archive, "crash.mp4", *CHOICES, "-j", "1", "-o", "out")
    report = json.loads(result.out)
    assert (result.status, report["skipped"], report["written"]) == (1, len(done), 30 - len(done))
    assert report["inputs"][-1]["error"] == "its worker died, with status -9"
    assert {name for name, _ in log()} == {*map(str, range(30)), "crash"} - done
    assert len(list(Path("out").iterdir())) == 31 and not Path("imported").exists()


def test_a_cluster_gives_the_same_picks_though_a_worker_dies(
    archive, vsum_command, tmp_path_factory, monkeypatch
):
    pytest.importorskip("distributed")
    elsewhere = tmp_path_factory.mktemp("cluster")
    monkeypatch.setenv("DASK_TEMPORARY_DIRECTORY", str(elsewhere))
    local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    common = *local, "--scheduler-file", (card := elsewhere / "scheduler.json")
    with ExitStack() as stack:
        stack.enter_context(started("dask", "scheduler", *common, "--port", "0", cwd=elsewhere))
        options = *common, "--nthreads", "1", "--no-nanny"
        workers = [
            stack.enter_context(started("dask", "worker", *options, cwd=elsewhere))
            for _ in range(2)
        ]
        address = json.loads(until(lambda: card.exists() and card.read_text()))["address"]

        def kill_the_stalled_worker():
            until(Path("stalled").exists)
            [worker] = [one for one in workers if str(one.pid) == Path("stalled").read_text()]
            worker.send_signal(signal.SIGKILL)

        killing = stack.enter_context(ThreadPoolExecutor()).submit(kill_the_stalled_worker)
        result = vsum_command("batch", archive, *CHOICES, "--scheduler", address, "-o", "far")
        killing.result()
    assert (result.status, json.loads(result.out)["written"]) == (0, 30)
    assert {int(pid) for name, pid in log() if name == "7"} == {one.pid for one in workers}
    assert (
        vsum_command("batch", archive, *CHOICES, "-j", "1", "--no-cache", "-o", "near").status == 0
    )
    assert written("far") == written("near") and len(set(written("near").values())) == 30


def test_a_scheduler_that_cannot_be_reached_is_one_line(archive, vsum_command):
    pytest.importorskip("distributed")
    with socket.create_server(("127.0.0.1", 0)) as own:
        address = f"tls://127.0.0.1:{own.getsockname()[1]}"  # and no certificate is set
        result = vsum_command("batch", archive / "0.mp4", "--scheduler", address, "-o", "out")
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert f"{address}: cannot reach a scheduler" in result.err
