"""The people in the footage, to favour or to leave out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from textual.widget import Widget

from vsum.times import format_time
from vsum_tui.app.jobs import Job
from vsum_tui.app.screens.page import Page
from vsum_tui.app.widgets.facts import counted
from vsum_tui.app.widgets.hints import Hint
from vsum_tui.app.widgets.lines import Line, Lines, Listing
from vsum_tui.app.widgets.picture import Picture

if TYPE_CHECKING:
    from vsum_tui.app.screens.editing import Editing

WISHES = {1: ("+ favoured", "good"), 0: ("", ""), -1: ("- left out", "warning")}
AS_MOVES = {"next_pick": "down", "previous_pick": "up"}
CLOSING = ("stop", "play", "people", "quit")


class People(Page):
    def __init__(self, screen: Editing) -> None:
        super().__init__(screen.vsum)
        self._screen, self._review = screen, screen.review
        self._people = self._review.people()
        self._picture = Picture(self.vsum, self._show)
        self._job = self.vsum.job(self._picture.say)
        self._wishes: dict[int, Job] = {}
        self._list = Listing(self._person_line, id="files")
        self._list.count, self._list.on_move = len(self._people), self._show
        self._list.on_pick = lambda click: self.obey("toggle") if click.chain > 1 else None
        self._header = Lines(self._draw_header, id="header")

    def compose(self) -> Iterator[Widget]:
        self._list.border_title = "People, by time on screen"
        yield from (self._header, self._picture, self._list, self.footer)

    def on_unmount(self) -> None:
        self._job.cancel()

    def hints(self) -> Sequence[Hint]:
        return [
            self.hint("like", "Favour"),
            self.hint("unlike", "Leave out"),
            self.hint("toggle", "Next choice", 1),
            self.hint("stop", "Back"),
        ]

    async def obey(self, command: str) -> None:
        if not self._list.steer(AS_MOVES.get(command, command)):
            await super().obey("close" if command in CLOSING else command)

    def do_like(self) -> None:
        self._wish({1: 0}, 1)

    def do_unlike(self) -> None:
        self._wish({-1: 0}, -1)

    def do_toggle(self) -> None:
        self._wish({0: 1, 1: -1}, 0)

    def _wish(self, after: dict[int, int], otherwise: int) -> None:
        person = self._people[self._list.cursor]
        favour = after.get(person.favour, otherwise)
        state = self._review.with_wish(person, favour)
        self._people[self._list.cursor] = replace(person, favour=favour)
        self._list.redraw()

        def change(_: object) -> None:
            edit = partial(self._screen.edit, self._review.favour_person, person, favour)
            if self.is_active:
                edit()
                self._header.redraw()
            else:
                self._screen.when_active(edit)

        # Only a person's latest wish counts, and it outlives this screen.
        job = self._wishes.setdefault(person.id, self.vsum.job())
        job.start(lambda _: self._review.rankings.prepare(state), change)

    def _show(self) -> None:
        canvas, cursor = self._picture.canvas(), self._list.cursor
        count = canvas.tiles(1.0)
        shown = self._people[cursor // count * count :][:count]
        captions = [f"{'▶ ' * (one.id == cursor)}{one.id + 1}" for one in shown]
        pictures = [one.picture for one in shown]
        self._job.start(
            lambda _: canvas.draw(pictures, captions, count), self._picture.show, delay=0.05
        )

    def _person_line(self, number: int, width: int) -> Line:
        person = self._people[number]
        return [
            (f"Person {number + 1:<4}{format_time(person.seconds):>9}   ", ""),
            WISHES[person.favour],
        ]

    def _draw_header(self, width: int) -> list[Line]:
        picks = counted(len(self._review.picks), "pick")
        return [
            [
                (" People ", "key"),
                (f"the summary has {picks}, {format_time(self._review.duration)}", ""),
            ]
        ]
