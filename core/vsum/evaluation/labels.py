"""What people thought of each interval of some footage, and the files that hold it."""

import math
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from vsum.base.arrays import Floats
from vsum.base.errors import VsumError, blaming
from vsum.base.tables import Table, read_table
from vsum.base.times import format_time, parse_time
from vsum.model.segment import Segment

COLUMNS = ("start", "end", "score")
SLACK = 1.0
"""Seconds by which a rounded end may pass the end of the video."""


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
        return self.cut_at(starts, starts[-1] + segments[-1].duration)

    def cut_at(self, starts: Floats, end: float) -> tuple[np.ndarray, Floats, Floats]:
        """Do the same for stretches that begin at `starts`, the last of which lasts until `end`."""
        end = min(self.edges[-1], end)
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


def read_sheet(path: Path, duration: float) -> Labels:
    """Read a CSV file of start, end, score and perhaps person, for a video of that duration."""
    table = read_table(path, COLUMNS, bare=COLUMNS)
    people: dict[str, list[tuple[Rating, int]]] = {}
    for line, cells in table.rows:
        with blaming(f"{path}: line {line}", VsumError):
            rating = _rating(table, cells, duration)
        people.setdefault(cells.get("person", "").casefold(), []).append((rating, line))
    if not people:
        raise VsumError(f"{path}: has no rows of start, end and score")
    for own in people.values():
        for (one, line), (other, other_line) in pairwise(sorted(own)):
            if other.start < one.end - 0.001 and other != one:
                hint = "if two people rated it, add a column named person"
                raise VsumError(f"{path}: line {other_line} overlaps line {line}; {hint}")
    return Labels.of([[rating for rating, _ in own] for own in people.values()])


def _rating(table: Table, cells: dict[str, str], duration: float) -> Rating:
    for name in COLUMNS:
        if not cells.get(name):
            raise VsumError(f"has no {name}")
    start, end = (parse_time(table.with_point(cells[n], duration + SLACK)) for n in COLUMNS[:2])
    try:
        score = float(table.with_point(cells["score"]).replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        score = math.nan
    if not abs(score) < 1e12:
        raise VsumError(f"the score {cells['score']!r} is not a number")
    if start >= end:
        raise VsumError(f"ends at {cells['end']}, which is not after its start at {cells['start']}")
    if start >= duration or end > duration + SLACK:
        raise VsumError(f"ends at {cells['end']}, but the video ends at {format_time(duration)}")
    return Rating(start, min(end, duration), score)
