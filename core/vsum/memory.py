"""Keeping the footprint of very long footage down."""

import ctypes
from contextlib import suppress

LONG_INDEX = 300_000
"""Packets, or about three hours. FFmpeg holds some 100 bytes for each, in every open reader."""


def release_freed_memory() -> None:
    """Hand freed memory back to the system. glibc would keep it, for each thread apart."""
    with suppress(AttributeError, OSError, TypeError):  # another C library
        ctypes.CDLL(None).malloc_trim(0)
