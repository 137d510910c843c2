"""Segments' features, computed plugin by plugin, for all segments at once, when first read."""

from __future__ import annotations

import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from vsum.arrays import Array, Floats
from vsum.cache import Entry, cache_key
from vsum.engine import Engine
from vsum.plugin import Plugin
from vsum.samples import Samples
from vsum.sampling import stacked
from vsum.segment import Segment
from vsum.survey import Survey, load_samples

HOOK = "vsum_features"
BATCH = 8
FACE_FEATURES = ("faces", "recurring_faces")
"""These need all the footage at once, and are so costly that only reading them by name counts."""


class FeatureTable:
    """One column for each feature, and one row for each segment on offer."""

    def __init__(self, engine: Engine, surveys: Sequence[Survey]) -> None:
        self.segments: Sequence[Segment] = ()
        self._engine, self._surveys = engine, surveys
        self._columns: dict[str, Array] = {}
        self._owners: dict[str, Plugin] = {}
        self._asked: set[Plugin] = set()
        self._working = threading.local()
        self._locks: dict[Plugin | None, threading.Lock] = {}
        self._faces: Entry | None = None

    def column(self, name: str) -> Array | None:
        if name in FACE_FEATURES:
            return self._face_counts()[name]
        if name not in self._columns:
            self._fill(name)
        return self._columns.get(name)

    def columns(self) -> Mapping[str, Array]:
        self._fill(None)
        return dict(self._columns)

    def _face_counts(self) -> Entry:
        from vsum.personal.people import People

        with self._locks.setdefault(None, threading.Lock()):
            self._faces = self._faces or People(self._engine, self.segments).features()
            return self._faces

    def _fill(self, wanted: str | None) -> None:
        """Ask every plugin that may have a name. One that lists its `FEATURES` can be spared."""
        for plugin in self._engine.registry.active(HOOK):
            if plugin is getattr(self._working, "plugin", None):
                return  # a feature plugin may read only the features of those before it
            declared = _declared(plugin)
            if plugin not in self._asked and (not wanted or not declared or wanted in declared):
                with self._locks.setdefault(plugin, threading.Lock()):
                    if plugin not in self._asked:
                        self._add(plugin, self._compute(plugin))

    def _add(self, plugin: Plugin, columns: Entry) -> None:
        owners = {
            name: one for one in self._engine.registry.active(HOOK)[::-1] for name in _declared(one)
        }
        for name in columns:
            owner = self._owners.setdefault(name, owners.get(name, plugin))
            if owner is not plugin:
                raise plugin.fault(HOOK, f"returned {name!r}, which is a feature of {owner.name}")
        self._columns.update(columns)
        self._asked.add(plugin)

    def _compute(self, plugin: Plugin) -> Entry:
        engine = self._engine
        by_source = {n: list(own) for n, own in groupby(self.segments, lambda s: s.source.number)}
        keys = {
            n: cache_key(self._surveys[n].key, plugin.key, [(s.start, s.end) for s in own])
            for n, own in by_source.items()
        }
        entries = {n: entry for n in keys if (entry := engine.cache.load(keys[n])) is not None}
        missing = {n: own for n, own in by_source.items() if n not in entries}
        load_samples(engine, [self._surveys[n] for n in missing])
        advance = engine.monitor.meter("Measuring", sum(map(len, missing.values())))

        def measure(batch: list[Segment]) -> tuple[int, Entry]:
            outer, self._working.plugin = getattr(self._working, "plugin", None), plugin
            try:
                entry = plugin.columns(HOOK, len(batch), engine.monitor, segments=batch)
            finally:
                self._working.plugin = outer
            advance(len(batch))
            return batch[0].source.number, entry

        batches = [
            own[at : at + BATCH] for own in missing.values() for at in range(0, len(own), BATCH)
        ]
        for n, results in groupby(engine.map(measure, batches), lambda result: result[0]):
            entries[n] = stacked(plugin, HOOK, [entry for _, entry in results])
            engine.cache.store(keys[n], entries[n])
        return stacked(plugin, HOOK, [entries[n] for n in by_source])


def _declared(plugin: Plugin) -> Collection[str]:
    return getattr(plugin.module, "FEATURES", ())


@dataclass(frozen=True, eq=False, slots=True)
class _Row(Mapping[str, Any]):
    """One segment's numbers (`ndim` 1) or vectors (`ndim` 2)."""

    table: FeatureTable
    row: int
    ndim: int

    def __getitem__(self, name: str) -> Any:
        column = self.table.column(name)
        if column is None or column.ndim != self.ndim:
            raise KeyError(name)
        return float(column[self.row]) if self.ndim == 1 else column[self.row]

    def __iter__(self) -> Iterator[str]:
        return (name for name, rows in self.table.columns().items() if rows.ndim == self.ndim)

    def __len__(self) -> int:
        return sum(1 for _ in self)


@dataclass(frozen=True, eq=False, slots=True)
class Surveyed:
    """The evidence for one segment as the survey laid it out. Its later pieces share it."""

    survey: Survey
    start: float
    end: float
    table: FeatureTable
    row: int | None
    """None for a segment that is not on offer, and so has no features."""

    @property
    def features(self) -> Mapping[str, float]:
        return {} if self.row is None else _Row(self.table, self.row, 1)

    @property
    def vectors(self) -> Mapping[str, Floats]:
        return {} if self.row is None else _Row(self.table, self.row, 2)

    def samples(self, start: float, end: float) -> Samples:
        return self.survey.samples.between(start, end)
