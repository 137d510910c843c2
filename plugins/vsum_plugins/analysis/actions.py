"""Keeping an action with its run-up and its landing. Change points tend to fall at its peak."""

from collections.abc import Sequence

import numpy as np

import vsum
from vsum_plugins.analysis.unbroken import Span, moved_out, usual

BUSIER, BUSY = 1.7, 0.08
"""A peak has this many times the activity of its surroundings, plus this much."""
RUN_UP, LANDING = 1.9, 2.4
"""Seconds before a peak's sample, and after it."""
BRIEF_CLIP, LIVELY = 8.0, 0.3
NEW_VIEW = 0.5


def with_whole_actions(spans: Sequence[Span], samples: vsum.Samples, cuts: vsum.Mask) -> list[Span]:
    if _is_one_action(spans, samples, cuts):
        return [(0, len(samples))]
    activity, times = samples["activity"], samples.times
    peaks = times[activity > BUSIER * usual(activity) + BUSY]
    ended, begun = np.searchsorted(peaks, [times - LANDING, times + RUN_UP])
    in_action = begun > ended
    if cuts.any() and "palette" in samples.measures:  # among cuts, a new view may be one more
        in_action[1:] &= np.linalg.norm(np.diff(samples["palette"], axis=0), axis=1) <= NEW_VIEW
    return moved_out(spans, samples, cuts, in_action, or_removed=True)


def _is_one_action(spans: Sequence[Span], samples: vsum.Samples, cuts: vsum.Mask) -> bool:
    """Whether this is a brief, lively clip with no fault. Its action may have passed for a cut."""
    is_whole = sum(last - first for first, last in spans) == len(samples) and not samples.times[0]
    if len(spans) != 2 or not is_whole or samples.end > BRIEF_CLIP:
        return False
    guesses = (samples.edges[row : row + 2].tolist() for row in np.flatnonzero(cuts))
    is_cut = (samples.exact_cuts(start, end, limit=1) for start, end in guesses)
    return bool(np.median(samples["activity"]) > LIVELY and not any(is_cut))
