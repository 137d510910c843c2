"""Agreement between two judgements of the same intervals of time.

Each interval counts by its length, which gives the per-frame figures of the literature without a
row for every frame.
"""

import numpy as np

from vsum.base.arrays import Floats, Ints

SUMMARY_SHARE = 0.15


def kendall_tau(first: Floats, second: Floats, lengths: Floats) -> float:
    """Return tau-b, or 0 where either side is the same throughout."""
    groups, sizes = _ties(first, lengths)
    levels, level_sizes = _ties(second, lengths)
    lower, surplus = np.zeros(len(sizes)), 0.0
    for level in range(len(level_sizes)):
        here = np.bincount(groups[levels == level], lengths[levels == level], len(sizes))
        before, after = lower.cumsum() - lower, lower.sum() - lower.cumsum()
        surplus += here @ (before - after)
        lower += here
    if min(len(sizes), len(level_sizes)) < 2:
        return 0.0
    untied = [(ties.sum() ** 2 - ties @ ties) / 2 for ties in (sizes, level_sizes)]
    return float(surplus / np.sqrt(untied[0] * untied[1]))


def spearman_rho(first: Floats, second: Floats, lengths: Floats) -> float:
    """Return the correlation of the ranks, or 0 where either side is the same throughout."""
    ranks = []
    for values in (first, second):
        groups, sizes = _ties(values, lengths)
        if len(sizes) < 2:
            return 0.0
        ranks.append((sizes.cumsum() - sizes / 2 - sizes.sum() / 2)[groups])
    one, other = ranks
    return float(lengths @ (one * other) / np.sqrt((lengths @ one**2) * (lengths @ other**2)))


def f1(first: Floats, second: Floats, lengths: Floats) -> float:
    """Return the F1 of two summaries, each given as how much of every interval it holds."""
    total = lengths @ first + lengths @ second
    return float(2 * lengths @ (first * second) / total) if total else 0.0


def summary_of(scores: Floats, lengths: Floats) -> Floats:
    """Return how much of each interval is in a person's summary.

    Scores of 0 and 1 are a summary already. Ratings give their best 15% of the time, and intervals
    that tie for the last place share it, as they would on average if lots were drawn.
    """
    if np.isin(scores, (0, 1)).all():
        return scores
    groups, sizes = _ties(-scores, lengths)
    room = SUMMARY_SHARE * sizes.sum() - (sizes.cumsum() - sizes)
    shares: Floats = np.clip(room / sizes, 0, 1)[groups]
    return shares


def _ties(values: Floats, lengths: Floats) -> tuple[Ints, Floats]:
    """Return the group of equal values that each belongs to, lowest first, and their lengths."""
    groups = np.unique(values, return_inverse=True)[1]
    return groups, np.bincount(groups, lengths).astype(float)
