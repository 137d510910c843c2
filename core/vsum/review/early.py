"""Pinning moments before the analysis ends, and handing those pins to the review."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from vsum.base.errors import UsageError
from vsum.base.times import format_time
from vsum.model.ranges import Range
from vsum.model.segment import Segment
from vsum.model.source import Source
from vsum.picking.keep_drop import Pin, with_pins
from vsum.review.moments import moments
from vsum.review.review import Review
from vsum.review.state import Mark, State, span
from vsum.review.store import Store


class Edit(NamedTuple):
    row: int
    before: Segment
    after: Segment
    label: str

    def made_in(self, state: State) -> State:
        """The picks are still to be chosen around it, which inspecting the `draft` does."""
        mark = Mark(*span(self.after), self.after.included, self.after.pinned)
        return _as_draft(replace(state.overlaid([mark]), label=self.label, place=mark[:2]))


class EarlyReview:
    """The footage's moments, of which only those that the user pins are picks.

    Each edit is saved as a review whose other picks are still to be chosen, so it resumes as any
    other does. Use it from one thread.
    """

    def __init__(self, sources: Sequence[Source], state: State, store: Store) -> None:
        """`state` has what earlier reviews decided. `store` is not that of the later review."""
        self.sources, self.budget = sources, state.budget
        pinned = (mark for mark in state.marks if mark.pinned)
        pins = [Pin(Range(sources[m.source], m.start, m.end), m.included) for m in pinned]
        self.rows = with_pins(moments(sources), pins)
        self.picks = {row for row, one in enumerate(self.rows) if one.included}
        self.unsaved: str | None = None
        """Why the last edit could not be saved."""
        self._store, self._states = store, [state]
        self._edits, self._undone = list[Edit](), list[Edit]()
        self._handed_over = 0
        self._prepared: tuple[State, State] | None = None  # before and after choosing the picks
        store.begin(state)

    def toggle(self, row: int) -> Edit:
        is_in = not self.rows[row].included
        return self._edit(row, "put in" if is_in else "took out", included=is_in, pinned=True)

    def pin(self, row: int) -> Edit:
        """Pin a moment that is not picked, so that it stays out; or leave it to the selector."""
        is_pinned = not self.rows[row].pinned
        verb = "left out" if is_pinned else "unpinned"
        return self._edit(row, verb, included=False, pinned=is_pinned)

    def undo(self) -> Edit:
        if not self._edits:
            raise UsageError("there is nothing to undo")
        self._undone.append(edit := self._edits.pop())
        self._states.pop()
        self._changed(edit.row, edit.before)
        return edit

    def redo(self) -> Edit:
        if not self._undone:
            raise UsageError("there is nothing to redo")
        return self._make(self._undone.pop())

    def prepare(self, review: Review) -> None:
        """Choose and inspect picks around the pins so far. Any thread may do so."""
        state = review.state
        for edit in list(self._edits):
            state = edit.made_in(state)
        self._prepared = state, review.rankings.checked(state)
        review.rankings.prepare(state)

    def hand_over(self, review: Review) -> bool:
        """Make the new edits in the review, each as a step. Return whether there were any."""
        new, self._handed_over = self._edits[self._handed_over :], len(self._edits)
        for edit in new:
            state = edit.made_in(review.state)
            # The others get their picks if an undo ever reaches them.
            review.push(self._with_picks(review, state) if edit is new[-1] else state)
        if not review.unsaved:
            self._discard()
        return bool(new)

    def _with_picks(self, review: Review, state: State) -> State:
        if self._prepared and self._prepared[0] == state:
            return replace(self._prepared[1], label=state.label, place=state.place)
        return _as_draft(state.with_marks(review.rankings.of(state).draft(state)))

    def _edit(self, row: int, verb: str, *, included: bool, pinned: bool) -> Edit:
        before = self.rows[row]
        label = f"{verb} the moment at {format_time(before.start)}"
        self._undone.clear()
        after = replace(before, included=included, pinned=pinned)
        return self._make(Edit(row, before, after, label))

    def _make(self, edit: Edit) -> Edit:
        self._edits.append(edit)
        self._states.append(edit.made_in(self._states[-1]))
        self._changed(edit.row, edit.after)
        return edit

    def _changed(self, row: int, segment: Segment) -> None:
        self.rows[row], self.unsaved = segment, None
        self.picks = self.picks | {row} if segment.included else self.picks - {row}
        if self._edits:
            self.unsaved = self._store.save(self._states[-1])
        else:
            self._discard()

    def _discard(self) -> None:
        with suppress(OSError):
            self._store.path.unlink()


def _as_draft(state: State) -> State:
    return replace(state, draft=replace(state, draft=None))
