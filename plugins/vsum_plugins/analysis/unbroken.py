"""A refiner that keeps a shout in one segment, and a jump with its run-up and its landing."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import vsum

LOUDER = 12.0
"""Decibels above the surroundings."""
AUDIBLE = -50.0
BUSIER, BUSY = 1.7, 0.08
"""A peak has this many times the activity of the surroundings, plus this much."""
AROUND = 10
RUN_UP, LANDING = 1.9, 2.4
"""Seconds before a peak's sample, and after it."""
BRIEF_CLIP, LIVELY = 8.0, 0.3
NEW_VIEW = 0.5
SHORTEST, LONGEST = 1.9, 10.0


@vsum.hookimpl
def vsum_refine(
    spans: Sequence[tuple[int, int]], samples: vsum.Samples, cuts: vsum.Mask
) -> list[tuple[int, int]]:
    """Move each boundary that falls in a peak to the nearest calm sample, or else remove it."""
    if _is_one_action(spans, samples, cuts):
        return [(0, len(samples))]
    edges, result = samples.edges, list(spans[:1])
    stays = ~_in_peak(samples)
    if cuts.any() and "palette" in samples.measures:  # among cuts, a new view may be one more
        stays[1:] |= np.linalg.norm(np.diff(samples["palette"], axis=0), axis=1) > NEW_VIEW
    for boundary, last in spans[1:]:
        first, end = result[-1]
        result.append((boundary, last))
        if end != boundary or cuts[boundary - 1] or stays[boundary]:
            continue
        for moved in (boundary + step for step in (1, -1, 2, -2, 3, -3)):
            if first < moved < last and stays[moved]:
                lengths = edges[moved] - edges[first], edges[last] - edges[moved]
                if min(lengths) >= SHORTEST and max(lengths) <= LONGEST:
                    result[-2:] = (first, moved), (moved, last)
                    break
        else:
            if edges[last] - edges[first] <= LONGEST:
                result[-2:] = [(first, last)]
    return result


def _is_one_action(
    spans: Sequence[tuple[int, int]], samples: vsum.Samples, cuts: vsum.Mask
) -> bool:
    """Whether this is a brief, lively clip with no fault. Its action may have passed for a cut."""
    is_whole = sum(last - first for first, last in spans) == len(samples) and not samples.times[0]
    if len(spans) != 2 or not is_whole or samples.end > BRIEF_CLIP:
        return False
    guesses = (samples.edges[row : row + 2].tolist() for row in np.flatnonzero(cuts))
    is_cut = (samples.exact_cuts(start, end, limit=1) for start, end in guesses)
    return bool(np.median(samples["activity"]) > LIVELY and not any(is_cut))


def _in_peak(samples: vsum.Samples) -> vsum.Mask:
    onset, activity, times = samples["onset"], samples["activity"], samples.times
    shout = onset > np.maximum(_usual(onset) + LOUDER, AUDIBLE)
    peaks = times[activity > BUSIER * _usual(activity) + BUSY]
    ended, begun = np.searchsorted(peaks, [times - LANDING, times + RUN_UP])
    inside: vsum.Mask = shout | (begun > ended)
    return inside


def _usual(values: vsum.Floats) -> vsum.Floats:
    around = sliding_window_view(np.pad(values, AROUND, "symmetric"), 2 * AROUND + 1)
    medians: vsum.Floats = np.median(around, axis=1)
    return medians
