"""The people in some footage: who is seen in which segment, across all its files."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from vsum.arrays import Floats, Ints, Pixels
from vsum.engine import Engine
from vsum.personal.identities import groups_of, identify
from vsum.personal.tastes import Mark
from vsum.segment import Segment
from vsum.source import EDGE


@dataclass(frozen=True)
class Person:
    id: int
    """From 0, the most seen first. It holds for one analysis only."""
    picture: Pixels = field(repr=False, compare=False)
    seconds: float
    """The length of the segments in which they were seen."""
    favour: int = 0


class People:
    """Creating one looks for faces in all the footage on offer. A row is a place in `offered`."""

    def __init__(self, engine: Engine, offered: Sequence[Segment]) -> None:
        from vsum.personal.faces import FaceFinder

        self._offered, self._finder = offered, FaceFinder(engine)
        self._sources = {s.source.fingerprint: s.source for s in reversed(offered)}
        seen = self._finder.sightings(offered)
        boxes = seen["box"].reshape(-1, 4)
        order = np.argsort(boxes[:, 0] - boxes[:, 2], kind="stable")  # the largest first
        self._rows, self._times = seen["row"][order], seen["time"][order]
        self._portraits, self._centres = seen["portrait"][order], _centres(boxes[order])
        self._numbers = np.array([offered[row].source.number for row in self._rows], int)
        places = np.column_stack([self._numbers, self._times])
        self._frames = np.unique(places, axis=0, return_inverse=True)[1]
        vectors = seen["vector"][order]
        labels = identify(vectors, self._frames)
        pairs = np.unique(np.column_stack([labels, self._rows]), axis=0)
        seconds = np.bincount(pairs[:, 0], [offered[row].duration for row in pairs[:, 1]])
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
        for person in np.argsort(distances, kind="stable")[: (distances < 1).sum()].tolist():
            beside = self._labels[np.isin(self._frames, self._frames[self._labels == person])]
            if not np.isin(found, beside).any():
                found.append(person)
        return found

    def mark(self, person: int, sign: int) -> Mark:
        """Point at the person's clearest appearance."""
        face = int(np.argmax(self._labels == person))
        fingerprint = self._offered[self._rows[face]].source.fingerprint
        return Mark(fingerprint, float(self._times[face]), sign, *self._centres[face].tolist())

    def marked(self, mark: Mark) -> int | None:
        """Return who a mark points at, even if another analysis made it."""
        if mark not in self._marked:
            self._marked[mark] = self._find(mark)
        return self._marked[mark]

    def favour(self, marks: Sequence[Mark]) -> Ints:
        """Return 1 for each row with someone favoured, and -1, first of all, with one left out."""
        favour, signs = np.zeros(len(self._offered), np.int64), self._signs(marks)
        for sign in (1, -1):
            people = [person for person, own in signs.items() if own == sign]
            favour[self._rows[np.isin(self._labels, people)]] = sign
        return favour

    def features(self) -> dict[str, Floats]:
        """Count the faces in each row's fullest frame: all, and those also seen in another."""
        recurring = np.bincount(self._labels)[self._labels] > 1
        columns = {}
        for name, counted in (("faces", None), ("recurring_faces", recurring)):
            columns[name] = column = np.zeros(len(self._offered), np.float32)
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


def _centres(boxes: Floats) -> Floats:
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def _nearest(centres: Floats, place: tuple[float, float]) -> int:
    return int(np.linalg.norm(centres - place, axis=1).argmin())
