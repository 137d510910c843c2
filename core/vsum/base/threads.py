"""Spreading work over cores. Threads will do, as PyAV and the numba kernels release the GIL."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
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
