"""Dividing spans into parts as long as a shot, where nothing is going on."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

import vsum
from vsum_plugins.analysis.actions import BUSIER, BUSY, is_brief_and_lively, within_action
from vsum_plugins.analysis.unbroken import Span, within_peak, within_shout
from vsum_plugins.film.pace import LONGEST, SHORTEST
from vsum_plugins.sound.detector import KINDS
from vsum_plugins.sound.talking import HEARD

USUAL = 4.0
LEEWAY = 0.05
"""Samples lie on frames, and not on whole seconds."""
TOO_LONG = 10.0


def brief_parts(spans: Sequence[Span], samples: vsum.Samples) -> list[Span]:
    in_action = within_action(samples) | within_peak(samples)
    is_busy = np.full(len(samples), is_brief_and_lively(samples)) | within_shout(samples)
    if samples.measures.keys() >= {*KINDS}:
        is_heard = np.max([samples[kind] for kind in KINDS], axis=0) >= HEARD
        is_busy |= is_heard | np.append(False, is_heard[:-1])
    edges, parts = samples.edges, list[Span]()
    for first, last in spans:
        activity = samples["activity"][first:last]
        # What is lively all along has no peak to wait for.
        if activity.max() > BUSIER * np.quantile(activity, 0.25) + BUSY:
            is_busy[first:last] |= in_action[first:last]
        points = [first, *(row for row in range(first + 1, last) if not is_busy[row]), last]
        parts += pairwise(points[n] for n in _best_points(edges[points].tolist()))
    return parts


def _best_points(times: list[float]) -> list[int]:
    """Return which of some times to divide at, with the first and the last."""
    best = [(0.0, [0])]
    for number, end in enumerate(times[1:], 1):
        ways = zip(best, times, strict=False)
        cost, points = min((total + _cost(end - start), way) for (total, way), start in ways)
        best.append((cost, [*points, number]))
    return best[-1][1] if times[-1] - times[0] > LONGEST + LEEWAY else [0, len(times) - 1]


def _cost(seconds: float) -> float:
    if seconds < SHORTEST - LEEWAY:
        return np.inf
    return (seconds - USUAL) ** 2 + TOO_LONG * max(seconds - LONGEST - LEEWAY, 0)
