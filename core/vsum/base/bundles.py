"""Many small cache entries in one. Thousands of files would each cost more than they save."""

import threading
from collections.abc import Iterator

import numpy as np

from vsum.base.arrays import Columns
from vsum.base.cache import Cache, as_array, from_array

ALIGNMENT = 8


class Bundle:
    """Entries by name, each with a key that says what it depends on. Threads may share it."""

    def __init__(self, cache: Cache, key: str | None) -> None:
        self._cache, self.key = cache, key
        self._entries = dict(_unpacked(whole)) if (whole := cache.load(key)) else {}
        self._has_changed, self._lock = False, threading.Lock()

    def load(self, name: str, key: str) -> Columns | None:
        known, entry = self._entries.get(name, (None, None))
        return entry if known == key else None

    def store(self, name: str, key: str, entry: Columns) -> None:
        with self._lock:
            self._entries[name], self._has_changed = (key, entry), True

    def save(self) -> None:
        with self._lock:
            if self._has_changed:
                self._cache.store(self.key, _packed(self._entries))
            self._has_changed = False


def _packed(entries: dict[str, tuple[str, Columns]]) -> Columns:
    contents, data = [], bytearray()
    for name, (key, entry) in entries.items():
        places = []
        for column, array in entry.items():
            places.append((column, array.shape, array.dtype.str, len(data)))
            data += array.tobytes() + bytes(-array.nbytes % ALIGNMENT)
        contents.append((name, key, places))
    return {"contents": as_array(contents), "data": np.frombuffer(data, np.uint8)}


def _unpacked(whole: Columns) -> Iterator[tuple[str, tuple[str, Columns]]]:
    data = whole["data"]
    for name, key, places in from_array(whole["contents"]):
        entry = {column: np.ndarray(shape, kind, data, at) for column, shape, kind, at in places}
        yield name, (key, entry)
