"""Where to look between stops for a brief blackout or cutaway, from the packets' sizes alone.

A *probe* is a place between two stops. With all of them sampled, no half second goes unseen.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vsum.base.arrays import Floats, Ints, Mask
from vsum.model.source import EDGE, Source

BRIEFEST = 0.501
"""Seconds: the briefest fault that stays out."""
SUSPICIOUS = 1.2
"""The suspicion from which a probe is always sampled. Where nothing happens, it is below 1."""
AROUND, QUIET = 7, 0.15
"""Suspicion is relative to the lower quartile of this many probes on either side, plus a floor."""
PIXEL_BUDGET = 5e8
"""Pixels of footage that cost about a second to decode: this much is probed on less suspicion."""
CONTEXT = 0.4
"""Seconds of packets with which each is compared: more than any pattern of B-frames lasts."""
CONSTANT = 1.15
"""The most by which the size of a few seconds varies over a recording at a constant bit rate."""
LARGE_KEYFRAMES = 4.0
"""Keyframes this many times the mean size show that a cut would get a large packet too."""


class Probes(NamedTuple):
    times: Floats
    suspicion: Floats
    """How unusual the packets are just before and after. Infinite where they could not tell."""

    @classmethod
    def between(cls, stops: Floats, shown: Floats, scene_keys: Floats, source: Source) -> Self:
        """Plan the probes, given the times of the stops, all frames, and the early keyframes."""
        frames = np.searchsorted(shown, stops - EDGE)
        parts = np.minimum(np.ceil(np.diff(stops) / BRIEFEST), np.diff(frames)).astype(int).clip(1)
        wanted = np.interp(np.arange(parts.sum() + 1), np.append(0, parts.cumsum()), stops)
        places = shown[np.searchsorted(shown, wanted - EDGE).clip(max=len(shown) - 1)]
        places = np.union1d(places, stops)
        is_probe = ~np.isin(places, stops)
        if not is_probe.any():
            return cls(np.zeros(0), np.zeros(0))
        if _has_constant_rate(source, stops):
            return cls(places[is_probe], np.full(is_probe.sum(), np.inf))
        change = _size_changes(places, is_probe, source)
        unseen_keys = np.setdiff1d(scene_keys, stops)
        change[np.searchsorted(places, unseen_keys - EDGE).clip(max=len(places) - 1)] += 1
        # A fault that hides between two stops begins before a probe, and ends before the next stop.
        ending = np.append(change[1:], 0)
        for _ in range(int(parts.max()) - 2):
            ending[:-1] = np.maximum(ending[:-1], ending[1:] * is_probe[1:])
        both = (change + ending)[is_probe]
        around = sliding_window_view(np.pad(both, AROUND, "symmetric"), 2 * AROUND + 1)
        return cls(places[is_probe], both / (np.quantile(around, 0.25, axis=1) + QUIET))

    def worth_sampling(self, source: Source, footage: float) -> Floats:
        """Return the suspicious ones and, of a run with little to decode, many or all others."""
        share = PIXEL_BUDGET / (footage * source.width * source.height * float(source.rate))
        wanted = self.suspicion >= SUSPICIOUS
        wanted[np.argsort(-self.suspicion, kind="stable")[: int(share * len(wanted))]] = True
        return self.times[wanted]


def _has_constant_rate(source: Source, stops: Floats) -> bool:
    """An encoder that holds the rate spends no more on a cut, and no less on a black picture."""
    index, edges = source.index, stops[:-1:2]
    times = index.ticks * float(index.time_base) + EDGE
    totals, _ = np.histogram(times, edges, weights=index.sizes.astype(float))
    if len(totals) < 3 or index.sizes[index.keys].mean() > LARGE_KEYFRAMES * index.sizes.mean():
        return False
    low, high = np.quantile(totals / np.diff(edges), [0.1, 0.9])
    return bool(high <= CONSTANT * low)


def _size_changes(places: Floats, is_probe: Mask, source: Source) -> Floats:
    """Return, for each place, the most sudden change of size since the place before."""
    index = source.index
    rows = np.delete(np.arange(len(index.sizes)), index.keys)
    floor = 0.03 * float(np.median(index.sizes[index.keys]))  # tiny packets vary for no reason
    if len(rows) < len(index.keys):  # all-intra
        rows, floor = np.arange(len(index.sizes)), 1.0
    reach = int(np.clip(round(CONTEXT * source.rate), 4, 24))
    sudden = _suddenness(index.sizes[rows], floor, reach)
    after = np.searchsorted(places, index.ticks[rows] * float(index.time_base) - EDGE)
    change = np.zeros(len(places) + 1, np.float32)
    np.maximum.at(change, after, sudden)
    # Where keyframes are close, one may lie inside the fault, and differ from those on both sides.
    steps = np.abs(np.diff(np.log1p(index.sizes[index.keys])))
    after = np.searchsorted(places, index.ticks[index.keys[1:-1]] * float(index.time_base) - EDGE)
    odd = np.minimum(steps[:-1], steps[1:]) * np.append(is_probe, False)[after]
    np.maximum.at(change, after, 2 * odd)
    return change[:-1]


def _suddenness(sizes: Ints, floor: float, reach: int) -> Floats:
    """Score each packet for being far larger than its neighbours, or for a step in their size."""
    logs = np.log(sizes + floor + 1, dtype=np.float32)
    padded = np.pad(logs, reach, "reflect")
    windows = sliding_window_view(padded, reach)
    largest, level = windows.max(axis=1), windows.mean(axis=1)
    before, after = slice(len(logs)), slice(reach + 1, None)
    towering = (logs - np.minimum(largest[before], largest[after])).clip(0)
    sudden: Floats = towering + np.abs(level[after] - level[before]) / 4
    return sudden
