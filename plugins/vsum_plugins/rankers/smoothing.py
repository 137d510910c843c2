"""Interest changes slowly, so a score borrows from neighbours and lookalikes in the same file."""

from collections.abc import Sequence

import numpy as np

import vsum

NEIGHBOURS = 6
REACH, SHARPNESS, BLOCK = 150.0, 4.0, 64
"""Seconds within which a lookalike counts, and how steeply its weight rises with its likeness."""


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

    def of_lookalikes(self, rows: vsum.Floats, scenes: vsum.Floats) -> vsum.Floats:
        """Return, for each row, the mean of the others nearby, by how alike their `scenes` are."""
        means = rows.copy()
        for own in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(self._sources)) + 1):
            looks = vsum.unit_length(scenes[own] - scenes[own].mean(axis=0))
            times = self._middles[own]
            for first in range(0, len(own), BLOCK):
                block = slice(first, first + BLOCK)
                near = slice(*times.searchsorted(times[block][[0, -1]] + [-REACH, REACH]))
                gaps = abs(times[block, None] - times[near])
                weights = np.exp(SHARPNESS * looks[block] @ looks[near].T) * (gaps < REACH)
                weights[gaps == 0] = 1e-6  # a segment that has no other keeps its own row
                means[own[block]] = weights / weights.sum(axis=1, keepdims=True) @ rows[own[near]]
        return means
