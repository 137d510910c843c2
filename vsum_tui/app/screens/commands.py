"""The review screen, with the commands that move, show and finish."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from vsum.errors import UsageError
from vsum.review.view import FILTERS, ORDERS, View, row_for_time
from vsum_tui.app.screens.dialogs import Choice, Menu, Reading
from vsum_tui.app.screens.editing import Editing
from vsum_tui.app.screens.help import help_lines
from vsum_tui.app.widgets.lines import wrapped

if TYPE_CHECKING:
    pass

ONLY_STOP_PLAYING = ("stop", "play", "play_all")


class ReviewScreen(Editing):
    _is_warned = False

    async def obey(self, command: str) -> None:
        was_playing = self.film.is_playing
        self.stop_playing()
        if self.message[0]:
            self.tell("")
        if not (was_playing and command in ONLY_STOP_PLAYING) and not self.table.steer(command):
            await super().obey(command)

    def do_next_pick(self) -> None:
        self._to_pick(self.table.rows[self.table.cursor + 1 :], "later")

    def do_previous_pick(self) -> None:
        self._to_pick(self.table.rows[: self.table.cursor][::-1], "earlier")

    async def do_go(self) -> None:
        sources, about = self.review.footage.sources, "A time in the footage, such as 2:31"
        about += f", or in one file: {sources[-1].path.name}@0:10" if sources[1:] else "."
        await self._ask(
            "Go to a time",
            about,
            "",
            lambda text: partial(self.go_to, row_for_time(self.review, text)),
        )

    async def do_filter(self) -> None:
        order, sources = self.view.order, self.review.footage.sources
        views = [(name, View(name, order)) for name in FILTERS]
        views += [
            (f"file {one.path.name}", View("all", order, one.number))
            for one in sources
            if sources[1:]
        ]
        await self._offer(
            "Show", [(text, partial(self._list, v), v == self.view) for text, v in views]
        )

    async def do_sort(self) -> None:
        views = [replace(self.view, order=order) for order in ORDERS]
        await self._offer(
            "Sort by", [(v.order, partial(self._list, v), v == self.view) for v in views]
        )

    def do_play(self) -> None:
        self.play([self.row])

    def do_play_all(self) -> None:
        if not self.review.picks:
            raise UsageError("there is nothing to play: put a segment in first")
        self.play(self.review.picks)

    def do_stop(self) -> None:
        if self.writer.progress:
            self.writer.cancel()
        elif self.view != View():
            self._list(View())

    async def do_write(self) -> None:
        await self.writer.ask()

    def do_quit(self) -> None:
        key = self.vsum.keymap.label("quit")
        if self.writer.progress and not self.writer.quits_after:
            self.writer.quits_after = True
            self.tell(
                f"vsum will quit when the summary is written; {key} again cancels it", "warning"
            )
        elif self.review.unsaved and not self._is_warned:
            self._is_warned = True
            self.tell(
                f"your edits are not saved; write a .json to keep them, or {key} to quit", "error"
            )
        else:
            self.app.exit()

    async def do_notices(self) -> None:
        texts = self.vsum.notices or ["There are none."]
        await self.app.push_screen(
            Reading(
                self.vsum,
                "Notices",
                lambda width: [[(line, "")] for t in texts for line in wrapped(t, width)],
            )
        )

    def do_theme(self) -> None:
        self.vsum.switch_theme()

    async def do_palette(self) -> None:
        keymap = self.vsum.keymap
        commands = [
            command for command in keymap.commands.values() if hasattr(self, f"do_{command.name}")
        ]
        choices = [
            Choice(c.description, partial(self.obey, c.name), keymap.label(c.name))
            for c in commands
        ]
        await self.app.push_screen(Menu(self.vsum, "Commands", choices))

    async def do_help(self) -> None:
        await self.app.push_screen(
            Reading(self.vsum, "Keys", partial(help_lines, self.vsum.keymap))
        )

    def _to_pick(self, rows: list[int], which: str) -> None:
        row = next((row for row in rows if self.review.rows[row].included), None)
        if row is None:
            raise UsageError(f"there is no {which} pick")
        self.go_to(row)

    def _list(self, view: View) -> None:
        self.view = view
        self.table.cursor = 0  # unless the current segment is still listed
        self.show()
