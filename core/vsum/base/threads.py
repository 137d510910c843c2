"""Spreading work over cores. Threads will do, as PyAV and the numba kernels release the GIL."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from pathlib import Path
from typing import TypeVar

from vsum.base.monitor import Monitor

Item = TypeVar("Item")
Result = TypeVar("Result")


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int, monitor: Monitor
) -> list[Result]:
    """Apply a function on several threads, keeping the order. The first failure stops the rest."""
    waiting = list(items)
    if threads == 1 or len(waiting) < 2:
        return [function(item) for item in waiting]
    failures: list[BaseException] = []
    context = copy_context()  # it says which monitor is in charge

    def attempt(item: Item) -> Result:
        try:
            if failures:
                raise failures[0]
            return context.copy().run(function, item)
        except BaseException as failure:
            failures.append(failure)
            raise

    with ThreadPoolExecutor(threads, "vsum") as pool:
        try:
            return list(pool.map(attempt, waiting))
        except KeyboardInterrupt:
            monitor.cancel()
            raise


@contextmanager
def priority_kept() -> Iterator[None]:
    """Take back real-time priority that a library gives to threads.

    SVT-AV1 does so when it runs as root, and nothing else on the machine then gets a turn.
    """
    if not hasattr(os, "sched_getscheduler") or os.sched_getscheduler(0) == os.SCHED_FIFO:
        yield
        return
    usual = os.sched_getscheduler(0), os.sched_getparam(0)
    try:
        yield
    finally:
        for task in (
            Path("/proc/self/task").glob("*") if os.sched_getscheduler(0) != usual[0] else ()
        ):
            with suppress(OSError):  # it has ended
                os.sched_setscheduler(int(task.name), *usual)
