"""Running generators on other threads, a bounded distance ahead of the one that reads them."""

import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from queue import Empty, Full, Queue
from typing import TypeVar

from vsum.base.errors import Cancelled
from vsum.base.monitor import Monitor

Item = TypeVar("Item")
POLL = 0.05  # seconds between checks of whether to stop


class Producers:
    """A pool of threads, each of which runs a generator into a queue."""

    def __init__(self, workers: int, monitor: Monitor) -> None:
        self._workers, self._monitor = workers, monitor
        self._pool = ThreadPoolExecutor(max(workers, 1))
        self._stopped = threading.Event()

    def close(self) -> None:
        """Stop every job, and wait for its thread."""
        self._stopped.set()
        self._pool.shutdown(cancel_futures=True)

    def check(self) -> None:
        """Raise in a job that is no longer wanted."""
        if self._stopped.is_set():
            raise Cancelled("cancelled")

    def start(self, job: Iterator[Item], limit: int) -> Iterator[Item]:
        """Start a job, which waits whenever `limit` of its items are unread."""
        queue: Queue[tuple[Item, ...]] = Queue(limit)
        return self._read(queue, self._pool.submit(self._fill, queue, job))

    def in_turn(self, jobs: Iterable[Iterator[Item]], limit: int) -> Iterator[Iterator[Item]]:
        """Keep the threads busy with the next few jobs. Each must be read before the next."""
        started = (self.start(job, limit) for job in jobs)
        waiting = deque(islice(started, 2 * self._workers + 1))

        def turns() -> Iterator[Iterator[Item]]:
            while waiting:
                yield waiting.popleft()
                waiting.extend(islice(started, 1))

        return turns()

    def _fill(self, queue: Queue[tuple[Item, ...]], job: Iterator[Item]) -> None:
        try:
            for item in job:
                self._put(queue, (item,))
        finally:
            if isinstance(job, Generator):
                job.close()
            self._put(queue, ())  # marks the end

    def _put(self, queue: Queue[tuple[Item, ...]], message: tuple[Item, ...]) -> None:
        while True:
            self.check()
            with suppress(Full):
                return queue.put(message, timeout=POLL)

    def _read(self, queue: Queue[tuple[Item, ...]], done: Future[None]) -> Iterator[Item]:
        while True:
            try:
                message = queue.get(timeout=POLL)
            except Empty:
                self._monitor.check()
                self.check()  # the reader may itself be a job
                continue
            if not message:
                return done.result()
            yield message[0]
