"""Keeping the footprint of very long footage down."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

LONG_INDEX = 300_000
"""Packets, or about three hours. FFmpeg holds some 100 bytes for each, in every open reader."""

_one_at_a_time = threading.Lock()


@contextmanager
def parsing_index(packets: int) -> Iterator[None]:
    """Parsing an index takes twice the memory that is kept, so long ones take turns."""
    if packets <= LONG_INDEX:
        yield
        return
    with _one_at_a_time:
        yield
        release_freed_memory()


def release_freed_memory() -> None:
    """Hand freed memory back to the system. glibc would keep it, for each thread apart."""
    with suppress(AttributeError, OSError, TypeError):  # another C library
        ctypes.CDLL(None).malloc_trim(0)
