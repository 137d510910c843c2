"""The one way from ranked footage to a finished summary, for every front end."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from vsum.analysis.events import with_events
from vsum.analysis.footage import AnalysedFootage
from vsum.base.times import format_time
from vsum.model.opinions import Opinions
from vsum.model.ranges import SHORTEST
from vsum.model.segment import Segment, included_seconds
from vsum.model.source import EDGE
from vsum.output.summary import Summary
from vsum.picking.adjusting import adjusted
from vsum.picking.events import unshown_notice, with_each_event
from vsum.picking.favour import is_personal, vetoed, with_favour
from vsum.picking.selection import Selection
from vsum.scoring.ranking import rank

LAST_VARIANT = 999
MOST_ADJUSTMENTS, FULL_ENOUGH = 4, 0.88
FAVOUR_WEIGHT = 1.2
"""How much favour counts, beside the ranker, in the scores that users see."""


class Proposer:
    """Ranks and favours the footage once, then proposes any number of summaries of it."""

    def __init__(
        self, footage: AnalysedFootage, opinions: Opinions, scored: Sequence[Segment] = ()
    ) -> None:
        """`scored` spares ranking the footage again."""
        self.footage, self._opinions = footage, opinions
        self.segments = list(with_events(footage, scored or rank(footage)))
        self._is_favoured = not footage.only_events or is_personal(footage, opinions)
        if self._is_favoured:
            self.segments = with_favour(footage, self.segments, opinions)
        self.selection = Selection(footage, self.segments)
        favours = [0.0, *(segment.favour for segment in self.segments)]
        self._least_favour, self.favour_spread = min(favours), max(favours) - min(favours)

    def propose(
        self,
        segments: Sequence[Segment],
        budget: float,
        variant: int,
        has_own_ends: Callable[[Segment], bool] = lambda segment: False,
    ) -> list[Segment]:
        """Select around the pins until no plugin refuses a pick, and then adjust the ends."""
        originals: dict[int, tuple[Segment, Segment]] = {}

        def set_aside(segment: Segment) -> Segment:
            """Pin a segment until the end, so that nothing changes it."""
            pinned = replace(segment, pinned=True)
            originals[id(pinned)] = pinned, segment
            return pinned

        if any(segment.event for segment in segments) or self.footage.only_events:
            segments, has_room = self._with_each_event(segments, budget, variant, set_aside)
            if self.footage.only_events or not has_room:
                return [originals[id(s)][1] if id(s) in originals else s for s in segments]
            segments = [set_aside(s) if s.is_free_pick else s for s in segments]
        wanted = 0.0
        for rounds_left in reversed(range(MOST_ADJUSTMENTS)):
            segments = self._unrefused(segments, budget, variant, set_aside)
            segments = [set_aside(s) if has_own_ends(s) and not s.pinned else s for s in segments]
            picks, wanted = _free_picks(segments), wanted or included_seconds(segments)
            segments = self._adjusted(segments, budget, set_aside)
            if not picks or not rounds_left or included_seconds(segments) >= FULL_ENOUGH * wanted:
                break
            # Adjusting lost much of the length. What it decided stands, and more is selected.
            segments = [
                set_aside(s) if not s.pinned and (s.included or _within(s, picks)) else s
                for s in segments
            ]
        return [originals[id(s)][1] if id(s) in originals else s for s in segments]

    def draft(self, segments: Sequence[Segment], budget: float, variant: int) -> list[Segment]:
        """Choose without reading any footage, to have something to show at once."""
        if self.footage.only_events:
            return with_each_event(segments, budget, variant, whole=True)[0]
        return self.selection.choose(segments, budget, variant)

    def _with_each_event(
        self,
        segments: Sequence[Segment],
        budget: float,
        variant: int,
        set_aside: Callable[[Segment], Segment],
    ) -> tuple[list[Segment], bool]:
        while True:
            shown, has_room = with_each_event(
                segments, budget, variant, whole=self.footage.only_events
            )
            picks = _free_picks(shown) if self._is_favoured else []
            if not (refused := {one.event for one in vetoed(self.footage, picks, self._opinions)}):
                return shown, has_room
            segments = [
                set_aside(replace(s, favour=-1)) if s.event in refused and not s.pinned else s
                for s in segments
            ]

    def _unrefused(
        self,
        segments: Sequence[Segment],
        budget: float,
        variant: int,
        set_aside: Callable[[Segment], Segment],
    ) -> list[Segment]:
        while True:
            segments = self.selection.settle(segments, budget, variant)
            refused = set(map(id, vetoed(self.footage, _free_picks(segments), self._opinions)))
            if not refused:
                return segments
            # What is known to be unwanted goes too, or each round would only try more of it.
            segments = [
                set_aside(replace(s, included=False) if s.included else s)
                if id(s) in refused or (s.favour == -1 and not s.pinned and not s.included)
                else s
                for s in segments
            ]

    def _adjusted(
        self, segments: Sequence[Segment], budget: float, set_aside: Callable[[Segment], Segment]
    ) -> list[Segment]:
        """Move the ends until no plugin refuses any of the footage that the picks gain."""
        while True:
            moved = adjusted(self.footage, segments, budget)
            picks = _free_picks(moved)
            gains = [(s, part) for s in segments if not s.included for part in _within(s, picks)]
            refused = set(map(id, vetoed(self.footage, [p for _, p in gains], self._opinions)))
            if not (closed := {id(s) for s, part in gains if id(part) in refused}):
                return moved
            segments = [set_aside(s) if id(s) in closed else s for s in segments]

    def shown(self, segment: Segment) -> Segment:
        """Make a segment's score tell how this viewer ranks it."""
        if not self.favour_spread or not segment.score:
            return segment
        score = segment.score + FAVOUR_WEIGHT * (segment.favour - self._least_favour)
        return replace(segment, score=score / (1 + FAVOUR_WEIGHT * self.favour_spread))

    def finish(self, segments: Sequence[Segment], budget: float, given: Sequence[Path]) -> Summary:
        shown = tuple(map(self.shown, segments))
        footage = self.footage
        summary = Summary(footage.sources, budget, shown, tuple(given), footage.engine)
        if footage.only_events:
            length = summary.duration if budget >= footage.duration else budget
            return replace(summary, length=length, only_events=True)
        return summary

    def remark_on(self, segments: Sequence[Segment], budget: float) -> None:
        """Tell the user where a proposal falls short."""
        picks, notice = [s for s in segments if s.included], self.footage.monitor.notice
        duration = sum(pick.duration for pick in picks)
        if unshown := unshown_notice(segments):
            notice(unshown)
        elif self.footage.only_events:
            if not picks:
                notice("every event was left out" if self.footage.offered else "there is no event")
        elif poor := [pick for pick in picks if pick.flags and not pick.pinned]:
            flags = " and ".join(max(poor, key=lambda pick: pick.duration).flags)
            notice(f"the summary is poor: nothing is free of faults, and its best part is {flags}")
        elif not picks:
            notice("the summary is empty: all the footage was dropped or left out")
        elif any(pick.is_left_out and not pick.pinned for pick in picks):
            notice("the summary shows what you wanted left out: the footage has nothing else")
        elif budget - duration > max(SHORTEST, 0.1 * budget):
            made, asked = format_time(duration), format_time(budget)
            notice(f"the summary is {made}, not {asked}: there is no more worth showing")


def _free_picks(segments: Sequence[Segment]) -> list[Segment]:
    return [segment for segment in segments if segment.is_free_pick]


def _within(one: Segment, others: Sequence[Segment]) -> list[Segment]:
    """Return the parts of a segment that lie in others."""
    shared = (
        (max(one.start, s.start), min(one.end, s.end)) for s in others if s.source is one.source
    )
    return [replace(one, start=start, end=end) for start, end in shared if end - start > EDGE]
