"""Ending picks where they can be copied to the last frame."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from vsum.cache import Entry, cache_key, file_key
from vsum.engine import Engine
from vsum.segment import Segment


def with_lossless_ends(engine: Engine, segments: Sequence[Segment]) -> list[Segment]:
    """Hand the last frames of a pick to the segment after it, where they need that one's keyframe.

    In an open GOP, as phones record HEVC, keeping those one to three frames would mean decoding a
    whole GOP and encoding them again.
    """
    rows = [
        n
        for n, (pick, after) in enumerate(pairwise(segments))
        if pick.included and not pick.pinned and not after.included and not after.pinned
        if pick.end == after.start and pick.source.codec in ("h264", "hevc")
        if not pick.source.index.exact or pick.source.index.scanned
    ]
    picks, result = [segments[n] for n in rows], list(segments)
    if not picks:
        return result

    def compute() -> Entry:
        from vsum.media import lossless_end

        ends = []
        for pick in picks:
            with engine.readers.borrow(pick.source) as reader:
                ends.append(lossless_end(pick, reader))
        return {"ends": np.array(ends)}

    key = cache_key("ends", [(file_key(pick.source.path), pick.start, pick.end) for pick in picks])
    for n, end in zip(rows, engine.cache.remember(key, compute)["ends"].tolist(), strict=True):
        result[n], result[n + 1] = replace(result[n], end=end), replace(result[n + 1], start=end)
    return result
