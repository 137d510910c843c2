"""Each source's views, embedded once. They depend on that source alone, and need no survey."""

import math
from collections.abc import Sequence
from functools import cache, partial
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

import vsum
from vsum_plugins.search.checkpoint import Checkpoint
from vsum_plugins.search.weights import WIDTH

if TYPE_CHECKING:
    from vsum.media import Glances

STAGE = "Looking"
SHORT_SOURCE = 150.0
SHORT, LONG = (0.0, 4.0), (1.5, 6.0)
"""For sources up to that many seconds, and for longer ones: the least seconds between the keyframes
that are decoded, and the usual length of a view."""
LAST_FRAMES = 0.15
"""Seconds before a range's end from which a glance, which may come a few frames late, is in it."""
BLOCK = 60.0
"""The most seconds in one job. Each is cached too, so an interrupted search goes on from there."""


class Index(NamedTuple):
    """The views of a source, or of part of one, in order."""

    starts: vsum.Floats
    ends: vsum.Floats
    vectors: vsum.Floats

    @classmethod
    def of(cls, entry: vsum.Columns) -> "Index":
        return cls(entry["starts"], entry["ends"], entry["vectors"].astype(np.float32))

    def mean(self, start: float, end: float) -> vsum.Floats:
        """Return a unit vector for a range: that of its views or, if it has none, the nearest."""
        if not len(self.starts):
            return np.zeros(WIDTH, np.float32)
        shared = np.minimum(self.ends, end) - np.maximum(self.starts, start)
        rows = np.flatnonzero(shared > 0) if shared.max() > 0 else [int(shared.argmax())]
        return vsum.unit_length(shared[rows].clip(0.01).astype(np.float32) @ self.vectors[rows])


class Indexer:
    def __init__(self, checkpoint: Checkpoint, services: vsum.Services) -> None:
        self.checkpoint, self._services = checkpoint, services

    def known(self, source: vsum.Source) -> Index | None:
        """Return a source's index if it has been made. This needs no model."""
        entry = self._services.recall(self._key(source), hold=True)
        return None if entry is None else Index.of(entry)

    def whole(self, sources: Sequence[vsum.Source]) -> list[Index]:
        indexes = {source: self.known(source) for source in sources}
        if missing := [source for source, index in indexes.items() if index is None]:
            indexes |= zip(missing, self._made(missing), strict=True)
        for source in (one for one, index in indexes.items() if index and not len(index.starts)):
            self._services.monitor.notice(f"{source.path}: no frame of its video can be decoded")
        return [index for source in sources if (index := indexes[source])]

    def close(self, ranges: Sequence[vsum.Range]) -> list[Index]:
        """Look at every second of some brief ranges, and at their first and last frames."""
        from vsum.media import Glances

        glances = cache(Glances)

        def index(one: vsum.Range) -> Index:
            own, last = glances(one.source), max(one.end - LAST_FRAMES, one.start)
            times = np.union1d([one.start, last], own.times.clip(one.start, last))
            halfway = (times[1:] + times[:-1])[np.diff(times) > 1.3] / 2
            return Index.of(self._embedded(own, np.union1d(times, halfway).tolist(), one.end, 0))

        return self._services.map(index, ranges)

    def _made(self, sources: Sequence[vsum.Source]) -> list[Index]:
        from vsum.media import Glances

        services, _ = self._services, self.checkpoint.folder  # a missing model fails here
        services.monitor.progress(STAGE, 0)
        jobs = [(own, *block) for own in map(Glances, sources) for block in _blocks(own)]
        advance = services.monitor.meter(STAGE, sum(len(times) for _, times, _ in jobs))

        def run(job: tuple[Glances, list[float], float]) -> vsum.Columns:
            entry = self._embedded(*job, _density(job[0].source)[1])
            advance(len(job[1]))
            return entry

        blocks: dict[vsum.Source, list[vsum.Columns]] = {source: [] for source in sources}
        for (own, _times, _end), entry in zip(jobs, services.map(run, jobs), strict=True):
            blocks[own.source].append(entry)
        return [
            Index.of(services.remember(self._key(source), partial(_joined, own), hold=True))
            for source, own in blocks.items()
        ]

    def _embedded(
        self, glances: "Glances", times: list[float], end: float, usual: float
    ) -> vsum.Columns:
        def compute() -> vsum.Columns:
            from vsum_plugins.search.views import views_of

            views = views_of(glances, times, end, usual, self._services)
            vectors = np.zeros((len(views), WIDTH), np.float16)
            for row, view in enumerate(views):
                self._services.monitor.check()
                vectors[row] = self.checkpoint.pictures.embed([view.picture])[0]
            starts, ends = np.array([view[:2] for view in views]).reshape(-1, 2).T
            return {"starts": starts, "ends": ends, "vectors": vectors}

        key = *self._key(glances.source), times, end, usual
        return self._services.remember(key, compute, hold=not usual)

    def _key(self, source: vsum.Source) -> tuple[object, ...]:
        return "views", source, source.duration, *self.checkpoint.key


def _density(source: vsum.Source) -> tuple[float, float]:
    return LONG if source.duration > SHORT_SOURCE else SHORT


def _blocks(glances: "Glances") -> list[tuple[list[float], float]]:
    """Return the times to look at in each block, and when it ends."""
    duration = glances.source.duration
    times = glances.thinned(_density(glances.source)[0])
    numbers = times // (duration / math.ceil(duration / BLOCK)) if duration > BLOCK else 0 * times
    firsts, edges = np.unique(numbers, return_index=True)[1], [*times.tolist(), duration]
    return [(edges[first:last], edges[last]) for first, last in pairwise([*firsts, len(times)])]


def _joined(entries: Sequence[vsum.Columns]) -> vsum.Columns:
    return {name: np.concatenate([entry[name] for entry in entries]) for name in entries[0]}
