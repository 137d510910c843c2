"""Finding the segment at a moment. A row is a place in `footage.offered`."""

from collections.abc import Sequence

import numpy as np

import vsum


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

    def spread(self, values: vsum.Floats, segments: Sequence[vsum.Segment]) -> vsum.Floats:
        """Give each segment the value of the row at its middle, or else 0."""
        return np.append(values, 0)[self.rows_at([s.position + s.duration / 2 for s in segments])]

    def segment_at(self, source: vsum.Source, time: float) -> vsum.Segment:
        own = [one for one in self._segments if one.source.number == source.number]
        return next((one for one in own if time + vsum.EDGE < one.end), own[-1])
