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
    in_action = within_action(samples)
    if cuts.any() and "palette" in samples.measures:  # among cuts, a new view may be one more
        in_action[1:] &= np.linalg.norm(np.diff(samples["palette"], axis=0), axis=1) <= NEW_VIEW
    return moved_out(spans, samples, cuts, in_action, or_removed=True)


def peaks_of_action(samples: vsum.Samples) -> vsum.Floats:
    activity = samples["activity"]
    return samples.times[activity > BUSIER * usual(activity) + BUSY]


def within_action(samples: vsum.Samples) -> vsum.Mask:
    times = samples.times
    ended, begun = np.searchsorted(peaks_of_action(samples), [times - LANDING, times + RUN_UP])
    is_within: vsum.Mask = begun > ended
    return is_within


def is_brief_and_lively(samples: vsum.Samples) -> bool:
    is_brief = not samples.times[0] and samples.end <= BRIEF_CLIP
    return bool(is_brief and np.median(samples["activity"]) > LIVELY)


def _is_one_action(spans: Sequence[Span], samples: vsum.Samples, cuts: vsum.Mask) -> bool:
    """Whether this is a brief, lively clip with no fault. Its action may have passed for a cut."""
    is_whole = sum(last - first for first, last in spans) == len(samples)
    if len(spans) != 2 or not is_whole or not is_brief_and_lively(samples):
        return False
    guesses = (samples.edges[row : row + 2].tolist() for row in np.flatnonzero(cuts))
    is_cut = (samples.exact_cuts(start, end, limit=1) for start, end in guesses)
    return not any(is_cut)
