"""A refiner that keeps a segment from ending in the middle of a jump or a shout."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import vsum

LOUDER = 12.0
"""Decibels above the surroundings."""
AUDIBLE = -50.0
BUSIER = 3.0
AROUND = 10
SHORTEST, LONGEST = 1.9, 10.0

Span = tuple[int, int]


@vsum.hookimpl
def vsum_refine(spans: Sequence[Span], samples: vsum.Samples, cuts: vsum.Mask) -> list[Span]:
    return moved_out(spans, samples, cuts, within_peak(samples))


def within_peak(samples: vsum.Samples) -> vsum.Mask:
    activity = samples["activity"]
    is_within: vsum.Mask = within_shout(samples) | (activity > BUSIER * usual(activity) + 0.05)
    return is_within


def within_shout(samples: vsum.Samples) -> vsum.Mask:
    is_within: vsum.Mask = samples["onset"] > np.maximum(usual(samples["onset"]) + LOUDER, AUDIBLE)
    return is_within


def moved_out(
    spans: Sequence[Span],
    samples: vsum.Samples,
    cuts: vsum.Mask,
    in_peak: vsum.Mask,
    *,
    or_removed: bool = False,
) -> list[Span]:
    """Move each boundary that falls in a peak to the nearest calm sample."""
    edges, result = samples.edges, list(spans[:1])
    for boundary, last in spans[1:]:
        first, end = result[-1]
        result.append((boundary, last))
        if end != boundary or cuts[boundary - 1] or not in_peak[boundary]:
            continue
        for moved in (boundary + step for step in (1, -1, 2, -2, 3, -3)):
            if first < moved < last and not in_peak[moved]:
                lengths = edges[moved] - edges[first], edges[last] - edges[moved]
                if min(lengths) >= SHORTEST and max(lengths) <= LONGEST:
                    result[-2:] = (first, moved), (moved, last)
                    break
        else:
            if or_removed and edges[last] - edges[first] <= LONGEST:
                result[-2:] = [(first, last)]
    return result


def usual(values: vsum.Floats) -> vsum.Floats:
    """Return the median around each sample."""
    around = sliding_window_view(np.pad(values, AROUND, "symmetric"), 2 * AROUND + 1)
    medians: vsum.Floats = np.median(around, axis=1)
    return medians
