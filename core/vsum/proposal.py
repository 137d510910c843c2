"""Proposing a summary: select, inspect the picks, and select again until all of them hold up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

from vsum.engine import Engine
from vsum.errors import UsageError
from vsum.footage import Footage
from vsum.forcing import with_forced_ranges
from vsum.highlights import marked_moment
from vsum.likeness import ASKED_FOR, LEFT_OUT
from vsum.lossless import with_lossless_ends
from vsum.partial import POOR_FOOTAGE, with_part_of
from vsum.ranges import SHORTEST
from vsum.ranking import rank
from vsum.segment import Segment
from vsum.settings import Request, Wishes
from vsum.source import EDGE
from vsum.summary import Summary
from vsum.times import format_time, parse_length

if TYPE_CHECKING:
    from vsum.personal import Viewer

LAST_VARIANT = 999
USED_BEFORE = 0.6
"""What a segment's score is multiplied by for each earlier variant that had it."""
FAVOURED_BEFORE = 0.93
"""The same for its favour, which should outlast a few variants."""
FULL_ENOUGH = 0.95
MOST_ROUNDS = 3
"""Of inspection. In repetitive footage, each pick that fails has a look-alike that will too."""
MILD_FLAGS = {"short", "cut", "still", "shaky"}


class Proposer:
    """Ranks footage once, then proposes any number of summaries of it."""

    def __init__(
        self,
        engine: Engine,
        footage: Footage,
        rankers: Sequence[str] | None = None,
        *,
        scored: Sequence[Segment] | None = None,
    ) -> None:
        """`scored` stands in for ranking the footage's segments."""
        self.engine, self.footage = engine, footage
        self.segments = list(scored or rank(engine, footage.segments, rankers))
        self._uses: dict[float, tuple[dict[object, float], list[Counter[object]]]] = {}
        self._wishes = Wishes()
        self._viewer: Viewer | None = None

    @property
    def viewer(self) -> Viewer:
        """The viewer with the wishes last given to `start`."""
        if self._viewer is None:
            from vsum.personal import Viewer

            self._viewer = Viewer(self.engine, self.footage, self._wishes)
        return self._viewer

    def propose(self, request: Request) -> Summary:
        segments, budget = self.start(request)
        segments = with_lossless_ends(self.engine, self.settle(segments, budget, request.variant))
        segments = _scored_with_favour(segments)
        summary = Summary(self.footage.sources, budget, tuple(segments), (), self.engine.registry)
        self._remark_on(summary)
        return summary

    def start(self, request: Request) -> tuple[list[Segment], float]:
        """Return the ranked segments with the request's ranges and wishes, and the budget."""
        if not 0 <= request.variant <= LAST_VARIANT:
            raise UsageError(f"the variant must be from 0 to {LAST_VARIANT}")
        budget = parse_length(request.length, self.footage.duration)
        segments, budget = with_forced_ranges(self.segments, self.footage.sources, request, budget)
        if request.wishes != self._wishes:
            self._wishes, self._viewer = request.wishes, None
        if request.wishes != Wishes():
            self.viewer.learn(segments)
            segments = self.viewer.apply(segments)
        return segments, budget

    def choose(self, segments: Sequence[Segment], budget: float, variant: int = 0) -> list[Segment]:
        """Decide `included` for every segment that is not pinned. Reads no footage."""
        picks = self._select(segments, budget, self._uses_before(variant, budget, segments))
        return [
            s if s.pinned or s.included == (n in picks) else replace(s, included=n in picks)
            for n, s in enumerate(segments)
        ]

    def settle(self, segments: Sequence[Segment], budget: float, variant: int = 0) -> list[Segment]:
        """Choose, and go on until every free pick has been inspected and the budget is used.

        A segment that nothing happened to is returned as the same object: reviews rely on that.
        """
        if self._viewer:
            segments = self._viewer.single_out(segments)
        segments = self._with_room_for_favourite(segments, budget)
        for number in count():
            if number >= MOST_ROUNDS and _inspected_seconds(segments) >= 1.2 * budget:
                break
            segments = self.choose(segments, budget, variant)
            unseen = [s for s in segments if s.included and not s.pinned and not s.inspected]
            if not unseen and (extra := self._extra(segments, budget)):
                if extra.inspected or extra.flags:
                    return with_part_of(extra, segments, _room(segments, budget))
                unseen = [extra]
            if not unseen:
                return segments
            pieces = dict(zip(map(id, unseen), self.footage.inspect(unseen), strict=True))
            segments = [piece for s in segments for piece in pieces.get(id(s), [s])]
        seen = self.settle([s for s in segments if s.inspected or s.pinned], budget, variant)
        unseen = [s for s in segments if not (s.inspected or s.pinned)]
        rest = [replace(s, included=False) if s.included else s for s in unseen]
        return sorted([*seen, *rest], key=lambda segment: (segment.source.number, segment.start))

    def _with_room_for_favourite(self, segments: Sequence[Segment], budget: float) -> list[Segment]:
        """Offer part of what was asked for or marked, if all of that is too long."""
        room = budget - sum(s.duration for s in segments if s.pinned and s.included)
        free = (s for s in segments if not s.pinned and not s.flags and s.favour > LEFT_OUT)
        wanted = [s for s in free if s.favour >= ASKED_FOR or marked_moment(s) is not None]
        if room < SHORTEST or not wanted or any(s.duration <= room for s in wanted):
            return list(segments)
        best = max(wanted, key=lambda segment: (segment.favour, segment.score))
        (pieces,) = self.footage.inspect([best])
        segments = [piece for s in segments for piece in (pieces if s is best else [s])]
        too_long = [piece for piece in pieces if piece.duration > room and not piece.flags]
        return with_part_of(too_long[0], segments, room) if too_long else segments

    def _select(
        self, segments: Sequence[Segment], budget: float, uses: Counter[object]
    ) -> set[int]:
        kept = [segment for segment in segments if segment.pinned and segment.included]
        free = _candidates(segments)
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
        plugin, hook = self.engine.selector, "vsum_select"
        answer = plugin.call(hook, self.engine.monitor, segments=offered, budget=room, kept=kept)
        chosen = set(plugin.indices(hook, answer, len(offered)))
        if sum(offered[n].duration for n in chosen) > room + EDGE:
            raise plugin.fault(hook, "chose more than the budget")
        return chosen

    def _uses_before(self, variant: int, budget: float, now: Sequence[Segment]) -> Counter[object]:
        """Count the earlier variants that have each segment, apart from any pin or inspection."""
        if not variant:
            return Counter()
        favour: dict[object, float] = {s.evidence: s.favour for s in now if s.favour}
        made_with, chain = self._uses.get(budget, (None, []))
        chain = list(chain) if made_with == favour else [Counter()]
        ranked = [
            replace(s, favour=favour[s.evidence]) if s.evidence in favour else s
            for s in self.segments
        ]
        while len(chain) <= variant:
            picks = self._select(ranked, budget, chain[-1])
            chain.append(chain[-1] + Counter(self.segments[n].evidence for n in picks))
        self._uses[budget] = favour, chain
        return chain[variant]

    def _extra(self, segments: Sequence[Segment], budget: float) -> Segment | None:
        """Return a segment to take part of, when whole ones leave much of the budget unused."""
        picks, room = [s for s in segments if s.included], _room(segments, budget)
        rest = [segments[n] for n in _candidates(segments) if not segments[n].included]
        too_long = [segment for segment in rest if segment.duration > room]
        if not picks:
            return max(too_long or rest, key=lambda s: s.score + s.favour, default=None)
        if room < max(SHORTEST, (1 - FULL_ENOUGH) * budget) or not too_long or too_long[0].flags:
            return None
        heads = [replace(segment, end=segment.start + FULL_ENOUGH * room) for segment in too_long]
        return next((too_long[n] for n in self._ask_selector(heads, room, picks)), None)

    def _remark_on(self, summary: Summary) -> None:
        notice = self.engine.monitor.notice
        poor = [pick for pick in summary.picks if pick.flags and not pick.pinned]
        if poor:
            flags = " and ".join(max(poor, key=lambda pick: pick.duration).flags)
            notice(f"the summary is poor: nothing is free of faults, and its best part is {flags}")
        elif not summary.picks:
            notice("the summary is empty: all the footage was dropped")
        elif any(pick.favour <= LEFT_OUT and not pick.pinned for pick in summary.picks):
            notice("the summary shows what you wanted left out: the footage has nothing else")
        elif summary.length - summary.duration > max(SHORTEST, 0.1 * summary.length):
            made, asked = format_time(summary.duration), format_time(summary.length)
            notice(f"the summary is {made}, not {asked}: there is no more worth showing")


def _candidates(segments: Sequence[Segment]) -> list[int]:
    """Return the free, unflagged segments or, where a summary would be empty, the least bad."""
    free = [n for n, segment in enumerate(segments) if not segment.pinned]
    good = [n for n in free if not segments[n].flags]
    wanted = [n for n in good if segments[n].favour > LEFT_OUT]
    if wanted or any(segment.pinned and segment.included for segment in segments):
        return wanted
    mild = [n for n in free if MILD_FLAGS.issuperset(segments[n].flags)]
    return good or (mild if sum(segments[n].duration for n in mild) >= SHORTEST else free)


def _used(segment: Segment, times: int) -> Segment:
    favour = min(segment.favour, segment.favour * FAVOURED_BEFORE**times)
    return replace(segment, score=segment.score * USED_BEFORE**times, favour=favour)


def _scored_with_favour(segments: Sequence[Segment]) -> list[Segment]:
    """Make the scores that a summary shows tell how this viewer ranks the segments."""
    favours = [0.0, *(segment.favour for segment in segments)]
    least, span = min(favours), max(favours) - min(favours)
    return [
        replace(s, score=(s.score + 1.2 * (s.favour - least)) / (1 + 1.2 * span))
        if span and s.score
        else s
        for s in segments
    ]


def _inspected_seconds(segments: Sequence[Segment]) -> float:
    return sum(s.duration for s in segments if s.inspected and not s.flags and not s.pinned)


def _room(segments: Sequence[Segment], budget: float) -> float:
    return budget - sum(segment.duration for segment in segments if segment.included)
