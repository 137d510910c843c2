"""Keeping readers open between jobs: opening a long MP4 means parsing its whole index."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from vsum.media.decode.reader import Reader
from vsum.model.source import Source


class ReaderPool:
    """Lends readers to threads, and keeps the `size` most recently used ones open."""

    def __init__(self, size: int, *, rough: bool = True, threads: int = 1) -> None:
        self._size, self._rough, self._threads = size, rough, threads
        self._idle: list[Reader] = []
        self._lock = threading.Lock()

    @contextmanager
    def borrow(self, source: Source) -> Iterator[Reader]:
        with self._lock:
            reader = next((one for one in self._idle if one.index is source.index), None)
            if reader:
                self._idle.remove(reader)
        reader = reader or Reader(source, rough=self._rough, threads=self._threads)
        try:
            yield reader
        finally:
            with self._lock:
                self._idle.append(reader)
            self.close(keep=self._size)

    def close(self, keep: int = 0) -> None:
        with self._lock:
            while len(self._idle) > keep:
                self._idle.pop(0).close()
