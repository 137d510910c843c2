"""A lock between processes. The system releases it when its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[None]:
    """Hold the lock on a file. Unless `wait`, raises `TimeoutError` if another process has it."""
    from filelock import FileLock

    lock = FileLock(path, blocking=wait)
    with suppress(NotImplementedError):  # not every network share has locks
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
