"""Finding the segment at a moment. A row is a place in `footage.offered`."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

import vsum

BESIDE = 0.9
"""The most favour for the rest of a divided row: less than that for which room is made."""
MOSTLY = 0.5
"""The share of a segment, or of a shorter moment, that the two must have in common."""


class Places:
    def __init__(self, footage: vsum.Footage) -> None:
        self._segments = footage.segments
        self._starts = np.array([segment.position for segment in footage.offered])
        self._ends = self._starts + [segment.duration for segment in footage.offered]
        self.sources = {source.fingerprint: source for source in reversed(footage.sources)}

    def rows_at(self, positions: Sequence[float]) -> vsum.Ints:
        """Return the row at each position, or -1 where the footage is not on offer."""
        wanted = np.array(positions) + vsum.EDGE
        rows = np.searchsorted(self._starts, wanted, "right") - 1
        return np.where(wanted < self._ends[rows], rows, -1)

    def spread(
        self,
        values: vsum.Floats,
        segments: Sequence[vsum.Segment],
        opinions: Sequence[vsum.Opinion] = (),
    ) -> vsum.Floats:
        """Give each segment the value of the row at its middle, or else 0.

        Where a row was divided, as into sentences, the part with an opinion's moment comes first.
        """
        places = np.array([one.position + one.duration / 2 for one in segments])
        ends, is_meant = (
            [one.position + one.duration for one in segments],
            np.zeros(len(places), bool),
        )
        for opinion in (one for one in opinions if one.fingerprint in self.sources):
            place = self.sources[opinion.fingerprint].offset + opinion.time
            n = min(bisect_right(ends, place + vsum.EDGE), len(ends) - 1)
            if opinion.is_in(segments[n]) and self.rows_at([place])[0] >= 0:
                places[n], is_meant[n] = place, True
        rows = self.rows_at(places.tolist())
        is_beside = np.isin(rows, rows[is_meant]) & ~is_meant
        spread = np.append(values, 0)[rows]
        return np.where(is_beside, spread.clip(max=BESIDE), spread)

    def segment_at(self, source: vsum.Source, time: float) -> vsum.Segment:
        own = [one for one in self._segments if one.source.number == source.number]
        return next((one for one in own if time + vsum.EDGE < one.end), own[-1])


def best_scores(segments: Sequence[vsum.Segment], moments: Sequence[vsum.Segment]) -> vsum.Floats:
    """Return, for each segment, the score of the best moment that it has much of; or else 0."""
    starts, lengths = np.array([(one.position, one.duration) for one in segments]).reshape(-1, 2).T
    scores = np.zeros(len(segments))
    for one in moments:
        shared = np.minimum(starts + lengths, one.position + one.duration) - starts.clip(
            one.position
        )
        has_much = shared >= MOSTLY * np.minimum(lengths, one.duration)
        scores = np.maximum(scores, has_much * one.score)
    return scores
