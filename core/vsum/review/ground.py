"""The ranked segments that a review's marks are laid over."""

import threading
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from vsum.cache import as_array, cache_key, from_array
from vsum.layout import AWKWARD
from vsum.lossless import with_lossless_ends
from vsum.proposal import Proposer
from vsum.ranges import Range, carve
from vsum.review.state import Mark, State
from vsum.segment import Segment
from vsum.source import EDGE

Vet = Callable[[Sequence[Segment]], list[Segment]]
GOOD_WEIGHT = 4
"""A stretch that joins good and rejected footage counts as good if a fifth of it is."""


def span(segment: Segment) -> tuple[int, float, float]:
    return segment.source.number, segment.start, segment.end


class Ground:
    """One ranking of the footage. It may be used from several threads."""

    def __init__(self, proposer: Proposer, vet: Vet | None = None, tastes: str = "") -> None:
        """`vet` returns the picks that must not be shown, given `tastes`."""
        self._vet, self._tastes, self._settling = vet, tastes, threading.Lock()
        self.proposer, self.segments = proposer, proposer.segments
        self._starts = [(segment.source.number, segment.start) for segment in self.segments]
        self._left: dict[tuple[float, ...], list[Segment]] = {}
        self._shown: dict[Mark, Segment] = {}

    def lay_out(self, marks: Sequence[Mark]) -> tuple[list[Segment], list[int]]:
        """Return every row, in the order of the footage, and the row of each mark."""
        rest: dict[int, list[Segment]] = {}
        placed: dict[int, list[tuple[Segment, int]]] = defaultdict(list)
        for number, mark in enumerate(marks):
            under = self._under(mark)
            placed[under.start].append((self._segment(mark), number))
            for n in under:
                before = rest.get(n, [self.segments[n]])
                rest[n] = [left for one in before for left in self._cut(one, mark)]
        rows: list[Segment] = []
        places, done = [0] * len(marks), 0
        for n in sorted(rest):
            rows += self.segments[done:n]
            pieces = [*placed[n], *((left, -1) for left in rest[n])]
            for segment, number in sorted(pieces, key=lambda piece: piece[0].start):
                if number >= 0:
                    places[number] = len(rows)
                rows.append(segment)
            done = n + 1
        return rows + self.segments[done:], places

    def draft(self, state: State) -> list[Mark]:
        """Choose afresh around the user's own marks. This reads no footage."""
        return self._propose(state, inspect=False)

    def settle(self, state: State) -> list[Mark]:
        """The same, with every pick inspected. It takes many rounds, so it is cached."""
        engine = self.proposer.engine
        key = cache_key(
            "settled marks",
            self.proposer.footage.key,
            *(one.key for one in (engine.selector, *engine.registry.active("vsum_features"))),
            np.array([(one.start, one.score, one.favour) for one in self.segments]),
            ([mark for mark in state.marks if mark.is_own], state.budget, state.variant),
            self._tastes,
            *(one.key for one in engine.registry.active("vsum_find_faces")),
        )
        with self._settling:
            entry = engine.cache.remember(
                key, lambda: {"marks": as_array(self._propose(state, inspect=True))}
            )
        return [Mark(*row)._replace(flags=tuple(row[-1])) for row in from_array(entry["marks"])]

    def _propose(self, state: State, *, inspect: bool) -> list[Mark]:
        own = [mark for mark in state.marks if mark.is_own]
        shaped = [mark for mark in own if not mark.pinned]
        rows, _ = self.lay_out(own)
        known = set(map(id, rows))
        choose = self.proposer.settle if inspect else self.proposer.choose
        marks = [mark for mark in own if mark.pinned]
        free = {mark[:3] for mark in shaped}
        chosen = choose(rows, state.budget, state.variant)
        while inspect and self._vet:
            picks = [row for row in chosen if row.included and not row.pinned]
            if not (unwanted := set(map(id, self._vet(picks)))):
                break
            # What is known to show them goes too, or each round would only try more of it.
            chosen = [
                replace(row, included=False, pinned=True)
                if id(row) in unwanted or (row.favour == -1 and not row.pinned and not row.included)
                else row
                for row in chosen
            ]
            chosen = choose(chosen, state.budget, state.variant)
        if free:  # their ends are the user's, so set them aside as if they were pinned
            marks += [Mark(*span(r), r.included, shaped=True) for r in chosen if span(r) in free]
            chosen = [replace(row, pinned=True) if span(row) in free else row for row in chosen]
        for row in with_lossless_ends(self.proposer.engine, chosen) if inspect else chosen:
            if not row.pinned and (row.included or id(row) not in known):
                mark = Mark(*span(row), row.included, flags=row.flags)
                marks.append(mark._replace(shaped=mark.touches(shaped)))
        return marks

    def _under(self, mark: Mark) -> range:
        first = max(bisect_right(self._starts, (mark.source, mark.start + EDGE)) - 1, 0)
        return range(
            first, max(bisect_left(self._starts, (mark.source, mark.end - EDGE)), first + 1)
        )

    def _segment(self, mark: Mark) -> Segment:
        """Give a mark the score and evidence of most of what lies under it."""
        if mark not in self._shown:
            main = max(
                (self.segments[n] for n in self._under(mark)),
                key=lambda one: mark.overlap(Mark(*span(one))) * (1 if one.flags else GOOD_WEIGHT),
            )
            self._shown[mark] = replace(
                main,
                start=mark.start,
                end=mark.end,
                included=mark.included,
                pinned=mark.pinned,
                inspected=True,
                flags=mark.flags or main.flags,
                score=main.score if AWKWARD.issuperset(mark.flags) else 0.0,
            )
        return self._shown[mark]

    def _cut(self, segment: Segment, mark: Mark) -> list[Segment]:
        """Return what a mark leaves of a segment."""
        if mark.start <= segment.start and segment.end <= mark.end:
            return []
        if (key := (*span(segment), mark.start, mark.end)) not in self._left:
            wanted = Range(segment.source, mark.start, mark.end)
            pieces = carve([segment], wanted, included=False, pinned=True)
            self._left[key] = [piece for piece in pieces if not piece.pinned]
        return self._left[key]
