"""The people in some footage: who is seen in which segment, across all its files."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np

from vsum.arrays import Floats, Ints, Pixels
from vsum.engine import Engine
from vsum.layout import AWKWARD
from vsum.personal.identities import follow, groups_of, identify, steps
from vsum.personal.shots import shot_around
from vsum.personal.tastes import Mark
from vsum.segment import Segment
from vsum.source import EDGE

AS_LIKE = 0.2
"""Someone this much less like a photo than the best match is only a lookalike."""
MAY_BE = 1.25
"""A face this near to the faces of someone left out may be theirs: the paper's tolerance."""
CHANGE_OF_MOOD, MOST_DOUBTS = 1.4, 8
"""How far one face may change between two searched frames, and how many such steps are checked."""
TURNED_AWAY = 15.0
"""Seconds between two sightings of someone left out, during which they are taken to be there."""


@dataclass(frozen=True)
class Person:
    id: int
    """From 0, the most seen first. It holds for one analysis only."""
    picture: Pixels = field(repr=False, compare=False)
    seconds: float
    """The length of the segments in which they were seen."""
    favour: int = 0


class People:
    """Creating one looks for faces in all the usable footage. A row is a searched segment."""

    def __init__(self, engine: Engine, segments: Sequence[Segment]) -> None:
        from vsum.personal.faces import FaceFinder

        self._searched = searched = _searched(segments)
        self._engine, self._finder = engine, FaceFinder(engine)
        self._spans = np.array([(s.position, s.position + s.duration) for s in searched])
        self._awkward = np.flatnonzero([*map(_is_awkward, searched)])
        self._sources = {s.source.fingerprint: s.source for s in reversed(searched)}
        seen = self._finder.sightings(searched)
        boxes = seen["box"].reshape(-1, 4)
        order = np.argsort(boxes[:, 0] - boxes[:, 2], kind="stable")  # the largest first
        self._rows, self._times = seen["row"][order], seen["time"][order]
        self._portraits, self._centres = seen["portrait"][order], _centres(boxes[order])
        self._numbers = np.array([searched[row].source.number for row in self._rows], int)
        self._positions = self._times + [searched[row].source.offset for row in self._rows]
        self._frames = np.unique(self._positions, return_inverse=True)[1]
        self._vectors = vectors = seen["vector"][order]
        apart = self._positions + 60 * self._numbers  # no face is followed into another file
        labels = identify(vectors, self._frames, follow(vectors, boxes[order], apart))
        labels = self._rejoined(labels, boxes[order], apart)
        pairs = np.unique(np.column_stack([labels, self._rows]), axis=0)
        seconds = np.bincount(pairs[:, 0], [searched[row].duration for row in pairs[:, 1]])
        ranking = np.argsort(-seconds, kind="stable")
        self._labels, self._seconds = np.argsort(ranking)[labels], seconds[ranking]
        self._groups = groups_of(vectors, self._labels) if len(labels) else None
        self._marked: dict[Mark, int | None] = {}

    def listed(self, marks: Sequence[Mark]) -> list[Person]:
        signs = self._signs(marks)
        clearest = np.unique(self._labels, return_index=True)[1]
        return [
            Person(n, self._portraits[face], float(self._seconds[n]), signs.get(n, 0))
            for n, face in enumerate(clearest)
        ]

    def resembling(self, vector: Floats) -> list[int]:
        """Return who has a face, the likest first: light or a hat may have split one person."""
        if self._groups is None:
            return []
        distances, found = self._groups.distances(vector), list[int]()
        count = (distances < min(1, distances.min() + AS_LIKE)).sum()
        for person in np.argsort(distances, kind="stable")[:count].tolist():
            beside = self._labels[np.isin(self._frames, self._frames[self._labels == person])]
            if not np.isin(found, beside).any():
                found.append(person)
        return found

    def mark(self, person: int, sign: int) -> Mark:
        """Point at the person's clearest appearance."""
        face = int(np.argmax(self._labels == person))
        fingerprint = self._searched[self._rows[face]].source.fingerprint
        return Mark(fingerprint, float(self._times[face]), sign, *self._centres[face].tolist())

    def marked(self, mark: Mark) -> int | None:
        """Return who a mark points at, even if another analysis made it."""
        if mark not in self._marked:
            self._marked[mark] = self._find(mark)
        return self._marked[mark]

    def favour(self, marks: Sequence[Mark], segments: Sequence[Segment]) -> Ints:
        """Return 1 for each segment with someone favoured, and -1, first of all, with one left out.

        A piece in which no face was seen goes by the rest of the segment that it came from.
        """
        signs, order = self._face_signs(marks), np.argsort(self._positions, kind="stable")
        spans = np.array([(s.position, s.position + s.duration) for s in segments]).reshape(-1, 2)
        middles = np.searchsorted(self._spans[:, 0], spans.mean(axis=1), "right") - 1
        first, last = np.searchsorted(self._positions[order], spans.T - EDGE)
        inherits = (first == last) & (spans.mean(axis=1) < self._spans[middles, 1]) & (middles >= 0)
        inherits &= ~np.isin(middles, self._mixed_rows(signs))
        whole = np.searchsorted(self._positions[order], self._spans[middles].T - EDGE)
        first, last = np.where(inherits, whole, [first, last])
        favour = np.zeros(len(segments), np.int64)
        for sign in (1, -1):
            counts = np.append(0, np.cumsum(signs[order] == sign))
            favour[counts[last] > counts[first]] = sign
        favour[(favour > 0) & [*map(_is_awkward, segments)]] = 0  # see `glimpses`
        if len(order):
            before, after = order[(first - 1).clip(0)], order[first.clip(max=len(order) - 1)]
            gap = self._positions[after] - self._positions[before]
            is_between = (first == last) & (gap > 0) & (gap <= TURNED_AWAY)
            is_between &= self._numbers[before] == self._numbers[after]
            favour[is_between & (signs[before] < 0) & (signs[after] < 0)] = -1
        return favour

    def shows_left_out(self, marks: Sequence[Mark], picks: Sequence[Segment]) -> list[bool]:
        """Search some segments second by second for anyone who may be someone left out."""
        signs = self._signs(marks)
        if -1 not in signs.values():
            return [False] * len(picks)
        found = self._finder.search_closely(picks)
        return [any(self._may_be_left_out(face, signs) for face in faces) for faces in found]

    def _may_be_left_out(self, vector: Floats, signs: dict[int, int]) -> bool:
        """Err on the safe side, unless a face is more like someone known to be another person."""
        distances = np.linalg.norm(self._vectors - vector, axis=1)
        nearest = self._labels[distances.argmin()]
        for person in (person for person, sign in signs.items() if sign < 0):
            theirs = self._labels == person
            beside = self._labels[np.isin(self._frames, self._frames[theirs]) & ~theirs]
            is_another = signs.get(nearest, 0) > 0 or nearest in beside
            distance = min(distances[theirs].min() + AS_LIKE / 2, np.median(distances[theirs]))
            if distance < MAY_BE and not is_another:
                return True
        return False

    def glimpses(self, marks: Sequence[Mark]) -> list[tuple[Segment, float]]:
        """Return when someone favoured is seen in a segment that may not be all theirs."""
        signs = self._face_signs(marks)
        faces = np.flatnonzero((signs > 0) & np.isin(self._rows, self._mixed_rows(signs)))
        return [(self._searched[self._rows[face]], float(self._times[face])) for face in faces]

    def _rejoined(self, labels: Ints, boxes: Floats, times: Floats) -> Ints:
        """Join two people where the frames in between show a face in that place, and no cut."""
        doubts = steps(self._vectors, boxes, times, CHANGE_OF_MOOD)
        doubts.sort(key=lambda pair: times[pair[1]] - times[pair[0]])
        tried: set[frozenset[int]] = set()
        for ends in map(list, doubts):
            one, other = labels[ends].tolist()
            frames = self._frames[labels == one], self._frames[labels == other]
            if (
                np.isin(*frames).any()
                or frozenset((one, other)) in tried
                or len(tried) == MOST_DOUBTS
            ):
                continue
            tried.add(frozenset((one, other)))
            source = self._searched[self._rows[ends[0]]].source
            start, end = self._times[ends].tolist()
            around = Segment(source, start, end + 0.1)
            if shot_around(self._engine, around, start).end <= end + EDGE:
                continue
            seen = self._finder.between(source, start, end)
            tracks = follow(
                np.array([*self._vectors[ends], *seen["vector"]]),
                np.array([*boxes[ends], *seen["box"]]),
                np.append(self._times[ends], seen["time"]),
                CHANGE_OF_MOOD,
            )
            if tracks[0] == tracks[1] and len(seen["time"]) >= min(2 * (end - start), 5) - 1:
                labels = np.where(labels == max(one, other), min(one, other), labels)
        return np.unique(labels, return_inverse=True)[1]

    def _face_signs(self, marks: Sequence[Mark]) -> Ints:
        signs = self._signs(marks)
        result = np.array([signs.get(person, 0) for person in self._labels.tolist()], np.int64)
        for face in np.flatnonzero(result == 0) if -1 in signs.values() else ():
            result[face] = -self._may_be_left_out(self._vectors[face], signs)
        return result

    def _mixed_rows(self, signs: Ints) -> Ints:
        """Find the stretches among cuts, and segments with a frame of other people only."""
        others = ~np.isin(self._frames, self._frames[signs > 0])
        mixed = np.intersect1d(self._rows[others], self._rows[signs > 0])
        return np.union1d(mixed, self._awkward)

    def features(self) -> dict[str, Floats]:
        """Count the faces in each row's fullest frame: all, and those also seen in another."""
        recurring = np.bincount(self._labels)[self._labels] > 1
        columns = {}
        for name, counted in (("faces", None), ("recurring_faces", recurring)):
            columns[name] = column = np.zeros(len(self._searched), np.float32)
            np.maximum.at(column, self._rows, np.bincount(self._frames, counted)[self._frames])
        return columns

    def _signs(self, marks: Sequence[Mark]) -> dict[int, int]:
        return {who: mark.sign for mark in marks if (who := self.marked(mark)) is not None}

    def _find(self, mark: Mark) -> int | None:
        if not (source := self._sources.get(mark.fingerprint)):
            return None
        place = mark.x, mark.y
        there = (self._numbers == source.number) & (abs(self._times - mark.time) <= EDGE)
        if there.any():
            return int(self._labels[there][_nearest(self._centres[there], place)])
        boxes, vectors = self._finder.at(source, mark.time)
        alike = self.resembling(vectors[_nearest(_centres(boxes), place)]) if len(boxes) else []
        return next(iter(alike), None)


def _searched(segments: Sequence[Segment]) -> list[Segment]:
    """Return what is on offer and, joined up, the stretches withheld only for lying among cuts."""
    if all(segment.flags for segment in segments):
        return list(segments)
    result: list[Segment] = []
    for (_, is_awkward), run in groupby(segments, lambda s: (s.source.number, _is_awkward(s))):
        own = list(run)
        result += [replace(own[0], end=own[-1].end)] if is_awkward else []
        result += [segment for segment in own if not segment.flags]
    return result


def _is_awkward(segment: Segment) -> bool:
    return bool(segment.flags) and AWKWARD.issuperset(segment.flags)


def _centres(boxes: Floats) -> Floats:
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def _nearest(centres: Floats, place: tuple[float, float]) -> int:
    return int(np.linalg.norm(centres - place, axis=1).argmin())
