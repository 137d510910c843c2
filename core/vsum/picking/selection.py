"""Selecting within a budget: choose, inspect the picks, and choose again until all hold up."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from vsum.analysis.footage import AnalysedFootage
from vsum.model.highlights import marked_moment
from vsum.model.ranges import SHORTEST
from vsum.model.segment import Segment, included_seconds
from vsum.model.source import EDGE
from vsum.picking.excerpts import POOR_FOOTAGE, with_part_of
from vsum.picking.favour import ASKED_FOR

USED_BEFORE = 0.6
"""What a segment's score is multiplied by for each earlier variant that had it."""
FAVOURED_BEFORE = 0.93
"""The same for its favour, which should outlast a few variants."""
FULL_ENOUGH = 0.95
MOST_ROUNDS = 3
"""Of inspection. In repetitive footage, each pick that fails has a look-alike that will too."""
DOUBT = 0.3
"""An uninspected segment loses this share of its score, times the share of the inspected footage
that failed. Otherwise each round would swap what holds up for what only seems better."""


class Selection:
    def __init__(self, footage: AnalysedFootage, ranked: Sequence[Segment]) -> None:
        """`ranked` is the footage before any pin, from which the variants are counted."""
        self._footage, self._ranked = footage, ranked
        self._uses: dict[float, list[Counter[object]]] = {}

    def choose(
        self, segments: Sequence[Segment], budget: float, variant: int = 0, doubt: float = 0.0
    ) -> list[Segment]:
        """Decide `included` for every segment that is not pinned. Reads no footage.

        Those that have not been inspected lose the share `doubt` of their score.
        """
        doubted = (
            [s if s.inspected else replace(s, score=s.score * (1 - doubt)) for s in segments]
            if doubt
            else segments
        )
        picks = self._select(doubted, budget, self._uses_before(variant, budget))
        return [
            s if s.pinned or s.included == (n in picks) else replace(s, included=n in picks)
            for n, s in enumerate(segments)
        ]

    def settle(self, segments: Sequence[Segment], budget: float, variant: int = 0) -> list[Segment]:
        """Choose, and go on until every free pick has been inspected and the budget is used.

        A segment that nothing happened to is returned as the same object: reviews rely on that.
        """
        segments = self._with_room_for_favourite(segments, budget)
        tried = lost = 0.0
        for number in count():
            if _is_enough(segments, budget, number):
                break
            segments = self.choose(segments, budget, variant, DOUBT * lost / (tried or 1))
            unseen = [s for s in segments if s.is_free_pick and not s.inspected]
            if not unseen and (extra := self._extra(segments, budget)):
                if extra.inspected or extra.flags:
                    return with_part_of(extra, segments, _room(segments, budget))
                unseen = [extra]
            if not unseen:
                return segments
            pieces = dict(zip(map(id, unseen), self._footage.inspect(unseen), strict=True))
            segments = [piece for s in segments for piece in pieces.get(id(s), [s])]
            tried += sum(s.duration for s in unseen)
            lost += sum(piece.duration for own in pieces.values() for piece in own if piece.flags)
        seen = self.settle([s for s in segments if s.inspected or s.pinned], budget, variant)
        unseen = [s for s in segments if not (s.inspected or s.pinned)]
        rest = [replace(s, included=False) if s.included else s for s in unseen]
        return sorted([*seen, *rest], key=lambda segment: (segment.source.number, segment.start))

    def _with_room_for_favourite(self, segments: Sequence[Segment], budget: float) -> list[Segment]:
        """Offer part of what was asked for or marked, if all of that is too long."""
        room = budget - sum(s.duration for s in segments if s.pinned and s.included)
        free = (s for s in segments if not s.pinned and not s.flags and not s.is_left_out)
        wanted = [s for s in free if s.favour >= ASKED_FOR or marked_moment(s) is not None]
        if room < SHORTEST or not wanted or any(s.duration <= room for s in wanted):
            return list(segments)
        best = max(wanted, key=lambda segment: (segment.favour, segment.score))
        (pieces,) = self._footage.inspect([best])
        segments = [piece for s in segments for piece in (pieces if s is best else [s])]
        too_long = [piece for piece in pieces if piece.duration > room and not piece.flags]
        return with_part_of(too_long[0], segments, room) if too_long else segments

    def _select(
        self, segments: Sequence[Segment], budget: float, uses: Counter[object]
    ) -> set[int]:
        kept = [segment for segment in segments if segment.pinned and segment.included]
        free = self._candidates(segments)
        if free and segments[free[0]].flags:
            budget = min(budget, POOR_FOOTAGE)
        room = budget - sum(segment.duration for segment in kept)
        if not free or room <= 0:
            return set()
        offered = [
            _used(s, uses[s.evidence]) if s.evidence in uses else s
            for s in (segments[n] for n in free)
        ]
        return {free[n] for n in self._ask_selector(offered, room, kept)}

    def _ask_selector(self, offered: list[Segment], room: float, kept: list[Segment]) -> set[int]:
        call = self._footage.engine.hooks.selector
        answer = call(self._footage.monitor, segments=offered, budget=room, kept=kept)
        chosen = set(call.indices(answer, len(offered)))
        if sum(offered[n].duration for n in chosen) > room + EDGE:
            raise call.fault("chose more than the budget")
        return chosen

    def _uses_before(self, variant: int, budget: float) -> Counter[object]:
        """Count the earlier variants that have each segment, apart from any pin or inspection."""
        chain = list(self._uses.get(budget, [Counter()]))  # a copy, as threads may meet here
        while len(chain) <= variant:
            picks = self._select(self._ranked, budget, chain[-1])
            chain.append(chain[-1] + Counter(self._ranked[n].evidence for n in picks))
        self._uses[budget] = chain
        return chain[variant]

    def _extra(self, segments: Sequence[Segment], budget: float) -> Segment | None:
        """Return a segment to take part of, when whole ones leave much of the budget unused."""
        picks, room = [s for s in segments if s.included], _room(segments, budget)
        rest = [segments[n] for n in self._candidates(segments) if not segments[n].included]
        too_long = [segment for segment in rest if segment.duration > room]
        if not picks:
            return max(too_long or rest, key=lambda s: s.score + s.favour, default=None)
        if room < max(SHORTEST, (1 - FULL_ENOUGH) * budget) or not too_long or too_long[0].flags:
            return None
        heads = [replace(segment, end=segment.start + FULL_ENOUGH * room) for segment in too_long]
        return next((too_long[n] for n in self._ask_selector(heads, room, picks)), None)

    def _candidates(self, segments: Sequence[Segment]) -> list[int]:
        """Return the free, unflagged segments or, where a summary would be empty, the least bad."""
        free = [n for n, segment in enumerate(segments) if not segment.pinned]
        good = [n for n in free if not segments[n].flags]
        wanted = [n for n in good if not segments[n].is_left_out]
        if wanted or any(segment.pinned and segment.included for segment in segments):
            return wanted
        mild_flags = self._footage.engine.hooks.mild_flags
        mild = [n for n in free if mild_flags.issuperset(segments[n].flags)]
        return good or (mild if sum(segments[n].duration for n in mild) >= SHORTEST else free)


def _used(segment: Segment, times: int) -> Segment:
    favour = min(segment.favour, segment.favour * FAVOURED_BEFORE**times)
    return replace(segment, score=segment.score * USED_BEFORE**times, favour=favour)


def _is_enough(segments: Sequence[Segment], budget: float, rounds: int) -> bool:
    """Whether to choose among what has been inspected. The more rounds, the less will do."""
    seen = sum(s.duration for s in segments if s.inspected and not s.flags and not s.pinned)
    share = max(1.2 - 0.1 * (rounds - MOST_ROUNDS), FULL_ENOUGH)
    return rounds >= MOST_ROUNDS and seen >= share * budget


def _room(segments: Sequence[Segment], budget: float) -> float:
    return budget - included_seconds(segments)
