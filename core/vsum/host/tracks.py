"""Asking plugins for tracks, block by block, so that a result never depends on what was asked."""

import math
import threading
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from vsum.base.arrays import Columns, Floats
from vsum.base.cache import Cache, as_array, cache_key, file_key, from_array
from vsum.base.monitor import Monitor
from vsum.base.threads import parallel_map
from vsum.host.calls import HookCall
from vsum.host.registry import Hooks
from vsum.model.source import Source
from vsum.model.tracks import SOUND_RATE, Span, joined_at

BLOCK, SOUND_BLOCK = 10.0, 5
KEPT_SOUND = 120
"""Blocks of decoded sound that stay in memory: ten minutes."""

Found = dict[str, list[Span]]


class _Run(Protocol):
    hooks: Hooks
    cache: Cache
    monitor: Monitor
    jobs: int

    def sound(self, source: Source, start: float, end: float, rate: int) -> Floats: ...


class Tracks:
    """What `Source.track` calls. It may be used from several threads."""

    def __init__(self, run: _Run) -> None:
        self._run = run
        self._found: dict[Hashable, Found] = {}
        self._locks: dict[Hashable, threading.Lock] = {}
        self._sound_block = lru_cache(KEPT_SOUND)(self._decode)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()  # a source can be pickled, but not the run that opened it

    def forget_sound(self) -> None:
        self._sound_block.cache_clear()

    def side_files(self, source: Source) -> list[Path]:
        """Return the files beside a source that plugins read with it."""
        calls, monitor = self._run.hooks.of("vsum_side_files"), self._run.monitor
        return [path for call in calls for path in call.objects(call(monitor, source=source), Path)]

    def key(self, source: Source) -> str | None:
        """Return all that a source's tracks depend on."""
        files = map(file_key, [source.path, *self.side_files(source)])
        return cache_key(*files, *self._run.hooks.keys("vsum_tracks"))

    def __call__(self, source: Source, name: str, start: float, end: float) -> list[Span]:
        for call in self._run.hooks.of("vsum_tracks"):
            if name in call.plugin.declares("TRACKS", ()):
                size = min(call.plugin.declares("TRACK_SECONDS", BLOCK), source.duration) or 1
                last = math.ceil(min(end, source.duration) / size)
                edges = [n * size for n in range(max(int(start // size), 0), last)]
                blocks = self._blocks(call, source, edges, size)
                if any(name in block for block in blocks):
                    spans = joined_at(edges, (block.get(name, ()) for block in blocks))
                    return [one for one in spans if one.start < end and one.end >= start]
        return []

    def _blocks(
        self, call: HookCall, source: Source, edges: Sequence[float], size: float
    ) -> list[Found]:
        run, missing = (
            self._run,
            [
                edge
                for edge in edges
                if (call, source.fingerprint, source.path, edge) not in self._found
            ],
        )
        stage = call.plugin.declares("TRACK_STAGE", "Listening")
        advance = run.monitor.meter(stage, len(missing)) if len(missing) > 1 else lambda _: None
        # A plugin may read the tracks of those before it.
        earlier = run.hooks.of(call.hook)[: run.hooks.of(call.hook).index(call) + 1]
        files = map(file_key, [source.path, *self.side_files(source)] if missing else ())
        key = cache_key(*files, *(one.key for one in earlier))

        def fill(start: float) -> None:
            with self._locks.setdefault(
                place := (call, source.fingerprint, source.path, start), threading.Lock()
            ):
                if place not in self._found:
                    compute = partial(
                        self._compute, call, source, start, min(start + size, source.duration)
                    )
                    entry = run.cache.remember(cache_key(key, start), compute)
                    self._found[place] = {
                        n: [Span(*row) for row in from_array(rows)] for n, rows in entry.items()
                    }
            advance(1)

        parallel_map(fill, missing, run.jobs, run.monitor)
        return [self._found[call, source.fingerprint, source.path, edge] for edge in edges]

    def _compute(self, call: HookCall, source: Source, start: float, end: float) -> Columns:
        sound: Callable[[float, float], Floats] = partial(self._sound, source)
        found = call(self._run.monitor, source=source, start=start, end=end, sound=sound) or {}
        if not hasattr(found, "items") or found.keys() - {*call.plugin.declares("TRACKS")}:
            raise call.fault("did not return a dict with names from its TRACKS")
        entry = {}
        for name, spans in found.items():
            checked = sorted(call.objects(spans, Span))
            numbers = call.rows([n for span in checked for n in span[:3]], 3 * len(checked))
            rows = zip(numbers.reshape(-1, 3).astype(float).tolist(), checked, strict=True)
            entry[name] = as_array([(*row, str(span.text)) for row, span in rows])
        return entry

    def _sound(self, source: Source, start: float, end: float) -> Floats:
        first, last, size = (
            round(start * SOUND_RATE),
            round(end * SOUND_RATE),
            SOUND_BLOCK * SOUND_RATE,
        )
        blocks = [
            self._sound_block(source, n)
            for n in range(first // size, last // size + 1)
            if n * size < last
        ]
        return np.concatenate([np.zeros(0, np.float32), *blocks])[first % size :][: last - first]

    def _decode(self, source: Source, number: int) -> Floats:
        if not source.has_sound or not 0 <= (start := number * SOUND_BLOCK) < source.duration:
            return np.zeros(SOUND_BLOCK * SOUND_RATE, np.float32)
        return self._run.sound(source, start, start + SOUND_BLOCK, SOUND_RATE)
