"""One input's work. The same function runs in this process, in a local worker or on a cluster."""

import tempfile
import threading
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from vsum.api import make_summary
from vsum.atomic import put_in_place
from vsum.batch.ledger import Ledger, Made, Record, Stamp
from vsum.engine import Engine
from vsum.errors import Cancelled, VsumError, message_of
from vsum.monitor import Monitor
from vsum.protection import guard
from vsum.settings import Request, Settings, WriteSettings
from vsum.summary import Summary
from vsum.version import __version__
from vsum.writing import write

PRUNE_EVERY = 60.0
"""Seconds. Pruning lists the whole cache, which is too slow to do after every short clip."""


@dataclass(frozen=True)
class Order:
    """What all the jobs of a run share. Its paths are absolute."""

    run: str
    outputs: Path
    request: Request
    settings: Settings
    writing: WriteSettings
    protected: tuple[Path, ...] = ()
    """The inputs of any job that lie among the outputs."""
    version: str = __version__


@dataclass(frozen=True)
class Target:
    format: str
    file: str
    key: str


@dataclass(frozen=True)
class Job:
    order: Order
    input: Path
    """Its real path."""
    name: str
    targets: tuple[Target, ...]
    size: int
    """Bytes of footage."""
    threads: int = 1


@dataclass(frozen=True)
class Outcome:
    input: Path
    status: Literal["written", "skipped", "failed"]
    outputs: tuple[Path, ...] = ()
    error: str | None = None
    notices: tuple[str, ...] = ()


class _Bench(threading.local):
    """A worker's engine, kept from job to job so that plugins and models load only once."""

    run = ""
    engine: Engine
    pruned = 0.0


_bench = _Bench()


def run_job(job: Job, monitor: Monitor | None = None) -> Outcome:
    """Summarize and write one input. A failure is an outcome like any other."""
    monitor, outputs = monitor or Monitor(), list[Path]()
    try:
        engine = _engine(job, monitor)
        try:
            summary = make_summary(engine, [job.input], job.order.request, shortlist=False)
            for target in job.targets:
                outputs += _deliver(job, target, summary, engine)
        finally:
            _tidy(engine)
    except Cancelled:
        raise
    except Exception as error:
        return failure(job.input, error, tuple(monitor.notices))
    return Outcome(job.input, "written", tuple(outputs), None, tuple(monitor.notices))


def failure(input: Path, error: BaseException, notices: tuple[str, ...] = ()) -> Outcome:
    return Outcome(input, "failed", (), message_of(error).removeprefix(f"{input}: "), notices)


def _engine(job: Job, monitor: Monitor) -> Engine:
    order = job.order
    if order.version != __version__:
        raise VsumError(f"the worker has vsum {__version__}, not {order.version}")
    if not Ledger(order.outputs).work.is_dir():
        raise VsumError(f"the worker cannot see {order.outputs}; it must be on shared storage")
    if _bench.run != order.run:
        _bench.engine = Engine(order.settings)
        _bench.run = order.run
    _bench.engine.monitor, _bench.engine.jobs = monitor, job.threads
    return _bench.engine


def _tidy(engine: Engine) -> None:
    if time.monotonic() - _bench.pruned > PRUNE_EVERY:
        _bench.pruned = time.monotonic()
        engine.close()
    engine.close_readers()  # the next job may have more threads


def _deliver(job: Job, target: Target, summary: Summary, engine: Engine) -> list[Path]:
    """Write aside, record, then move into place: wherever a kill falls, a rerun knows its files."""
    ledger, writing = Ledger(job.order.outputs), job.order.writing
    inputs = [*summary.protected, *job.order.protected]
    with tempfile.TemporaryDirectory(dir=ledger.work, ignore_cleanup_errors=True) as folder:
        settings = replace(writing, format=target.format)
        aside = write(summary, Path(folder, target.file), settings, engine.registry, engine.monitor)
        record = ledger.record(str(job.input)) or Record(str(job.input), job.name)
        own = record.made.get(target.format, Made()).own(ledger.outputs)
        files = {path.name: Stamp.of(path) for path in aside.paths}
        for name in files:
            guard(ledger.outputs / name, inputs, overwrite=writing.overwrite or name in own)
        made = Made(target.key, files, own)
        ledger.save(replace(record, made=record.made | {target.format: made}))
        for name in own.keys() - files.keys():  # such as the last clips of a longer summary
            (ledger.outputs / name).unlink(missing_ok=True)
        return [put_in_place(path, ledger.outputs / path.name) for path in aside.paths]
