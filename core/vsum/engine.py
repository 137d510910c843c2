"""What every stage shares in one run: the plugins, the cache, the cores and the monitor."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from vsum.cache import Cache
from vsum.errors import UsageError
from vsum.inputs import open_inputs
from vsum.memory import release_freed_memory
from vsum.monitor import Monitor
from vsum.probing import cached_probe
from vsum.registry import Registry, split_weight
from vsum.settings import Settings, usable_cores
from vsum.source import Source

if TYPE_CHECKING:
    from vsum.footage import Footage
    from vsum.media.pool import ReaderPool

Item = TypeVar("Item")
Result = TypeVar("Result")


class Engine:
    """Creating one loads the chosen plugins, so a wrong name fails before any footage is read."""

    def __init__(self, settings: Settings | None = None, monitor: Monitor | None = None) -> None:
        self.settings = settings = settings or Settings()
        self.monitor = monitor or Monitor()
        self.jobs = settings.jobs or usable_cores()
        self.cache = Cache(enabled=settings.cache)
        self.registry = Registry(settings)
        self.segmenter = self.registry.choose(settings.segmenter, "vsum_segment")
        self.selector = self.registry.choose(settings.selector, "vsum_select")
        if not settings.rankers:
            raise UsageError("at least one ranker is needed")
        for ranker in settings.rankers:
            self.registry.choose(split_weight(ranker)[0], "vsum_rank")
        known = {plugin.name for plugin in self.registry.loaded.values()}
        known |= {broken.name for broken in self.registry.broken}
        for name in settings.options.keys() - known:
            raise UsageError(f"options are set for {name!r}, but there is no such plugin")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the footage and trim the cache. The engine reopens whatever it needs later."""
        self.close_readers()
        self.cache.prune()

    def close_readers(self) -> None:
        if readers := vars(self).pop("readers", None):
            readers.close()
            release_freed_memory()

    @cached_property
    def readers(self) -> ReaderPool:
        from vsum.media.pool import ReaderPool

        return ReaderPool(self.jobs)

    def probe(self, path: Path) -> Source:
        def on_bytes(position: int) -> None:
            self.monitor.progress("Indexing", position / max(path.stat().st_size, 1))

        return cached_probe(path.absolute(), self.cache, on_bytes)

    def open(self, inputs: Sequence[Path]) -> list[Source]:
        """Probe files and folders, in playing order."""
        return open_inputs(inputs, self.probe, self.jobs, self.monitor)

    def analyse(self, inputs: Sequence[Path]) -> Footage:
        """Survey, label and segment files and folders."""
        from vsum.footage import Footage

        return Footage(self, self.open(inputs))

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Apply a function on all cores, keeping the order. The first failure stops the rest."""
        waiting = list(items)
        if self.jobs == 1 or len(waiting) < 2:
            return [function(item) for item in waiting]
        failures: list[BaseException] = []
        context = copy_context()  # which says whose cancellation the work obeys

        def attempt(item: Item) -> Result:
            try:
                if failures:
                    raise failures[0]
                return context.copy().run(function, item)
            except BaseException as failure:
                failures.append(failure)
                raise

        with ThreadPoolExecutor(self.jobs, "vsum") as pool:
            try:
                return list(pool.map(attempt, waiting))
            except KeyboardInterrupt:
                self.monitor.cancel()
                raise
