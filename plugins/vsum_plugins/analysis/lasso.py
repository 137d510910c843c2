"""Change points by the group fused lasso: group LARS proposes, dynamic programming prunes.

After Bleakley and Vert, "The group fused Lasso for multiple change-point detection" (2011).
"""

from collections.abc import Sequence

import numpy as np

import vsum
from vsum_plugins.analysis.actions import with_whole_actions

DEFAULT = True
OPTIONS = {"seconds": 5.0}
WINDOW, MARGIN = 96, 12
"""Samples. Fixed windows keep the time linear, and their margins hide the seams."""
COMPONENTS = 24
SHORTEST = 2.9


@vsum.hookimpl
def vsum_segment(samples: vsum.Samples, options: vsum.Options, monitor: vsum.Monitor) -> list[int]:
    if options["seconds"] <= 0:
        raise vsum.UsageError("lasso.seconds must be more than zero")
    edges, points = samples.edges, []
    shortest = max(SHORTEST, 1.4 * float(np.median(np.diff(edges))))  # two samples, if sparse
    for start in range(0, len(samples), WINDOW):
        monitor.check()
        first, last = max(start - MARGIN, 0), min(start + WINDOW + MARGIN, len(samples))
        signal = _compressed(samples["histograms"][first:last].astype(np.float32))
        wanted = round((edges[last] - edges[first]) / options["seconds"]) - 1
        candidates = group_lars(signal, 2 * wanted)
        kept = prune(signal, candidates, wanted, edges[first : last + 1], shortest)
        points += [first + point for point in kept if start <= first + point < start + WINDOW]
    return points


@vsum.hookimpl
def vsum_refine(
    spans: Sequence[tuple[int, int]], samples: vsum.Samples, cuts: vsum.Mask
) -> list[tuple[int, int]]:
    return with_whole_actions(spans, samples, cuts)


def _compressed(signal: vsum.Floats) -> vsum.Floats:
    """Keep the main directions: the lasso needs only distances, and gets them far sooner."""
    centred = signal - signal.mean(axis=0)
    values, vectors = np.linalg.eigh((centred @ centred.T).astype(np.float64))
    result: vsum.Floats = (vectors * np.sqrt(values.clip(0)))[:, -COMPONENTS:]
    return result


def group_lars(signal: vsum.Floats, count: int) -> list[int]:
    """Return up to `count` rows at which the signal jumps, in the order in which they enter."""
    n = len(signal)
    if n < 2 or count < 1:
        return []
    places = np.arange(1, n)
    weights = np.sqrt(n / (places * (n - places)))[:, None]
    correlation = -weights * np.cumsum(signal - signal.mean(axis=0), axis=0)[:-1]
    active = [int(np.argmax((correlation**2).sum(axis=1)))]
    while (level := (correlation[active[-1]] ** 2).sum()) > 1e-12:
        if len(active) >= min(count, n - 1):
            break
        direction = weights * _through(correlation / weights, np.sort(active))
        # The smallest step at which another place is as correlated as the active ones.
        a = level - (direction**2).sum(axis=1)
        b = level - (direction * correlation).sum(axis=1)
        c = (level - (correlation**2).sum(axis=1)).clip(0)
        with np.errstate(all="ignore"):
            steps = c / (b + np.sqrt((b * b - a * c).clip(0)))
        steps[~(steps >= 0)] = steps[active] = np.inf
        entering = int(np.argmin(steps))
        if steps[entering] > 1 - 1e-6:
            break
        correlation -= steps[entering] * direction
        active.append(entering)
    return [place + 1 for place in active]


def _through(rows: vsum.Floats, knots: vsum.Ints) -> vsum.Floats:
    """Join the rows at `knots` by straight lines, down to zero just beyond both ends."""
    places = np.concatenate([[-1], knots, [len(rows)]])
    values = np.zeros((len(places), rows.shape[1]))
    values[1:-1] = rows[knots]
    at = np.interp(np.arange(len(rows)), places, np.arange(len(places)))
    left = at.astype(int)
    result: vsum.Floats = values[left] + (at - left)[:, None] * (values[left + 1] - values[left])
    return result


def prune(
    signal: vsum.Floats, candidates: list[int], count: int, edges: vsum.Floats, shortest: float
) -> list[int]:
    """Keep the `count` candidates, or as many as fit, that leave the least squared error."""
    bounds = np.array([0, *sorted(candidates), len(signal)])
    sums = np.vstack([np.zeros(signal.shape[1]), np.cumsum(signal, axis=0)])[bounds]
    lengths = bounds[None] - bounds[:, None]
    explained = ((sums[None] - sums[:, None]) ** 2).sum(axis=2) / lengths.clip(1)
    explained[(lengths <= 0) | (edges[bounds][None] - edges[bounds][:, None] < shortest)] = -np.inf
    best, previous = explained[0], []
    for _ in range(count):
        totals = best[:, None] + explained
        if np.isinf(totals[:, -1].max()):
            break
        best = totals.max(axis=0)
        previous.append(totals.argmax(axis=0))
    points, at = [], len(bounds) - 1
    for step in reversed(previous):
        at = int(step[at])
        points.append(int(bounds[at]))
    return points[::-1]
