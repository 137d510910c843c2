"""What kind of footage a file holds: raw or edited, and one story or unrelated shots."""

from collections.abc import Sequence

import numpy as np

import vsum
from vsum_plugins.rankers.linear import vectors

CUT_RATES, PRESUMED_UNCUT = (5.0, 9.0), 30.0
"""The cuts in a minute up to which a file is raw, and from which it is edited; and seconds that are
added to its length for this, so that one cut in a clip says little."""
RELATED = {"scene": (0.44, 0.52), "embedding": (0.25, 0.38)}
"""By vector: the mean likeness up to which a file's shots are unrelated, and from which they tell
one story."""


def edited(segments: Sequence[vsum.Segment]) -> vsum.Floats:
    """Return how sure it is, from 0 to 1, that each segment lies in edited video."""
    seconds = np.array([segment.source.duration for segment in segments])
    rates = 60 * _cuts(segments)[:, 1] / (seconds + PRESUMED_UNCUT)
    sure: vsum.Floats = np.interp(rates, CUT_RATES, (0, 1))
    return sure


class Stories:
    """A story is a file or, as far as a raw file's shots are unrelated, one of those."""

    def __init__(self, segments: Sequence[vsum.Segment], look: str) -> None:
        places = np.column_stack([[one.source.number for one in segments], _cuts(segments)[:, 0]])
        self._files = np.unique(places[:, 0], return_inverse=True)[1]
        self._shots = np.unique(places, axis=0, return_inverse=True)[1].ravel()
        files = np.split(vectors(segments, look), np.flatnonzero(np.diff(self._files)) + 1)
        likeness = np.array([np.square(vsum.unit_length(own).mean(axis=0)).sum() for own in files])
        unrelated = np.interp(likeness, RELATED[look], (1, 0))[self._files]
        self._by_shot = unrelated * np.minimum(2 * (1 - edited(segments)), 1)
        self.shares = self._mixed(*(np.bincount(of) for of in (self._files, self._shots)))
        """For each segment, its story's share of all the segments."""
        self.shares /= len(segments)

    def means(self, values: vsum.Floats) -> vsum.Floats:
        """Return, for each segment, the mean of the values in its story."""
        groups = self._files, self._shots
        return self._mixed(*(np.bincount(of, values) / np.bincount(of) for of in groups))

    def _mixed(self, of_files: vsum.Array, of_shots: vsum.Array) -> vsum.Floats:
        file, shot = of_files[self._files], of_shots[self._shots]
        mixed: vsum.Floats = file + self._by_shot * (shot - file)
        return mixed


def _cuts(segments: Sequence[vsum.Segment]) -> vsum.Ints:
    return np.array([segment.vectors.get("cuts", (0, 0)) for segment in segments])
