"""Every face that was found in some segments, and whose it is."""

from collections.abc import Sequence

import numpy as np

import vsum
from vsum_plugins.personal.people.identities import follow, groups_of, identify, steps
from vsum_plugins.personal.people.search import FaceSearch

AS_LIKE = 0.2
"""Someone whose distance from a photo exceeds the best match's by this is only a lookalike."""
CHANGE_OF_MOOD, MOST_DOUBTS = 1.4, 8
"""How far one face may change between two searched frames, and how many such steps are checked."""


class Sightings:
    """Each array has a row for each face, the largest first. Creating one does the search."""

    def __init__(self, footage: vsum.Footage, segments: Sequence[vsum.Segment]) -> None:
        self.segments, self.search = segments, FaceSearch(footage)
        seen = self.search.sparsely(segments)
        boxes = seen["box"].reshape(-1, 4)
        order = np.argsort(boxes[:, 0] - boxes[:, 2], kind="stable")
        self.boxes, self.vectors = boxes[order], seen["vector"][order]
        self.times, self.portraits = seen["time"][order], seen["portrait"][order]
        self.rows = seen["row"][order]
        """The place of each face's segment."""
        self.sources = np.array([segments[row].source.number for row in self.rows], int)
        self.positions = self.times + [segments[row].source.offset for row in self.rows]
        self.frames = np.unique(self.positions, return_inverse=True)[1]
        apart = self.positions + 60 * self.sources  # no face is followed into another file
        people = identify(self.vectors, self.frames, follow(self.vectors, self.boxes, apart))
        people = self._rejoined(people, apart)
        pairs = np.unique(np.column_stack([people, self.rows]), axis=0)
        seconds = np.bincount(pairs[:, 0], [segments[row].duration for row in pairs[:, 1]])
        most_seen = np.argsort(-seconds, kind="stable")
        self.people, self.seconds = np.argsort(most_seen)[people], seconds[most_seen]
        """Whose each face is, from 0 for the most seen; and how long each person is seen."""

    def resembling(self, vector: vsum.Floats) -> list[int]:
        """Return the people like a face, closest first. Light or a hat may split one person."""
        if not len(self.people):
            return []
        distances, found = groups_of(self.vectors, self.people).distances(vector), list[int]()
        count = (distances < min(1, distances.min() + AS_LIKE)).sum()
        for person in np.argsort(distances, kind="stable")[:count].tolist():
            if self.companions(person).isdisjoint(found):
                found.append(person)
        return found

    def companions(self, person: int) -> set[int]:
        """Return who was in one frame with someone, and so is surely another person."""
        together = np.isin(self.frames, self.frames[self.people == person])
        return set(self.people[together].tolist()) - {person}

    def counts(self) -> list[vsum.Floats]:
        """Count the faces in each segment's fullest frame: all, and those also seen in another."""
        columns = [np.zeros(len(self.segments), np.float32) for _ in range(2)]
        recurring = np.bincount(self.people)[self.people] > 1
        for column, counted in zip(columns, (None, recurring), strict=True):
            np.maximum.at(column, self.rows, np.bincount(self.frames, counted)[self.frames])
        return list(columns)

    def _rejoined(self, people: vsum.Ints, times: vsum.Floats) -> vsum.Ints:
        """Join two people where one turns into the other, as when a hand covers the face."""
        doubts = steps(self.vectors, self.boxes, times, CHANGE_OF_MOOD)
        tried: set[tuple[int, int]] = set()
        for faces in sorted(doubts, key=lambda pair: times[pair[1]] - times[pair[0]]):
            one, other = sorted(people[list(faces)].tolist())
            is_together = np.isin(self.frames[people == one], self.frames[people == other]).any()
            if not is_together and (one, other) not in tried and len(tried) < MOST_DOUBTS:
                tried.add((one, other))
                if self._is_one_face(list(faces)):
                    people = np.where(people == other, one, people)
        return np.unique(people, return_inverse=True)[1]

    def _is_one_face(self, ends: list[int]) -> bool:
        """Whether the frames between two faces show a face in that place, and no cut."""
        segment, (start, end) = self.segments[self.rows[ends[0]]], self.times[ends].tolist()
        if segment.samples.exact_cuts(start, end, 1):
            return False
        seen = self.search.between(segment.source, start, end)
        tracks = follow(
            np.array([*self.vectors[ends], *seen["vector"]]),
            np.array([*self.boxes[ends], *seen["box"]]),
            np.append(self.times[ends], seen["time"]),
            CHANGE_OF_MOOD,
        )
        return bool(tracks[0] == tracks[1]) and len(seen["time"]) >= min(2 * (end - start), 5) - 1
