"""Interest changes slowly, so a segment's score borrows from its neighbours in the same file."""

from collections.abc import Sequence

import numpy as np

import vsum

NEIGHBOURS = 6


class Smoother:
    def __init__(self, segments: Sequence[vsum.Segment]) -> None:
        self.durations = np.array([segment.duration for segment in segments])
        self._middles = np.array([segment.start for segment in segments]) + self.durations / 2
        self._sources = np.array([segment.source.number for segment in segments])

    def smooth(self, rows: vsum.Floats, seconds: float) -> vsum.Floats:
        """Average each row with those around it, by weights that fall to 1/e in `seconds`."""
        if not seconds:
            return rows
        count = len(rows)
        total, weight = np.zeros(rows.T.shape), np.zeros(count)
        for step in range(-NEIGHBOURS, NEIGHBOURS + 1):
            other = (np.arange(count) + step).clip(0, count - 1)
            exists = (other == np.arange(count) + step) & (self._sources[other] == self._sources)
            share = np.exp(-abs(self._middles[other] - self._middles) / seconds)
            share *= self.durations[other] * exists
            total += rows[other].T * share
            weight += share
        return (total / weight).T
