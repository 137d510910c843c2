"""What the engine does for plugins, whether or not the footage has been analysed."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Protocol

from vsum.base.arrays import Columns
from vsum.base.cache import Cache, cache_key, file_key
from vsum.base.monitor import Monitor
from vsum.base.threads import Item, Result, parallel_map
from vsum.model.segment import Segment
from vsum.model.source import Source

if TYPE_CHECKING:
    from vsum.media import Reader


class Run(Protocol):
    cache: Cache
    monitor: Monitor
    jobs: int
    readers: Any


class RunServices:
    """Plugins get it as a `vsum.Services`, which documents it."""

    def __init__(self, run: Run) -> None:
        self._run = run

    @property
    def monitor(self) -> Monitor:
        return self._run.monitor

    def remember(
        self, key: Sequence[object], compute: Callable[[], Columns], *, hold: bool = False
    ) -> Columns:
        entry = self._run.cache.remember(digest := plugin_key(key), compute)
        if hold:
            self._run.cache.hold(digest, entry)
        return entry

    def recall(self, key: Sequence[object], *, hold: bool = False) -> Columns | None:
        if (entry := self._run.cache.load(digest := plugin_key(key))) is not None and hold:
            self._run.cache.hold(digest, entry)
        return entry

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        return parallel_map(function, items, self._run.jobs, self.monitor)

    def reader(self, source: Source) -> AbstractContextManager["Reader"]:
        borrowed: AbstractContextManager[Reader] = self._run.readers().borrow(source)
        return borrowed


def plugin_key(parts: Sequence[object]) -> str | None:
    return cache_key(*map(_key_part, parts))


def _key_part(part: object) -> object:
    if isinstance(part, Segment):
        return file_key(part.source.path), part.start, part.end
    return file_key(part.path) if isinstance(part, Source) else part
