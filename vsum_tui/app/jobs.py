"""Background jobs: Textual workers that hand their slow steps to threads."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TypeVar

from textual.dom import DOMNode
from textual.worker import Worker

from vsum.base.errors import Cancelled, VsumError, message_of
from vsum.base.monitor import Monitor

Result = TypeVar("Result")
LONGEST_PAUSE, TIME_TO_PAINT, POLL = 0.4, 0.025, 0.01  # seconds
_running: dict[threading.Thread, Monitor] = {}


class JobMonitor(Monitor):
    """A monitor whose `check` also makes a background thread sleep while a key is handled."""

    paused_until = 0.0

    def check(self) -> None:
        if threading.current_thread() is not threading.main_thread():
            while time.monotonic() < JobMonitor.paused_until:
                time.sleep(POLL)
        super().check()


@contextmanager
def threads_paused() -> Iterator[None]:
    """Pause the jobs' threads, or each numpy call in the block would wait on them for the GIL."""
    # The pause has a limit because a paused thread may hold a lock that the block needs.
    JobMonitor.paused_until = time.monotonic() + LONGEST_PAUSE
    try:
        yield
    finally:
        JobMonitor.paused_until = time.monotonic() + TIME_TO_PAINT


def start_job(
    owner: DOMNode,
    name: str,
    job: Callable[[], Awaitable[object]],
    on_error: Callable[[VsumError], object],
    delay: float = 0.0,
) -> Worker[None]:
    """Run a job, cancelling the owner's last one of that name. It ends if its owner is removed."""

    async def run() -> None:
        await asyncio.sleep(delay)
        try:
            await job()
        except Cancelled:
            pass
        except VsumError as error:
            on_error(error)

    owner.disable_messages(Worker.StateChanged)  # nothing listens, and each move starts a job
    return owner.run_worker(run, name, group=name, exclusive=True)


async def in_thread(
    work: Callable[[Monitor], Result],
    monitor: Monitor | None = None,
    lock: AbstractContextManager[object] | None = None,
) -> Result:
    """Do a step of a job. Cancelling the job stops it, and the engine's threads that it uses.

    Any failure is raised as a `VsumError`. This is not one of Textual's thread workers, because
    quitting waits for those without limit, and a plugin may never check for cancellation.
    """
    own, outcome = monitor or JobMonitor(), Future[Result]()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            with lock or nullcontext(), own.in_charge():
                own.check()
                outcome.set_result(work(own))
        except Exception as error:
            failure = error if isinstance(error, VsumError) else VsumError(message_of(error))
            outcome.set_exception(failure)
        finally:
            del _running[thread]

    thread = threading.Thread(target=run, name="vsum-job", daemon=True)
    _running[thread] = own
    thread.start()
    try:
        return await asyncio.wrap_future(outcome)
    except asyncio.CancelledError:
        own.cancel()
        raise


def wait_until(is_over: Callable[[], bool], monitor: Monitor) -> None:
    """Make a job's thread wait, unless the job is cancelled."""
    while not is_over():
        monitor.check()
        time.sleep(POLL)


def stop_threads(seconds: float) -> None:
    """Cancel every job's thread, and give them some seconds in all to clean up."""
    deadline, running = time.monotonic() + seconds, _running.copy()
    for monitor in running.values():
        monitor.cancel()
    for thread in running:
        thread.join(max(deadline - time.monotonic(), 0))
