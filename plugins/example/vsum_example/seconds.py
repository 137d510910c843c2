"""An adjustment: each pick ends on a whole second."""

import math
from collections.abc import Sequence

import vsum


@vsum.hookimpl
def vsum_adjust(picks: Sequence[vsum.Segment]) -> list[tuple[float, float]]:
    # Rounding down always fits the length. A pick that would be left with next to nothing stays.
    ends = [math.floor(pick.end + vsum.EDGE) for pick in picks]
    return [
        (pick.start, end if end > pick.start + 0.5 else pick.end)
        for pick, end in zip(picks, ends, strict=True)
    ]
