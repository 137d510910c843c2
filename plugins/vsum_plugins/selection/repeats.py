"""Telling a true repeat, which shows the same thing again, from a scene that is merely related."""

from collections.abc import Sequence

import numpy as np

import vsum

SAME_VIEW, SAME_SUBJECT = (0.7, 0.9), (0.6, 0.85)
"""The likeness at which a segment begins to be a repeat, and at which it is wholly one."""
MOMENT = 10.0, 20.0
"""Seconds within which segments of one shot are one moment, and beyond which they are not."""
UNFOLDING = 0.2
"""Likeness added within a moment, since an action looks different as it unfolds."""


class Repeats:
    """Each method returns a share from 0 to 1 for every segment, against the one in `row`."""

    def __init__(self, segments: Sequence[vsum.Segment], scenes: vsum.Floats | None = None) -> None:
        """`scenes` are vectors of what the segments show, in place of the run's usual ones."""
        if scenes is None:
            self.looks, self._limits = vsum.looks(segments), SAME_VIEW
        else:
            self.looks, self._limits = vsum.unit_length(scenes - scenes.mean(axis=0)), SAME_SUBJECT
        shots = [(one.source.number, one.vectors.get("cuts", [0])[0]) for one in segments]
        gaps = MOMENT[1] * np.unique(shots, axis=0, return_inverse=True)[1].ravel()
        self._times = gaps + [segment.position + segment.duration / 2 for segment in segments]

    def again(self, row: int) -> vsum.Floats:
        """Find the same thing at another time."""
        alike = np.interp(self.looks @ self.looks[row], self._limits, (0, 1))
        shares: vsum.Floats = alike * (1 - self._same_moment(row))
        return shares

    def again_or_still(self, row: int) -> vsum.Floats:
        """Find that, and more of the same moment."""
        likeness = self.looks @ self.looks[row] + UNFOLDING * self._same_moment(row)
        shares: vsum.Floats = np.interp(likeness, self._limits, (0, 1))
        return shares

    def _same_moment(self, row: int) -> vsum.Floats:
        shares: vsum.Floats = np.interp(abs(self._times - self._times[row]), MOMENT, (1, 0))
        return shares
