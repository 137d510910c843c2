"""Ending picks where they can be copied to the last frame.

In an open GOP, as phones record HEVC, a pick's last one to three frames need the next keyframe.
Keeping them would mean decoding a whole GOP and encoding them again.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

import vsum


@vsum.hookimpl
def vsum_adjust(
    picks: Sequence[vsum.Segment], segments: Sequence[vsum.Segment], footage: vsum.Footage
) -> list[tuple[float, float]] | None:
    open_ended = [
        pick
        for pick, after in pairwise(segments)
        if pick.included and not pick.pinned and not after.included and not after.pinned
        if pick.end == after.start and pick.source.codec in ("h264", "hevc")
        if not pick.source.index.exact or pick.source.index.scanned
    ]
    if not open_ended:
        return None

    def compute() -> vsum.Columns:
        from vsum.media import lossless_end

        ends = []
        for pick in open_ended:
            with footage.reader(pick.source) as reader:
                ends.append(lossless_end(pick, reader))
        return {"ends": np.array(ends)}

    found = footage.remember(["lossless ends", *open_ended], compute)["ends"].tolist()
    ends = dict(zip(map(id, open_ended), found, strict=True))
    return [(pick.start, ends.get(id(pick), pick.end)) for pick in picks]
