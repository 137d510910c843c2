"""The exact cuts of a source: found on demand, and remembered."""

from itertools import islice

import numpy as np

from vsum.base.arrays import Columns
from vsum.base.cache import cache_key
from vsum.engine import Engine
from vsum.model.growth import range_key
from vsum.model.source import Source


class CutFinder:
    """What `Samples.exact_cuts` calls. It may be used from several threads."""

    def __init__(self, engine: Engine, source: Source) -> None:
        self._engine, self._source = engine, source
        self._found: dict[tuple[float, float, int | None], list[float]] = {}

    def __call__(self, start: float, end: float, limit: int | None) -> list[float]:
        if (wanted := (float(start), float(end), limit)) not in self._found:
            key = cache_key("exact cuts", range_key(self._source, end), wanted)
            entry = self._engine.cache.remember(key, lambda: self._decode(*wanted))
            self._found[wanted] = entry["cuts"].tolist()
        return list(self._found[wanted])

    def _decode(self, start: float, end: float, limit: int | None) -> Columns:
        from vsum.media.measure.shots import find_cuts

        with self._engine.decoding, self._engine.readers().borrow(self._source) as reader:
            cuts = find_cuts(reader, start, end, self._engine.monitor.check)
            return {"cuts": np.fromiter(islice(cuts, limit), float)}
