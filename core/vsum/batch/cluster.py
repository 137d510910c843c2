"""Running jobs on a Dask cluster, whose workers see the same files under the same paths."""

import logging
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Any

from vsum.base.errors import VsumError
from vsum.base.monitor import Monitor
from vsum.batch.job import Job, Outcome, failure, run_job

CONNECT_TIMEOUT = 10


def run_on_cluster(
    jobs: Sequence[Job], address: str, threads: int, monitor: Monitor
) -> Generator[Outcome]:
    """Yield outcomes as they come. Dask itself gives a dead worker's jobs to the others."""
    with _connect(address) as client:
        if not client.nthreads():
            monitor.notice(f"{address}: has no workers yet; waiting for one")
        finished: SimpleQueue[Any] = SimpleQueue()
        futures = client.map(run_job, [replace(job, threads=threads) for job in jobs], pure=False)
        waiting = dict(zip(futures, jobs, strict=True))
        for future in futures:
            future.add_done_callback(finished.put)
        while waiting:
            monitor.check()
            try:
                future = finished.get(timeout=0.2)
            except Empty:
                continue
            try:
                outcome = future.result()
            except CancelledError as error:
                raise VsumError(f"{address}: lost the scheduler; run again to carry on") from error
            except Exception as error:
                outcome = failure(waiting[future].input, error)
            del waiting[future]
            future.release()  # or Dask would do it again, should the worker that has it die
            yield outcome


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError as error:
        advice = "reinstall vsum with the extra `cluster`"
        raise VsumError(f"--scheduler needs Dask: {advice}") from error
    for name in ("distributed", "distributed.client"):  # they log tracebacks
        logging.getLogger(name).setLevel(logging.CRITICAL)
    # A client that failed to connect hangs as it is collected, and then prints a traceback.
    client = type("Client", (distributed.Client,), {"__del__": lambda self: None})
    try:
        return client(address, timeout=CONNECT_TIMEOUT, set_as_default=False, name="vsum")
    except Exception as error:
        raise VsumError(f"{address}: cannot reach a scheduler: {error}") from error
