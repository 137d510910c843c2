"""One viewer's wishes for some footage, and the favour that each segment gets from them."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import compress

import numpy as np

from vsum.arrays import Floats
from vsum.engine import Engine
from vsum.errors import Cancelled, UsageError, VsumError
from vsum.footage import Footage
from vsum.likeness import LEFT_OUT
from vsum.personal.appearance import embedder
from vsum.personal.learning import Learner
from vsum.personal.likes import Likes
from vsum.personal.people import People, Person
from vsum.personal.profiles import Example, Profile
from vsum.personal.shots import shot_around
from vsum.personal.tastes import Mark, Tastes
from vsum.personal.wishes import face_in_photo, find_moment, is_time, liked_picture
from vsum.ranges import Range, carve
from vsum.segment import Segment
from vsum.settings import Wishes
from vsum.source import EDGE

MOST_GLIMPSES, SHORTEST_SHOT = 16, 1.0


class Viewer:
    tastes: Tastes
    """Everything marked so far. Set it to undo, or to resume."""

    def __init__(self, engine: Engine, footage: Footage, wishes: Wishes) -> None:
        """Find what the wishes point at. With a photo of a person, that takes a while."""
        self._engine, self._footage, self.wishes = engine, footage, wishes
        self._likes, self._learner = Likes(footage), Learner(footage)
        self._profile = None if wishes.profile is None else Profile(wishes.profile)
        self._learned: Floats | None = None
        self._taught: dict[str, tuple[str, Example | None]] = {}
        """For each example that this viewer stored, its verdict and what it replaced."""
        self._people: People | None = None
        self._lacks_faces = False
        self._shot_around = cache(lambda glimpse: shot_around(engine, *glimpse))
        self._looking, self._teaching = threading.Lock(), threading.Lock()
        typed = [(text, 1) for text in wishes.like] + [(text, -1) for text in wishes.unlike]
        self.tastes = Tastes(
            tuple(mark for text, sign in typed for mark in self._marks_for(text, sign)),
            tuple(mark for text in wishes.person for mark in self._marks_for_photo(text)),
        )

    def apply(self, segments: Sequence[Segment]) -> list[Segment]:
        """Return the segments with their `favour`. Only the first call may have to read footage."""
        tastes = self.tastes
        rows = self._likes.rows_at([s.position + s.duration / 2 for s in segments])
        favour = np.append(self._likes.favour(tastes.likes), 0)[rows]
        if tastes.people and (people := self._people_if_possible()):
            seen = people.favour(tastes.people, segments)
            favour = np.where((seen > 0) & (favour > LEFT_OUT), 0.95 + 0.05 * favour, favour)
            favour[seen < 0] = -1
        if self._profile:
            mixed = favour + (1 - abs(favour)) * np.append(self._taste(self._profile), 0)[rows]
            favour = np.where(favour <= LEFT_OUT, favour, mixed.clip(LEFT_OUT + 0.01))
        return [
            segment if segment.favour == value else replace(segment, favour=value)
            for segment, value in zip(segments, favour.round(4).tolist(), strict=True)
        ]

    def single_out(self, segments: Sequence[Segment]) -> list[Segment]:
        """Offer a favoured person's shot by itself, where no segment fits it. Reads footage."""
        result = list(segments)
        if not self.tastes.people or not (people := self._people_if_possible()):
            return result
        glimpses = people.glimpses(self.tastes.people)[:MOST_GLIMPSES]
        for shot in self._engine.map(self._shot_around, glimpses):
            under = [s for s in result if _overlap(s, shot)]
            whole = len(under) == 1 and under[0].duration <= shot.end - shot.start + EDGE
            if shot.end - shot.start < SHORTEST_SHOT or any(s.pinned for s in under):
                continue
            if not whole or under[0].flags:
                result = carve(result, shot, included=False, pinned=False)
                result = [replace(s, flags=()) if _overlap(s, shot) else s for s in result]
        return self.apply(result)

    def unwanted(self, tastes: Tastes, picks: Sequence[Segment]) -> list[Segment]:
        """Return the picks that may show someone who is left out. Reads footage."""
        if not picks or all(mark.sign > 0 for mark in tastes.people):
            return []
        people = self._found_people()  # without it, there is no telling that they are absent
        seen = people.favour(tastes.people, picks) < 0
        rest = [pick for pick, is_seen in zip(picks, seen, strict=True) if not is_seen]
        return [*compress(picks, seen), *compress(rest, people.shows_left_out(tastes.people, rest))]

    def like(self, segment: Segment) -> None:
        """Ask for more like a segment or, if it is liked already, withdraw that."""
        self._toggle(segment, 1)

    def unlike(self, segment: Segment) -> None:
        self._toggle(segment, -1)

    def opinion(self, segment: Segment) -> int:
        """Return 1 if this very segment is liked, -1 if it is unliked, and else 0."""
        return next((mark.sign for mark in self.tastes.likes[::-1] if _holds(segment, mark)), 0)

    def people(self) -> list[Person]:
        """List who is in the footage, the most seen first. The first call is slow."""
        return self._found_people().listed(self.tastes.people)

    def favour_person(self, person: Person, favour: int) -> None:
        """Favour someone from `people` (1), leave them out (-1), or do neither (0)."""
        people = self._found_people()
        marks = [mark for mark in self.tastes.people if people.marked(mark) != person.id]
        marks += [people.mark(person.id, 1 if favour > 0 else -1)] if favour else []
        self.tastes = replace(self.tastes, people=tuple(marks))

    def learn(self, segments: Sequence[Segment]) -> None:
        """Make the profile hold the pinned segments and the likes as they now stand.

        What this viewer stored before and no longer holds is taken back. Nothing else is touched.
        """
        if not self._profile:
            return
        verdicts = self._verdicts(segments)
        with self._teaching:
            taught = dict(self._taught)
            new = {
                key: self._example(segment, verdict)
                for key, (segment, verdict) in verdicts.items()
                if key not in taught or taught[key][0] != verdict
            }
            if not (undone := taught.keys() - verdicts.keys()) and not new:
                return
            with self._profile.editing() as examples:
                for key in undone:
                    verdict, before = taught.pop(key)
                    if key in examples and examples[key].verdict == verdict:
                        del examples[key]
                        examples.update({key: before} if before else {})
                for key, example in new.items():
                    before = taught[key][1] if key in taught else examples.get(key)
                    differs = before and before.verdict != example.verdict
                    taught[key] = example.verdict, before if differs else None
                    examples[key] = example
            self._taught = taught

    def _verdicts(self, segments: Sequence[Segment]) -> dict[str, tuple[Segment, str]]:
        judged = [(s, "kept" if s.included else "dropped") for s in segments if s.pinned]
        judged += [
            (self._likes.segment_at(source, mark.time), "liked" if mark.sign > 0 else "unliked")
            for mark in self.tastes.likes
            if (source := self._likes.sources.get(mark.fingerprint))
        ]
        return {
            f"{segment.source.fingerprint} {segment.start:.1f}": (segment, verdict)
            for segment, verdict in judged
        }

    def _example(self, segment: Segment, verdict: str) -> Example:
        middle = segment.start + segment.duration / 2
        if not segment.evidence:
            evidence = self._likes.segment_at(segment.source, middle).evidence
            segment = replace(segment, evidence=evidence)
        row = int(self._likes.rows_at([segment.source.offset + middle])[0])
        return self._learner.example(segment, row, verdict)

    def _taste(self, profile: Profile) -> Floats:
        """Fitted once, so that a review's own edits do not shift the ground under it."""
        if self._learned is None:
            if not (examples := list(profile.load().values())):
                self._engine.monitor.notice(
                    f"the profile {profile.name} is new: it learns what you keep, drop and like"
                )
            elif not embedder(self._engine):
                self._engine.monitor.notice(
                    f"the profile {profile.name} goes mostly by colour; "
                    "with --ranker semantic, it goes by what the pictures show"
                )
            self._learned = self._learner.favour(examples)
        return self._learned

    def _toggle(self, segment: Segment, sign: int) -> None:
        marks = [mark for mark in self.tastes.likes if not _holds(segment, mark)]
        marks += [_mark(segment, sign)] if self.opinion(segment) != sign else []
        self.tastes = replace(self.tastes, likes=tuple(marks))

    def _marks_for(self, text: str, sign: int) -> list[Mark]:
        if is_time(text):
            source, time = find_moment(text, self._footage.sources)
            return [Mark(source.fingerprint, time, sign)]
        if not (rows := self._likes.matches(liked_picture(text))):
            self._engine.monitor.notice(f"{text}: nothing in the footage looks like it")
        return [_mark(self._footage.offered[row], sign) for row in rows]

    def _marks_for_photo(self, text: str) -> list[Mark]:
        face, people = face_in_photo(self._engine, text), self._found_people()
        if not (found := people.resembling(face)):
            self._engine.monitor.notice(f"{text}: this person was not found in the footage")
        return [people.mark(person, 1) for person in found]

    def _found_people(self) -> People:
        with self._looking:
            self._people = self._people or People(self._engine, self._footage.segments)
            return self._people

    def _people_if_possible(self) -> People | None:
        """A review that favours someone may be resumed where faces cannot be found."""
        if self._lacks_faces:
            return self._people
        try:
            return self._found_people()
        except (Cancelled, UsageError):
            raise
        except VsumError as error:
            self._lacks_faces = True
            self._engine.monitor.notice(f"the people you chose are ignored: {error}")
            return None


def _mark(segment: Segment, sign: int) -> Mark:
    return Mark(segment.source.fingerprint, round(segment.start + segment.duration / 2, 3), sign)


def _overlap(segment: Segment, shot: Range) -> bool:
    shared = min(segment.end, shot.end) - max(segment.start, shot.start)
    return segment.source.number == shot.source.number and shared > EDGE


def _holds(segment: Segment, mark: Mark) -> bool:
    same = segment.source.fingerprint == mark.fingerprint
    return same and segment.start <= mark.time + EDGE < segment.end
