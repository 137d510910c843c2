"""A refiner that keeps a segment from ending in the middle of a jump or a shout."""

from collections.abc import Sequence

import numpy as np

import vsum

LOUDER = 12.0
"""Decibels above the surroundings."""
AUDIBLE = -50.0
BUSIER = 3.0
AROUND = 10
SHORTEST, LONGEST = 1.9, 10.0


@vsum.hookimpl
def vsum_refine(
    spans: Sequence[tuple[int, int]], samples: vsum.Samples, cuts: vsum.Mask
) -> list[tuple[int, int]]:
    """Move each boundary that falls in a peak to the nearest calm sample."""
    edges, result = samples.edges, list(spans)
    for n in range(1, len(result)):
        (first, boundary), (start, last) = result[n - 1], result[n]
        if boundary != start or cuts[boundary - 1]:
            continue
        for moved in (boundary + step for step in (0, 1, -1, 2, -2, 3, -3)):
            if first < moved < last and not _in_peak(samples, moved):
                lengths = edges[moved] - edges[first], edges[last] - edges[moved]
                if moved == boundary or (min(lengths) >= SHORTEST and max(lengths) <= LONGEST):
                    result[n - 1], result[n] = (first, moved), (moved, last)
                    break
    return result


def _in_peak(samples: vsum.Samples, row: int) -> bool:
    around = slice(max(row - AROUND, 0), row + AROUND + 1)
    onset, activity = samples["onset"], samples["activity"]
    shout = onset[row] > max(np.median(onset[around]) + LOUDER, AUDIBLE)
    return bool(shout or activity[row] > BUSIER * np.median(activity[around]) + 0.05)
