"""What people thought of each interval of some footage."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from vsum.base.arrays import Floats
from vsum.base.errors import VsumError
from vsum.model.segment import Segment


class Rating(NamedTuple):
    start: float
    end: float
    score: float


@dataclass(frozen=True)
class Labels:
    edges: Floats
    """Interval `n` lasts from `edges[n]` to `edges[n + 1]`, in seconds into all the footage."""
    scores: Floats
    """Shaped (people, intervals). NaN where a person gave no score."""

    @classmethod
    def of(cls, people: Sequence[Sequence[Rating]]) -> Self:
        """Join each person's ratings. Where two of them overlap, the later one counts."""
        edges = np.unique([time for own in people for one in own for time in (one.start, one.end)])
        scores = np.full((len(people), len(edges) - 1), np.nan)
        for row, own in zip(scores, people, strict=True):
            for start, end, score in own:
                row[np.searchsorted(edges, start) : np.searchsorted(edges, end)] = score
        return cls(edges, scores)

    def against(self, segments: Sequence[Segment]) -> tuple[np.ndarray, Floats, Floats]:
        """Cut time at both sides' edges. Return each piece's segment, scores and length.

        The segments must tile the footage.
        """
        starts = np.array([segment.position for segment in segments])
        end = min(self.edges[-1], starts[-1] + segments[-1].duration)
        edges = np.unique(np.append(starts, self.edges).clip(self.edges[0], end))
        owners = np.searchsorted(starts, edges[:-1], "right") - 1
        intervals = np.searchsorted(self.edges, edges[:-1], "right") - 1
        return owners.clip(0), self.scores[:, intervals], np.diff(edges)

    def means(self, segments: Sequence[Segment]) -> Floats:
        """Return each segment's mean score, or NaN where less than half of it has one."""
        owners, scores, lengths = self.against(segments)
        rated = ~np.isnan(scores)
        totals, weights, seconds = (
            np.bincount(owners, values * lengths, len(segments))
            for values in (np.nansum(scores, axis=0), rated.sum(axis=0), rated.any(axis=0))
        )
        covered = seconds >= np.array([segment.duration for segment in segments]) / 2
        return np.where(covered, totals / np.maximum(weights, 1e-9), np.nan)


def read_frame_scores(path: Path) -> Labels:
    """Read a research set's `.npz`: `scores`, shaped (people, frames), and `fps`."""
    needs = f"{path}: must be a NumPy archive of scores, shaped (people, frames), and fps"
    try:
        with np.load(path) as archive:
            scores, rate = np.atleast_2d(archive["scores"]).astype(float), archive["fps"].item()
        is_valid = scores.ndim == 2 and scores.size and 0 < rate < np.inf
    except (EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
        raise VsumError(needs) from error
    if not is_valid or not np.isfinite(scores).all():
        raise VsumError(needs)
    firsts = np.append(0, np.flatnonzero(np.diff(scores).any(axis=0)) + 1)
    return Labels(np.append(firsts, scores.shape[1]) / rate, scores[:, firsts])
