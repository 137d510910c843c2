"""Background work of which only the newest matters."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from textual.app import App

from vsum.errors import Cancelled, VsumError, message_of
from vsum.monitor import Monitor

Result = TypeVar("Result")
LONGEST_PAUSE, TIME_TO_PAINT, PAUSE_STEP = 0.4, 0.025, 0.01


class JobMonitor(Monitor):
    """Its work gives way to keys. The engine has one for all its work, so it heeds the caller's."""

    paused_until = 0.0

    def check(self) -> None:
        if threading.current_thread() is not threading.main_thread():
            while time.monotonic() < JobMonitor.paused_until:
                time.sleep(PAUSE_STEP)
        super().check()


@contextmanager
def right_of_way() -> Iterator[None]:
    """Pause background work: each numpy call here would otherwise queue behind it for the GIL."""
    JobMonitor.paused_until = time.monotonic() + LONGEST_PAUSE  # it may hold a lock that we need
    try:
        yield
    finally:
        JobMonitor.paused_until = time.monotonic() + TIME_TO_PAINT


class Job:
    """Runs one piece of work at a time. Starting another cancels it, and drops its result."""

    def __init__(self, app: App[None], on_error: Callable[[VsumError], object]) -> None:
        self._app, self._on_error = app, on_error
        self._monitor: Monitor | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._turn = threading.Lock()

    @property
    def is_busy(self) -> bool:
        return self._monitor is not None

    def start(
        self,
        work: Callable[[Monitor], Result],
        done: Callable[[Result], object],
        failed: Callable[[VsumError], object] | None = None,
        *,
        delay: float = 0.0,
        monitor: Monitor | None = None,
    ) -> None:
        """`work` gets a monitor that tells it when to stop. The others are called in the app."""
        self.cancel()
        self._monitor = own = monitor or JobMonitor()

        def run() -> None:
            with self._turn, own.in_charge():
                try:
                    own.check()
                    outcome: tuple[Callable[[Any], object], object] = done, work(own)
                except VsumError as error:
                    outcome = failed or self._on_error, error
                except Exception as error:  # a fault in the background must not end the review
                    outcome = failed or self._on_error, _explained(error)
            self._app.call_later(deliver, *outcome)

        def deliver(callback: Callable[[Any], object], value: object) -> object:
            if self._monitor is not own:
                return None
            self._monitor = None
            is_quiet = isinstance(value, Cancelled) and failed is None
            return None if is_quiet or not self._app.is_running else callback(value)

        thread = threading.Thread(target=run, name="vsum-app", daemon=True)
        self._timer = asyncio.get_running_loop().call_later(delay, thread.start)

    def cancel(self) -> None:
        if self._monitor and self._timer:
            self._monitor.cancel()
            self._timer.cancel()
        self._monitor = None

    def wait(self, seconds: float) -> None:
        if self._turn.acquire(timeout=max(seconds, 0)):
            self._turn.release()


def _explained(error: Exception) -> VsumError:
    explained = VsumError(message_of(error))
    explained.__cause__ = error
    return explained
