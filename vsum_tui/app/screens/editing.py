"""The commands that change the review."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from vsum.errors import UsageError, VsumError
from vsum.review import Review
from vsum.review.handles import REACH, Handles
from vsum.review.opening import usable
from vsum.review.state import State
from vsum.times import format_time, parse_length
from vsum_tui.app.screens.dialogs import Choice, Menu, Prompt, Step
from vsum_tui.app.screens.people import People
from vsum_tui.app.screens.reviewing import Reviewing
from vsum_tui.app.screens.trimming import Trimming
from vsum_tui.app.widgets.facts import counted

if TYPE_CHECKING:
    from vsum_tui.app.app import VsumApp


class Editing(Reviewing):
    def __init__(self, app: VsumApp, review: Review) -> None:
        super().__init__(app, review)
        self._ranking = app.job()

    @property
    def row(self) -> int:
        if self.table.row is None:
            raise UsageError("nothing is listed; choose another filter")
        return self.table.row

    def edit(self, change: Callable[..., object], *arguments: object) -> None:
        """Make an edit, show its result, and say what it did."""
        before = self.review.state
        self.pause_inspecting()
        try:
            change(*arguments)
        finally:
            state = self.review.state
            self.show(None if state is before else state.place)
        if state is not before:
            is_same = state.place is None and state.picks == before.picks
            self.tell(state.label + ": the picks are the same" * is_same)

    def do_toggle(self) -> None:
        self.edit(self.review.toggle, self.row)

    def do_pin(self) -> None:
        self.edit(self.review.pin, self.row)

    def do_merge(self) -> None:
        self.edit(self.review.merge, self.row)

    async def do_trim(self) -> None:
        await self._cut(self.review.trim, split=False)

    async def do_split(self) -> None:
        await self._cut(self.review.split, split=True)

    def do_earlier(self) -> None:
        self._reorder(-1)

    def do_later(self) -> None:
        self._reorder(1)

    def do_undo(self) -> None:
        undone = self.review.undo()
        self.show(undone.place)
        self.tell(f"undone: {undone.label}")

    def do_redo(self) -> None:
        redone = self.review.redo()
        self.show(redone.place)
        self.tell(f"redone: {redone.label}")

    def do_regenerate(self) -> None:
        self.edit(self.review.regenerate, 1)

    def do_previous_variant(self) -> None:
        self.edit(self.review.regenerate, -1)

    async def do_length(self) -> None:
        def read(text: str) -> Step:
            parse_length(text, self.review.footage.duration)
            return partial(self.edit, self.review.set_length, text)

        about = "The most that the summary may last: 90, 2m, 1:30 or 15%."
        await self._ask("Set the length", about, format_time(self.review.state.budget), read)

    async def do_ranker(self) -> None:
        def change(name: str) -> None:
            state = replace(self.review.state, rankers=(name,))
            self._once_prepared(state, f"ranking with {name}", self.review.set_rankers, [name])

        names, used = self.review.rankings.names(), self.review.rankings.in_use(self.review.state)
        await self._offer(
            "Rank by", [(name, partial(change, name), name in used) for name in names]
        )

    def do_like(self, sign: int = 1) -> None:
        segment = self.review.rows[self.row]
        if self.review.rankings.knows_tastes:
            self.edit(self.review.like, segment, sign)
        else:
            state = self.review.with_opinion(segment, sign)
            self._once_prepared(state, "comparing the segments", self.review.like, segment, sign)

    def do_unlike(self) -> None:
        self.do_like(-1)

    def do_people(self) -> None:
        def show() -> None:
            self.tell("" if (found := self.review.people()) else "no faces were found", "warning")
            if found:
                self.app.push_screen(People(self))

        self.tell("looking for people…")
        self._ranking.start(
            lambda _: self.review.rankings.find_people(), lambda _: self.when_active(show)
        )

    async def do_saved(self) -> None:
        def restore(state: State, when: str) -> None:
            self._ranking.start(
                lambda _: replace(
                    usable(state, self.review.rankings), label=f"opened the review of {when}"
                ),
                lambda ready: self.when_active(partial(self.edit, self.review.push, ready)),
            )

        choices = []
        for saved in self.review.store.earlier if self.review.store else []:
            when, picks = (
                f"{datetime.fromtimestamp(saved.time):%Y-%m-%d %H:%M:%S}",
                saved.state.picks,
            )
            facts = (
                f"{counted(len(picks), 'pick')}, {format_time(sum(p.end - p.start for p in picks))}"
            )
            choices.append(Choice(when, partial(restore, saved.state, when), facts))
        if not choices:
            raise UsageError("there is no earlier review of this footage")
        await self.app.push_screen(Menu(self.vsum, "Earlier reviews", choices))

    async def _cut(self, change: Callable[..., None], *, split: bool) -> None:
        row, segment = self.row, self.review.rows[self.row]
        frames = self.vsum.previewer.frame_times(
            segment.source, segment.start - REACH, segment.end + REACH
        )
        if not len(frames[0]) or not (handles := Handles(segment, *frames, split=split)).can_move:
            raise VsumError("this segment has too few frames for that")
        await self.app.push_screen(Trimming(self.vsum, handles, partial(self.edit, change, row)))

    def _once_prepared(
        self, state: State, doing: str, change: Callable[..., None], *arguments: object
    ) -> None:
        """Make an edit after the reading that it needs, which is done in the background."""
        self.tell(f"{doing}…")
        self.vsum.job().start(
            lambda _: self.review.rankings.prepare(state),
            lambda _: self.when_active(partial(self.edit, change, *arguments)),
        )

    def _reorder(self, step: int) -> None:
        row = self.review.reorder(self.row, step)
        self.view = replace(self.view, order="playing order")
        self.show()
        self.go_to(row)
        self.tell(f"it now plays as pick {self.review.picks.index(row) + 1}")

    async def _ask(self, heading: str, about: str, value: str, read: Callable[[str], Step]) -> None:
        await self.app.push_screen(Prompt(self.vsum, heading, about, value, read))

    async def _offer(self, heading: str, options: list[tuple[str, Step, bool]]) -> None:
        choices = [Choice(text, step, "now" * is_current) for text, step, is_current in options]
        current = next((n for n, choice in enumerate(choices) if choice.aside), 0)
        await self.app.push_screen(Menu(self.vsum, heading, choices, current))
