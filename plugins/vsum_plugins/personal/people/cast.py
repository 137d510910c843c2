"""The people in some footage, and which segments show those whom the viewer wants, or does not."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import groupby

import numpy as np

import vsum
from vsum_plugins.personal import PEOPLE
from vsum_plugins.personal.people.sightings import Sightings
from vsum_plugins.personal.places import Places

MAY_BE = 1.25
"""A face this near to the faces of someone left out may be theirs: the paper's tolerance."""
LUCKY_MATCH = 0.1
"""How much nearer than is usual the nearest of someone's faces may be by chance."""
TURNED_AWAY = 15.0
"""Seconds between two sightings of someone left out, during which they are taken to be there."""
MOST_SHOTS, SHORTEST_SHOT = 16, 1.0
BEFORE_SAMPLE = 2.3
"""Seconds. A sliver begins at a sample, and its shot may begin this much earlier."""

Opinions = Sequence[vsum.Opinion]


@dataclass(frozen=True)
class Person:
    id: int
    """From 0, the most seen first. It holds for one analysis only."""
    picture: vsum.Pixels = field(repr=False, compare=False)
    seconds: float
    """The length of the segments in which they were seen."""
    favour: int = 0


class Cast:
    """An opinion of a person points at a place where their face is, so it holds no face data."""

    def __init__(self, footage: vsum.Footage) -> None:
        self._footage, self.seen = footage, Sightings(footage, _searched(footage.segments))
        self._who, self._companions = cache(self._person_at), cache(self.seen.companions)

    def listed(self, opinions: Opinions) -> list[Person]:
        seen, signs = self.seen, self._signs(opinions)
        clearest = np.unique(seen.people, return_index=True)[1]
        return [
            Person(n, seen.portraits[face], float(seen.seconds[n]), signs.get(n, 0))
            for n, face in enumerate(clearest)
        ]

    def with_opinion(self, opinions: Opinions, person: int, sign: int) -> tuple[vsum.Opinion, ...]:
        """Favour someone (1), leave them out (-1), or withdraw either (0)."""
        seen, face = self.seen, int(np.argmax(self.seen.people == person))
        place = seen.segments[seen.rows[face]].source.fingerprint, float(seen.times[face])
        own = vsum.Opinion(PEOPLE, *place, sign, *_centres(seen.boxes)[face].tolist())
        others = (one for one in opinions if one.topic != PEOPLE or self._who(one) != person)
        return *others, *([own] if sign else [])

    def signs_of(self, opinions: Opinions, segments: Sequence[vsum.Segment]) -> vsum.Ints:
        """Return -1 for each segment with someone left out, or else 1 with someone favoured.

        A piece in which no face was seen goes by the rest of the segment that it came from.
        """
        seen, face_signs = self.seen, self._face_signs(opinions)
        order = np.argsort(seen.positions, kind="stable")
        positions, signs = seen.positions[order], face_signs[order]
        spans, searched = _spans(segments), _spans(seen.segments)
        parents = np.searchsorted(searched[:, 0], spans.mean(axis=1), "right") - 1
        first, last = np.searchsorted(positions, spans.T - vsum.EDGE)
        inherits = (first == last) & (spans.mean(axis=1) < searched[parents, 1]) & (parents >= 0)
        inherits &= ~np.isin(parents, self._mixed_rows(face_signs))
        whole = np.searchsorted(positions, searched[parents].T - vsum.EDGE)
        first, last = np.where(inherits, whole, [first, last])
        result = np.zeros(len(segments), np.int64)
        for sign in (1, -1):
            counts = np.append(0, np.cumsum(signs == sign))
            result[counts[last] > counts[first]] = sign
        if len(order):
            around = np.array([first - 1, first]).clip(0, len(order) - 1)
            gap, files = (
                np.ptp(positions[around], axis=0),
                np.ptp(seen.sources[order][around], axis=0),
            )
            is_between = (first == last) & (gap > 0) & (gap <= TURNED_AWAY) & (files == 0)
            result[is_between & (signs[around] < 0).all(axis=0)] = -1
        return result

    def may_show_left_out(self, opinions: Opinions, picks: Sequence[vsum.Segment]) -> list[bool]:
        """Say whether each pick may show someone left out. Where unsure, search every second."""
        signs, known = self._signs(opinions), self.signs_of(opinions, picks) < 0

        def search(row: int) -> bool:
            faces = () if known[row] else self.seen.search.every_second(picks[row])["vector"]
            return bool(known[row]) or any(self._may_be_left_out(face, signs) for face in faces)

        return self._footage.map(search, range(len(picks))) if -1 in signs.values() else [*known]

    def brief_shots(self, opinions: Opinions) -> list[vsum.Range]:
        """Return the shots of favoured people that lie in a segment with other shots."""
        seen, signs = self.seen, self._face_signs(opinions)

        def shot_around(face: int) -> vsum.Range:
            segment, time = seen.segments[seen.rows[face]], seen.times[face] + vsum.EDGE
            start = max(segment.start - BEFORE_SAMPLE * bool(segment.flags), 0)
            cuts = segment.samples.exact_cuts(start, segment.end)
            began = max((cut for cut in cuts if cut <= time), default=segment.start)
            ended = min((cut for cut in cuts if cut > time), default=segment.end)
            return vsum.Range(segment.source, began, ended)

        faces = np.flatnonzero((signs > 0) & np.isin(seen.rows, self._mixed_rows(signs)))
        shots = self._footage.map(shot_around, faces[:MOST_SHOTS].tolist())
        return [shot for shot in shots if shot.duration >= SHORTEST_SHOT]

    def _signs(self, opinions: Opinions) -> dict[int, int]:
        own = (opinion for opinion in opinions if opinion.topic == PEOPLE)
        return {person: one.sign for one in own if (person := self._who(one)) is not None}

    def _face_signs(self, opinions: Opinions) -> vsum.Ints:
        signs = self._signs(opinions)
        result = np.array([signs.get(person, 0) for person in self.seen.people.tolist()], np.int64)
        for face in np.flatnonzero(result == 0) if -1 in signs.values() else ():
            result[face] = -self._may_be_left_out(self.seen.vectors[face], signs)
        return result

    def _may_be_left_out(self, vector: vsum.Floats, signs: dict[int, int]) -> bool:
        """Err on the safe side, unless a face is more like someone known to be another person."""
        distances = np.linalg.norm(self.seen.vectors - vector, axis=1)
        nearest = int(self.seen.people[distances.argmin()])
        for person in (person for person, sign in signs.items() if sign < 0):
            theirs = distances[self.seen.people == person]
            is_another = signs.get(nearest, 0) > 0 or nearest in self._companions(person)
            if min(theirs.min() + LUCKY_MATCH, np.median(theirs)) < MAY_BE and not is_another:
                return True
        return False

    def _mixed_rows(self, signs: vsum.Ints) -> vsum.Ints:
        """Find the slivers, and the segments of someone favoured with a frame of others only."""
        seen = self.seen
        others = ~np.isin(seen.frames, seen.frames[signs > 0])
        slivers = np.flatnonzero([segment.is_sliver for segment in seen.segments])
        return np.union1d(np.intersect1d(seen.rows[others], seen.rows[signs > 0]), slivers)

    def _person_at(self, opinion: vsum.Opinion) -> int | None:
        """Return who an opinion points at, even if another analysis made it."""
        seen, place = self.seen, (opinion.x, opinion.y)
        if not (source := self._footage.once(Places).sources.get(opinion.fingerprint)):
            return None
        there = (seen.sources == source.number) & (abs(seen.times - opinion.time) <= vsum.EDGE)
        if there.any():
            return int(seen.people[there][_nearest(seen.boxes[there], place)])
        faces = seen.search.at(source, opinion.time)
        if not len(faces["box"]):
            return None
        return next(iter(seen.resembling(faces["vector"][_nearest(faces["box"], place)])), None)


def _searched(segments: Sequence[vsum.Segment]) -> list[vsum.Segment]:
    """Return what is on offer and, joined up, the slivers among cuts."""
    if all(segment.flags for segment in segments):
        return list(segments)
    result: list[vsum.Segment] = []
    for (_, is_sliver), run in groupby(segments, lambda s: (s.source.number, s.is_sliver)):
        own = list(run)
        result += [replace(own[0], end=own[-1].end)] if is_sliver else []
        result += [segment for segment in own if not segment.flags]
    return result


def _spans(segments: Sequence[vsum.Segment]) -> vsum.Floats:
    return np.array([(s.position, s.position + s.duration) for s in segments]).reshape(-1, 2)


def _centres(boxes: vsum.Floats) -> vsum.Floats:
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def _nearest(boxes: vsum.Floats, place: tuple[float, float]) -> int:
    return int(np.linalg.norm(_centres(boxes) - place, axis=1).argmin())
