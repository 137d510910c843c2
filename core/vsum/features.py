"""Segments' features, computed plugin by plugin, for all segments at once, when first read."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from vsum.arrays import Array, Floats
from vsum.cache import Entry, cache_key
from vsum.engine import Engine
from vsum.plugin import Plugin
from vsum.samples import Samples
from vsum.segment import Segment
from vsum.survey import Survey, load_samples

HOOK = "vsum_features"
BATCH = 8


class FeatureTable:
    """One column for each feature, and one row for each segment on offer."""

    def __init__(self, engine: Engine, surveys: Sequence[Survey]) -> None:
        self.segments: Sequence[Segment] = ()
        self._engine, self._surveys = engine, surveys
        self._columns: dict[str, Array] = {}
        self._asked: set[Plugin] = set()
        self._working = threading.local()
        self._lock = threading.Lock()

    def column(self, name: str) -> Array | None:
        if name not in self._columns:
            self._fill(name)
        return self._columns.get(name)

    def columns(self) -> Mapping[str, Array]:
        self._fill(None)
        return dict(self._columns)

    def _fill(self, wanted: str | None) -> None:
        """Ask plugins until one has the wanted name. Those that list their `FEATURES` are spared."""
        if getattr(self._working, "now", False):
            return  # a feature plugin sees only what is computed already
        with self._lock:
            for plugin in self._engine.registry.active(HOOK):
                declared = getattr(plugin.module, "FEATURES", None)
                if wanted in self._columns:
                    return
                if plugin not in self._asked and (not wanted or not declared or wanted in declared):
                    self._columns = {**self._compute(plugin), **self._columns}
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
            self._working.now = True
            try:
                entry = plugin.columns(HOOK, len(batch), engine.monitor, segments=batch)
            finally:
                self._working.now = False
            advance(len(batch))
            return batch[0].source.number, entry

        batches = [
            own[at : at + BATCH] for own in missing.values() for at in range(0, len(own), BATCH)
        ]
        for n, results in groupby(engine.map(measure, batches), lambda result: result[0]):
            entries[n] = _stacked(plugin, [entry for _, entry in results])
            engine.cache.store(keys[n], entries[n])
        return _stacked(plugin, [entries[n] for n in by_source])


def _stacked(plugin: Plugin, entries: Sequence[Entry]) -> Entry:
    shapes = [{name: rows.shape[1:] for name, rows in entry.items()} for entry in entries]
    if any(shape != shapes[0] for shape in shapes):
        raise plugin.fault(HOOK, "returned different features for different segments")
    return {name: np.concatenate([entry[name] for entry in entries]) for name in shapes[0]}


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
