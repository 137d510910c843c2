"""Accepting a small copy of a source, such as a camera's own, for the survey to look through."""

from collections.abc import Sequence
from pathlib import Path
from threading import Event

import numpy as np

from vsum.base.arrays import Columns
from vsum.base.cache import cache_key
from vsum.base.errors import Cancelled, VsumError
from vsum.engine import Engine
from vsum.model.growth import source_key
from vsum.model.source import Source
from vsum.model.stops import Stops, is_short
from vsum.output.protection import proxy_files

SHORTEST = 10.0
"""Seconds of a source below which checking a proxy costs as much as it saves."""
SAME_LENGTH, SAME_SHAPE = 0.25, 0.02
SMALLEST_SIDE, LARGEST_SHARE = 320, 0.5
"""A proxy has the detail of a sample, and at most this share of the original's pixels."""
SLOWEST_RATE = 23.9
"""Frames a second below which a proxy that leaves out frames also leaves out shake."""
FEWEST_CHECKS, CHECK_EVERY = 2, 300.0


def proxies_of(engine: Engine, sources: Sequence[Source], footage: float) -> list[Source | None]:
    """Short footage has none: its survey is final, so no pick would be checked."""
    offered = {
        row: paths
        for row, source in enumerate([] if is_short(footage) else sources)
        if source.duration >= SHORTEST and (paths := proxy_files(engine, source))
    }
    found = engine.map(lambda row: _first_true(engine, sources[row], offered[row]), offered)
    return list(map(dict(zip(offered, found, strict=True)).get, range(len(sources))))


def _first_true(engine: Engine, source: Source, paths: Sequence[Path]) -> Source | None:
    """A proxy that is broken or of something else is passed over, which costs only time."""
    for path in paths:
        try:
            if _fits(source, proxy := engine.probe(path)) and shows_same(engine, source, proxy):
                return proxy
        except Cancelled:
            raise
        except VsumError:
            continue
    return None


def _fits(source: Source, proxy: Source) -> bool:
    return (
        # Its stops must have their true times without being decoded.
        (source.index.exact or len(source.index.lags) > 0)
        and proxy.rate >= min(0.99 * source.rate, SLOWEST_RATE)
        and abs(proxy.duration - source.duration) <= SAME_LENGTH
        and abs(proxy.width * source.height / (proxy.height * source.width) - 1) <= SAME_SHAPE
        and max(proxy.width, proxy.height) >= SMALLEST_SIDE
        and proxy.width * proxy.height <= LARGEST_SHARE * source.width * source.height
    )


def _spread_over(source: Source) -> list[float]:
    times, count = Stops.of(source).times[:-1], FEWEST_CHECKS + int(source.duration / CHECK_EVERY)
    places: list[float] = times[
        ((np.arange(count) + 0.5) / count * len(times)).astype(int)
    ].tolist()
    return places


def shows_same(engine: Engine, source: Source, proxy: Source, time: float | None = None) -> bool:
    """Compare the two at one of the source's stops, or else here and there."""
    differs = Event()

    def compare_at(time: float) -> None:
        from vsum.media.measure.copies import is_copy

        if differs.is_set():
            return
        with (
            engine.decoding,
            engine.readers().borrow(source) as one,
            engine.proxy_readers().borrow(proxy) as other,
        ):
            if not is_copy(one, other, time, engine.monitor.check):
                differs.set()

    def compare() -> Columns:
        engine.map(compare_at, _spread_over(source) if time is None else [time])
        return {"same": np.array(not differs.is_set())}

    key = cache_key("proxy", source_key(source), source_key(proxy), [time])
    return bool(engine.cache.remember(key, compare)["same"])
