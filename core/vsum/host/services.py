"""What the engine does for plugins, whether or not the footage has been analysed."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from vsum.base.arrays import Columns, Pixels
from vsum.base.cache import Cache, cache_key, file_key
from vsum.base.errors import UsageError
from vsum.base.monitor import Monitor
from vsum.base.threads import Item, Result, parallel_map
from vsum.host.calls import HookCall
from vsum.host.registry import Hooks
from vsum.model.growth import source_key
from vsum.model.ranges import Range
from vsum.model.segment import Segment
from vsum.model.source import Source

if TYPE_CHECKING:
    from vsum.media import Reader


class Run(Protocol):
    hooks: Hooks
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

    def calls(self, hook: str) -> Sequence[HookCall]:
        return self._run.hooks.of(hook)

    def search(
        self, query: str | Pixels, within: Sequence[Source | Range], *, closely: bool = False
    ) -> list[Segment] | None:
        if isinstance(query, str) and not any(map(str.isalnum, query)):
            raise UsageError(f"{query!r}: has no word to look for")
        ranges = [one if isinstance(one, Range) else Range(one, 0, one.duration) for one in within]
        sources = {id(one.source) for one in ranges}
        for call in self._run.hooks.of("vsum_search"):
            answer = call(self.monitor, query=query, ranges=ranges, closely=closely, services=self)
            for one in (found := call.objects(answer, Segment)):
                if id(one.source) not in sources or not 0 <= one.start < one.end:
                    raise call.fault("returned a segment that is not in the footage")
                if not 0 < one.score <= 1:
                    raise call.fault("returned a score that is not above 0 and at most 1")
            if answer is not None:
                return found
        if isinstance(query, str):
            raise UsageError("no plugin that searches the pictures is switched on")
        return None


def plugin_key(parts: Sequence[object]) -> str | None:
    return cache_key(*map(_key_part, parts))


def _key_part(part: object) -> object:
    if isinstance(part, Segment):
        return source_key(part.source), part.start, part.end
    if isinstance(part, Path):
        return file_key(part)
    return source_key(part) if isinstance(part, Source) else part
