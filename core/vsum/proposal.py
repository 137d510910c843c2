"""Proposing a summary: select, inspect the picks, and select again until all of them hold up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from vsum.engine import Engine
from vsum.errors import UsageError
from vsum.footage import Footage
from vsum.likeness import ASKED_FOR, LEFT_OUT
from vsum.lossless import with_lossless_ends
from vsum.ranges import SHORTEST, Range, carve, joined, on_frames, parse_range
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
POOR_FOOTAGE = 10.0
"""The most seconds proposed when all the footage is flagged."""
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
        budget, sources = parse_length(request.length, self.footage.duration), self.footage.sources
        keep = joined([parse_range(text, sources) for text in request.keep])
        drop = joined([parse_range(text, sources) for text in request.drop])
        _check_forced(keep, drop, None if request.length is None else budget)
        segments = self.segments
        for wanted in drop:
            segments = carve(segments, on_frames(wanted), included=False, pinned=True)
        spare = budget - sum(wanted.end - wanted.start for wanted in keep)
        for wanted in keep:
            typed = wanted.end - wanted.start
            exact = on_frames(wanted, float("inf") if request.length is None else typed + spare)
            spare += typed - (exact.end - exact.start)
            segments = carve(segments, exact, included=True, pinned=True)
        if request.wishes != self._wishes:
            self._wishes, self._viewer = request.wishes, None
        if request.wishes != Wishes():
            self.viewer.learn(segments)
            segments = self.viewer.apply(segments)
        return segments, budget - min(spare, 0)

    def choose(self, segments: Sequence[Segment], budget: float, variant: int = 0) -> list[Segment]:
        """Decide `included` for every segment that is not pinned. Reads no footage."""
        picks = self._select(segments, budget, self._uses_before(variant, budget, segments))
        return [
            s if s.pinned or s.included == (n in picks) else replace(s, included=n in picks)
            for n, s in enumerate(segments)
        ]

    def settle(self, segments: Sequence[Segment], budget: float, variant: int = 0) -> list[Segment]:
        """Choose, and go on until every free pick has been inspected and the budget is used."""
        if self._viewer:
            segments = self._viewer.single_out(segments)
        segments = self._with_room_for_favourite(segments, budget)
        while True:
            segments = self.choose(segments, budget, variant)
            unseen = [s for s in segments if s.included and not s.pinned and not s.inspected]
            if not unseen and (extra := self._extra(segments, budget)):
                if extra.inspected or extra.flags:
                    return _with_part_of(extra, segments, _room(segments, budget))
                unseen = [extra]
            if not unseen:
                return segments
            pieces = dict(zip(map(id, unseen), self.footage.inspect(unseen), strict=True))
            segments = [piece for s in segments for piece in pieces.get(id(s), [s])]

    def _with_room_for_favourite(self, segments: Sequence[Segment], budget: float) -> list[Segment]:
        """Offer the start of what the viewer asked for, if all of that is too long."""
        room = budget - sum(s.duration for s in segments if s.pinned and s.included)
        wanted = [s for s in segments if s.favour >= ASKED_FOR and not s.pinned and not s.flags]
        if room < SHORTEST or not wanted or any(s.duration <= room for s in wanted):
            return list(segments)
        best = max(wanted, key=lambda segment: (segment.favour, segment.score))
        (pieces,) = self.footage.inspect([best])
        segments = [piece for s in segments for piece in (pieces if s is best else [s])]
        too_long = [piece for piece in pieces if piece.duration > room and not piece.flags]
        return _with_part_of(too_long[0], segments, room) if too_long else segments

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
        flags = sorted({flag for pick in summary.picks if not pick.pinned for flag in pick.flags})
        if flags:
            notice(f"the summary is poor: the footage is {' or '.join(flags)} throughout")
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
    return good or [n for n in free if MILD_FLAGS.issuperset(segments[n].flags)] or free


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


def _room(segments: Sequence[Segment], budget: float) -> float:
    return budget - sum(segment.duration for segment in segments if segment.included)


def _with_part_of(extra: Segment, segments: Sequence[Segment], room: float) -> list[Segment]:
    """Include the start of a segment: up to a keyframe, if that wastes little, so it is copied."""
    from vsum.media import Reader

    length = min(room, extra.duration, POOR_FOOTAGE if extra.flags else room)
    with Reader(extra.source) as reader:
        times, keys = reader.frame_times(extra.start, extra.start + length + 2 * EDGE)
    fitting = times <= extra.start + length + 1e-6
    on_key = times[fitting & keys & (times >= extra.start + max(0.6 * length, SHORTEST))]
    end = extra.end if length == extra.duration else float(max([*on_key] or [*times[fitting], 0]))
    if end - extra.start <= EDGE:
        if any(segment.included for segment in segments):
            return list(segments)
        raise UsageError(f"the length, {room:g} s, is shorter than one frame of the footage")
    return carve(segments, Range(extra.source, extra.start, end), included=True, pinned=False)


def _check_forced(keep: list[Range], drop: list[Range], budget: float | None) -> None:
    kept = sum(wanted.end - wanted.start for wanted in keep)
    if budget is not None and kept > budget + EDGE:
        raise UsageError(f"--keep holds {kept:g} s, which is more than the length of {budget:g} s")
    for one in keep:
        for other in drop:
            if one.source is other.source and one.start < other.end and other.start < one.end:
                at = format_time(max(one.start, other.start))
                raise UsageError(f"{one.source.path.name}: {at} is in both --keep and --drop")
