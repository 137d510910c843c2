"""The review object: what the user sees and every edit, with undo. Use it from one thread."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from vsum.base.errors import UsageError
from vsum.base.monitor import Monitor
from vsum.base.times import format_time, parse_length
from vsum.model.opinions import Opinion
from vsum.model.segment import Segment
from vsum.model.settings import Options
from vsum.model.source import EDGE, seconds_in_period
from vsum.model.timeline import Timeline
from vsum.output.composing import composed, film_choices
from vsum.output.summary import Summary
from vsum.picking.proposal import LAST_VARIANT
from vsum.review.places import row_at
from vsum.review.rankings import Rankings
from vsum.review.search import Finder
from vsum.review.state import Mark, State, span
from vsum.review.store import Store

UNDO_STEPS = 2000


class Review:
    """Edits name a segment by its number in `rows`, and raise `UsageError` if they make no sense.

    An edit that chooses picks afresh reads no footage, and leaves `state.draft` set. Run `inspect`
    on that, on any thread, and hand the result to `accept`.
    """

    rows: list[Segment]
    """Every segment, in the order of the footage."""
    picks: list[int]
    """The rows of the summary, in playing order."""

    def __init__(
        self,
        rankings: Rankings,
        state: State,
        store: Store | None,
        other_inputs: Sequence[Path] = (),
    ) -> None:
        self.rankings, self.store, self.footage = rankings, store, rankings.footage
        self.other_inputs, self.finder = tuple(other_inputs), Finder(self.footage.sources)
        self.is_resumed = False
        self.listed_timeline: Timeline | None = None
        """That of the cut list under review. It stands until the picks or the choices change."""
        self.unsaved: str | None = None
        """Why the last edit could not be saved."""
        self._history, self._step = [state], 0
        self._lay_out()
        if store:
            store.begin(state)

    @property
    def state(self) -> State:
        return self._history[self._step]

    @property
    def can_undo(self) -> bool:
        return self._step > 0

    @property
    def duration(self) -> float:
        return sum(self.rows[row].duration for row in self.picks)

    @property
    def film_choices(self) -> Options:
        """The options of a film: those of the run, and over them those chosen in the review."""
        return {**film_choices(self.footage.engine), **self.state.choices}

    @property
    def is_film(self) -> bool:
        return any(self.film_choices.values())

    def summary(self, state: State | None = None, monitor: Monitor | None = None) -> Summary:
        """Return what a state shows once its picks are checked. That may be done on any thread."""
        state = self.rankings.checked(state or self.state)
        rows, places = (ranking := self.rankings.of(state)).lay_out(state.marks)
        picks = [row for row, mark in zip(places, state.marks, strict=True) if mark.included]
        segments = list(rows)
        for slot, row in zip(sorted(picks), picks, strict=True):
            segments[slot] = rows[row]
        if state.place is None and not all(mark.is_own for mark in state.marks):  # as proposed
            ranking.proposer.remark_on(segments, state.budget)
        summary = ranking.proposer.finish(segments, state.budget, self.other_inputs)
        summary = replace(summary, timeline=self.listed_timeline)
        return composed(summary, self.footage.engine, state.choices, monitor)

    def choose(self, choices: Options, row: int | None = None) -> None:
        """Change options of the film. The picks stay. `row` is where the user is."""
        label = f"changed the film's {', '.join(choices)}"
        state = replace(self.state, choices={**self.state.choices, **choices}, label=label)
        self.push(replace(state, place=state.place if row is None else span(self.rows[row])[:2]))

    def row_at(self, source: int, time: float) -> int:
        return row_at(self.rows, source, time)

    def toggle(self, *rows: int) -> None:
        """Take segments out if any of them is in, and else put them in."""
        self.put(rows, included=not any(self.rows[row].included for row in rows))

    def put(self, rows: Sequence[int], *, included: bool) -> None:
        """Put segments in or take them out, and pin them there."""
        marks = [Mark(*mark[:3], included, True, *mark[5:]) for mark in map(self._mark, rows)]
        self._swap(rows, marks, "put in" if included else "took out")

    def pin(self, *rows: int) -> None:
        """Pin segments as they are, in or out; or, if all are pinned, hand them back."""
        pinned = not all(self.rows[row].pinned for row in rows)
        marks = [self._mark(row)._replace(pinned=pinned) for row in rows]
        self._swap(rows, marks, "pinned" if pinned else "unpinned")

    def trim(self, row: int, start: float, end: float) -> None:
        """Move the ends. Neighbours give way, and what is cut off a pick stays out."""
        mark = self._mark(row)
        start, end = max(start, 0.0), min(end, self.rows[row].source.duration)
        if end - start <= EDGE:
            raise UsageError("a segment needs at least one frame")
        if (start, end) == (mark.start, mark.end):
            return
        kept = _shaped(mark, start, end)
        cut_off = [piece._replace(included=False, pinned=True) for piece in mark.without(kept)]
        state = self._without([row])
        for added in kept.without(mark):
            state = state.overlaid([], within=[added])
        marks = [*state.marks, kept, *(cut_off if mark.included else [])]
        self._edit(self.state.with_marks(marks), "trimmed", kept)

    def split(self, row: int, time: float) -> None:
        mark = self._mark(row)
        if not mark.start + EDGE < time < mark.end - EDGE:
            raise UsageError("a split needs a frame on either side")
        self._swap([row], [_shaped(mark, mark.start, time), _shaped(mark, time, mark.end)], "split")

    def merge(self, row: int, last: int | None = None) -> None:
        """Join a segment and the next, or all up to `last`. The whole is in if any part was."""
        rows = range(row, (row + 1 if last is None else last) + 1)
        if rows[-1] == len(self.rows) or self.rows[rows[-1]].source is not self.rows[row].source:
            if len(rows) > 2:
                raise UsageError("only segments of one file can be merged")
            raise UsageError("this is the last segment of its file, so there is none to merge with")
        marks = list(map(self._mark, rows))
        included, pinned = any(one.included for one in marks), all(one.pinned for one in marks)
        whole, end = Mark(*marks[0][:3], included, pinned), max(one.end for one in marks)
        self._swap(rows, [_shaped(whole, whole.start, end)], "merged")

    def reorder(self, row: int, step: int) -> int:
        """Play a pick earlier (-1) or later (1). Return its row."""
        if row not in self.picks:
            raise UsageError("only a pick has a place in the summary")
        picks, place = self.state.picks, self.picks.index(row)
        if not 0 <= place + step < len(picks):
            raise UsageError(f"this pick plays {'first' if step < 0 else 'last'} already")
        picks.insert(place + step, moved := picks.pop(place)._replace(pinned=True))
        marks = (*(mark for mark in self.state.marks if not mark.included), *picks)
        self._edit(replace(self.state, marks=marks, ordered=picks != sorted(picks)), "moved", moved)
        return self.picks[place + step]

    def regenerate(self, step: int = 1) -> None:
        """Go to the next variant, or the one before."""
        variant = self.state.variant + step
        if not 0 <= variant <= LAST_VARIANT:
            raise UsageError(f"this is the {'first' if step < 0 else 'last'} variant")
        self.propose(replace(self.state, variant=variant), f"variant {variant}")

    def set_length(self, length: str) -> None:
        budget = parse_length(length, seconds_in_period(self.footage.sources))
        self.propose(replace(self.state, budget=budget), f"length {format_time(budget)}")

    def set_rankers(self, rankers: Sequence[str]) -> None:
        """This may read footage, unless `rankings.prepare` has been called with them."""
        self.propose(replace(self.state, rankers=tuple(rankers)), f"ranker {' + '.join(rankers)}")

    def opinion(self, segment: Segment, topic: str) -> int:
        """Return 1 if more like this very segment is wanted, -1 if less, and else 0."""
        given = (one for one in self.state.opinions[::-1] if one.topic == topic)
        return next((one.sign for one in given if one.is_in(segment)), 0)

    def with_opinion(self, segment: Segment, topic: str, sign: int) -> State:
        """Return a state, to `propose`, with an opinion of a segment given or else withdrawn."""
        return self.with_opinions([segment], topic, sign)

    def with_opinions(self, segments: Sequence[Segment], topic: str, sign: int) -> State:
        """The same for several segments. It is withdrawn only if all of them have it."""
        given = [one for one in self.state.opinions if one.topic == topic]
        replaced = {one for one in given if any(map(one.is_in, segments))}
        rest = [one for one in self.state.opinions if one not in replaced]
        if any(self.opinion(segment, topic) != sign for segment in segments):
            rest += [Opinion.on(segment, topic, sign) for segment in segments]
        return replace(self.state, opinions=tuple(rest))

    def propose(self, state: State, label: str) -> None:
        """Go on from a state, with picks chosen afresh around its pins.

        This may read footage, unless `rankings.prepare` has been called with that state.
        """
        draft = state.with_marks(self.rankings.of(state).draft(state))
        self.push(replace(draft, label=label, place=None, draft=replace(draft, draft=None)))

    def inspect(self, draft: State) -> list[Mark]:
        """Inspect a draft's picks, and choose others in place of those that hide a fault."""
        return self.rankings.of(draft).settle(draft)

    def accept(self, draft: State, marks: Sequence[Mark]) -> None:
        """Put inspected picks in place of a draft's, in every step of the history that has it."""
        before = self.state
        for step, state in enumerate(self._history):
            if state.draft is draft:
                self._history[step] = state.inspected(marks)
        if self.state is not before:
            self._changed()

    def undo(self) -> State:
        """Return the state that was left, whose `label` and `place` say what was undone."""
        if not self.can_undo:
            raise UsageError("there is nothing to undo")
        self._step -= 1
        self._changed()
        return self._history[self._step + 1]

    def redo(self) -> State:
        if self._step + 1 == len(self._history):
            raise UsageError("there is nothing to redo")
        self._step += 1
        self._changed()
        return self.state

    def push(self, state: State) -> None:
        self._history = [*self._history[: self._step + 1], state][-UNDO_STEPS:]
        self._step = len(self._history) - 1
        self._changed()

    def _mark(self, row: int) -> Mark:
        if row in self._marked:
            return self.state.marks[self._marked[row]]
        return Mark(*span(self.rows[row]))

    def _without(self, rows: Sequence[int]) -> State:
        gone = {self._marked.get(row) for row in rows}
        marks = tuple(mark for number, mark in enumerate(self.state.marks) if number not in gone)
        return replace(self.state, marks=marks)

    def _swap(self, rows: Sequence[int], marks: Sequence[Mark], verb: str) -> None:
        state = self.state.with_marks([*self._without(rows).marks, *marks])
        if len(rows) > 1 and len(marks) > 1:
            moments = [self.rows[row] for row in rows if not self.rows[row].flags]
            self._edit(state, verb, Mark(*span(moments[0])) if moments else marks[0], len(rows))
        else:
            self._edit(state, verb, marks[0])

    def _edit(self, state: State, verb: str, mark: Mark, count: int = 1) -> None:
        what = f"{count} segments" if count > 1 else f"the segment at {format_time(mark.start)}"
        self.push(replace(state, label=f"{verb} {what}", place=(mark.source, mark.start)))

    def _changed(self) -> None:
        self._lay_out()
        self.unsaved = self.store.save(self.state) if self.store else None

    def _lay_out(self) -> None:
        marks, ranking = self.state.marks, self.rankings.of(self.state)
        rows, places = ranking.lay_out(marks)
        self.rows = ranking.shown(rows)
        self._marked = {row: number for number, row in enumerate(places)}
        self.picks = [row for row, mark in zip(places, marks, strict=True) if mark.included]


def _shaped(mark: Mark, start: float, end: float) -> Mark:
    """Give a mark other ends. A pick that the user has shaped is one that they want."""
    return mark._replace(start=start, end=end, shaped=True, pinned=mark.pinned or mark.included)
