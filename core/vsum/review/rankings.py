"""The footage as each ranker and each set of tastes scores it, kept so that undo is instant."""

from __future__ import annotations

import json
import threading
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING

from vsum.footage import Footage
from vsum.proposal import Proposer
from vsum.ranking import explain, rank
from vsum.review.ground import Ground
from vsum.review.state import State
from vsum.segment import Segment
from vsum.settings import Wishes

if TYPE_CHECKING:
    from vsum.personal import Tastes, Viewer

Rankers = tuple[str, ...]
KEPT_GROUNDS = 8


class Rankings:
    def __init__(self, footage: Footage, wishes: Wishes) -> None:
        self.footage, self.engine, self._wishes = footage, footage.engine, wishes
        self.knows_tastes = False
        """Whether tastes have been applied before, so that doing so again reads no footage."""
        self._scored: dict[Rankers, list[Segment]] = {}
        self._reasons: dict[Rankers, dict[object, str]] = {}
        self._ground = lru_cache(KEPT_GROUNDS)(self._make_ground)
        self._lock = threading.Lock()

    def names(self) -> list[str]:
        return self.engine.registry.names("vsum_rank")

    def in_use(self, state: State) -> Rankers:
        return state.rankers or self.engine.settings.rankers

    def ground(self, state: State) -> Ground:
        return self._ground(state.rankers, state.tastes)

    def prepare(self, state: State) -> None:
        """Do, on any thread, all the reading that choosing picks for a state will need."""
        self.ground(state).draft(state)

    def checked(self, state: State) -> State:
        """Finish the inspection of a state's picks, if it is still to be done. Reads footage."""
        return state.inspected(self.ground(state).settle(state.draft)) if state.draft else state

    def explain(self, state: State) -> None:
        """Work out the reasons, on any thread."""
        if (rankers := self.in_use(state)) not in self._reasons:
            segments = self.ground(state).segments
            reasons = explain(self.engine, segments, state.rankers or None)
            self._reasons[rankers] = {s.evidence: r for s, r in zip(segments, reasons, strict=True)}

    def reason(self, state: State, segment: Segment) -> str:
        """Say why a segment scored as it did; nothing until `explain` has run."""
        return self._reasons.get(self.in_use(state), {}).get(segment.evidence, "")

    def viewer(self, state: State) -> Viewer:
        """Return a viewer with a state's tastes, to question or to change."""
        viewer = copy(self._viewer)
        viewer.tastes = _parsed(state.tastes)
        return viewer

    def find_people(self) -> None:
        """Do the slow part of `Viewer.people`, on any thread."""
        self._viewer.people()

    def with_wishes(self, state: State) -> State:
        """Add the likes and people that the command line names."""
        if self._wishes == Wishes():
            return state
        return with_tastes(state, _parsed(state.tastes) | self._wished[1])

    def learn(self, state: State, rows: Sequence[Segment]) -> None:
        """Teach the profile, if there is one. What was trimmed off a pick is no verdict on it."""
        if self._wishes.profile is not None:
            kept = {row.evidence for row in rows if row.included}
            judged = [row for row in rows if row.included or row.evidence not in kept]
            with self._lock:
                self._viewer.tastes = _parsed(state.tastes)
                self._viewer.learn(judged)

    @cached_property
    def _wished(self) -> tuple[Viewer, Tastes]:
        from vsum.personal import Viewer

        viewer = Viewer(self.engine, self.footage, self._wishes)
        return viewer, viewer.tastes

    @property
    def _viewer(self) -> Viewer:
        return self._wished[0]

    def _make_ground(self, rankers: Rankers, tastes: str) -> Ground:
        if rankers not in self._scored:
            self._scored[rankers] = rank(self.engine, self.footage.segments, rankers or None)
        segments = self._scored[rankers]
        if tastes or self._wishes.profile is not None:
            with self._lock:
                self._viewer.tastes = _parsed(tastes)
                segments = self._viewer.single_out(self._viewer.apply(segments))
            self.knows_tastes = self.knows_tastes or bool(_parsed(tastes).likes)
        vet = partial(self._viewer.unwanted, _parsed(tastes)) if tastes else None
        return Ground(Proposer(self.engine, self.footage, scored=segments), vet, tastes)


def with_tastes(state: State, tastes: Tastes) -> State:
    return replace(state, tastes=json.dumps(tastes.to_json()) if tastes else "")


def tastes_of_files(tastes: str, fingerprints: Mapping[str, str]) -> str:
    """See `Tastes.of_files`. Raises `VsumError` or `ValueError` if they cannot be read."""
    kept = tastes and _parsed(tastes).of_files(fingerprints)
    return json.dumps(kept.to_json()) if kept else ""


def joined_tastes(earlier: str, later: str) -> str:
    if not (earlier and later):
        return earlier or later
    return json.dumps((_parsed(earlier) | _parsed(later)).to_json())


@lru_cache(KEPT_GROUNDS)
def _parsed(tastes: str) -> Tastes:
    from vsum.personal import Tastes

    return Tastes.from_json(json.loads(tastes)) if tastes else Tastes()
