"""Running jobs on this machine, in worker processes that each start once."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from vsum.base.errors import VsumError
from vsum.base.monitor import Monitor
from vsum.batch.job import Job, Outcome, failure, run_job

ATTEMPTS = 2
"""A file may crash its worker, but a worker may also be killed for memory that another used."""


def run_locally(jobs: Sequence[Job], cores: int, monitor: Monitor) -> Generator[Outcome]:
    """Yield outcomes as they come. A job gets threads in proportion to its share of the footage."""
    if len(jobs) == 1:  # a worker would only add its start-up time
        yield run_job(replace(jobs[0], threads=cores), Monitor(monitor.progress))
        return
    total = max(sum(job.size for job in jobs), 1)
    shared = (replace(job, threads=max(-(-cores * job.size // total), 1)) for job in jobs)
    waiting = deque((job, ATTEMPTS) for job in shared)
    workers: dict[Connection, BaseProcess] = {}
    busy: dict[Connection, tuple[Job, int]] = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < cores:
                line = next(iter(workers.keys() - busy.keys()), None) or _start(workers)
                busy[line] = waiting.popleft()
                with suppress(OSError):  # a dead worker shows when its answer is read
                    line.send(busy[line][0])
            monitor.check()
            ready = wait(list(busy), 0.2)
            for line in [line for line in busy if line in ready]:
                job, attempts = busy.pop(line)
                try:
                    outcome = line.recv()
                except (EOFError, OSError):
                    status = _stop(line, workers.pop(line))
                    if attempts > 1:
                        waiting.append((job, attempts - 1))
                        continue
                    death = VsumError(f"its worker died, with status {status}")
                    outcome = failure(job.input, death)
                yield outcome
    finally:
        for line, worker in workers.items():
            _stop(line, worker)


def _start(workers: dict[Connection, BaseProcess]) -> Connection:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    worker = context.Process(target=_serve, args=(theirs,), daemon=True)
    with _isolated_start():
        worker.start()
    theirs.close()
    workers[ours] = worker
    return ours


@contextmanager
def _isolated_start() -> Iterator[None]:
    """Make a new worker ignore Ctrl-C, and any modules in the working folder, from its start."""
    with ExitStack() as undo:
        if "PYTHONSAFEPATH" not in os.environ:
            os.environ["PYTHONSAFEPATH"] = "1"
            undo.callback(os.environ.pop, "PYTHONSAFEPATH")
        if hasattr(signal, "pthread_sigmask"):
            resource_tracker.ensure_running()  # starting it would clear the mask
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _stop(line: Connection, worker: BaseProcess) -> int | None:
    worker.kill()
    worker.join()
    line.close()
    return worker.exitcode


def _serve(line: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    threading.Thread(target=_follow_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            line.send(run_job(line.recv()))


def _follow_parent() -> None:
    """Exit when the batch is killed. Otherwise this worker could write during the next batch."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
