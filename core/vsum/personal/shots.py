"""Finding the exact ends of a shot that is too brief, or too like the next, for the survey."""

import numpy as np

from vsum.cache import Entry, cache_key, file_key
from vsum.engine import Engine
from vsum.ranges import Range
from vsum.segment import Segment
from vsum.source import EDGE
from vsum.stops import FURTHEST

SIDE = 64
LEAST_CHANGE, SUDDEN = 2.0, 3.0
"""A cut changes this many grey levels on average, and this many times what nearby frames do."""
NEARBY = 3


def shot_around(engine: Engine, segment: Segment, time: float) -> Range:
    """Return the part of a segment, between cuts, that holds a time. Decodes all its frames.

    A withheld stretch begins at a sample, so its shot may begin a little before it.
    """
    source, start = segment.source, max(segment.start - FURTHEST * bool(segment.flags), 0)

    def find_cuts() -> Entry:
        from vsum.media import Painter, Reader

        painter = Painter(source, SIDE)
        with Reader(source, rough=True) as reader:
            frames = reader.frames(start, segment.end, engine.monitor.check)
            seen = [(reader.time(frame), painter.paint(frame)) for frame in frames]
        if len(seen) < 2:
            return {"cuts": np.zeros(0)}
        times, pictures = map(np.array, zip(*seen, strict=True))
        change = abs(np.diff(pictures.astype(np.int16), axis=0)).mean(axis=(1, 2, 3))
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(change, NEARBY), 2 * NEARBY + 1)
        nearby = np.delete(windows, NEARBY, axis=1).max(axis=1)
        return {"cuts": times[1:][(change > LEAST_CHANGE) & (change > SUDDEN * nearby)]}

    key = cache_key("shots", file_key(source.path), start, segment.end)
    cuts = engine.cache.remember(key, find_cuts)["cuts"].tolist()
    began = max((cut for cut in cuts if cut <= time + EDGE), default=segment.start)
    return Range(
        source, began, min((cut for cut in cuts if cut > time + EDGE), default=segment.end)
    )
