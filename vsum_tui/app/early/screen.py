"""The screen of moments: moving, playing and pinning, with the analysis's progress below."""

import time
from collections.abc import Iterator, Sequence
from functools import partial

from textual import actions
from textual.widget import Widget

from vsum.base.errors import UsageError, VsumError
from vsum.base.times import format_time
from vsum.model.segment import Segment
from vsum.review.early import EarlyReview, Edit
from vsum.review.places import row_at, typed_place
from vsum.review.sightings import Sightings
from vsum_tui.app.early.table import MomentTable
from vsum_tui.app.review.filmstrip import Filmstrip
from vsum_tui.app.review.help import help_lines
from vsum_tui.app.screens.base import BaseScreen
from vsum_tui.app.screens.dialogs import Prompt, Step, TextDialog
from vsum_tui.app.widgets.hints import KeyHint
from vsum_tui.app.widgets.lines import Line, Lines, fitted, width_of, wrapped
from vsum_tui.app.widgets.progress import ProgressLine

REST = 0.8
"""Seconds without a key or a click, after which the user is not in the middle of something."""
FILL_EVERY = 0.25  # seconds
MOST_MESSAGE_LINES = 3
ADVICE = "pin what you want in or out; vsum picks the rest when the analysis is done"
NOT_YET = "that must wait for the analysis; until then you can move, play and pin"
HINTS = [
    ("toggle", "In/out", 1),
    ("pin", "Leave out", 3),
    ("play", "Play", 2),
    ("go", "Go to", 5),
    ("next_pick", "Next pin", 6),
    ("undo", "Undo", 4),
    ("help", "Help", 7),
    ("quit", "Quit", 0),
]


class EarlyScreen(BaseScreen):
    def __init__(
        self, early: EarlyReview, sightings: Sightings, footage_name: str, progress: ProgressLine
    ) -> None:
        super().__init__()
        self.early, self._footage_name, self._progress = early, footage_name, progress
        self.table, self.filmstrip = MomentTable(early, sightings), Filmstrip()
        self.table.after_move = self._after_move
        self.handlers.append(self.table)
        self.last_used = 0.0
        """When the last key or click came, by `time.monotonic`; or 0 if none has."""
        self.is_analysed = self._has_warned = False
        self._message = ADVICE, "quiet"

    @property
    def moment(self) -> Segment:
        return self.early.rows[self.table.cursor]

    @property
    def is_at_rest(self) -> bool:
        """Whether the review could take over without interrupting anything."""
        is_busy = self.filmstrip.is_playing or time.monotonic() - self.last_used < REST
        return self.is_active and not is_busy

    def compose(self) -> Iterator[Widget]:
        yield from (Lines(self._draw_header, id="header"), self.filmstrip, self.table)
        yield from (Lines(self._draw_status, id="status"), self.footer)

    def on_mount(self) -> None:
        self.set_interval(FILL_EVERY, self.redraw)
        self.tell(*([self.app.notices[-1], "warning"] if self.app.notices else self._message))

    def hints(self) -> Sequence[KeyHint]:
        stop = [self.hint("stop", "Stop")] * self.filmstrip.is_playing
        return [*stop, *(self.hint(*hint) for hint in HINTS)]

    def perform(self, action: str) -> None:
        name, was_playing = actions.parse(action)[1], self.filmstrip.is_playing
        self.last_used = time.monotonic()
        self._stop_playing()
        is_known = self.can_perform(action) or name == "stop"
        self._message = (ADVICE, "quiet") if is_known else (NOT_YET, "warning")
        super().perform("stop" if was_playing and name == "play" else action)

    def redraw(self) -> None:
        if self.is_attached:  # a key may be meant for it just after it has gone
            self.filmstrip.follow(self.moment)
            super().redraw()

    def tell(self, text: str, role: str = "") -> None:
        self._message = text, role
        self.redraw()

    def action_in_or_out(self) -> None:
        self._show(self.early.toggle(self.table.cursor))

    def action_pin(self) -> None:
        self._show(self.early.pin(self.table.cursor))

    def action_undo(self) -> None:
        self._show(self.early.undo(), "undone: ")

    def action_redo(self) -> None:
        self._show(self.early.redo(), "redone: ")

    def action_to_pick(self, step: int) -> None:
        rows = range(self.table.cursor + step, self.table.count if step > 0 else -1, step)
        if (row := next((row for row in rows if self.early.rows[row].pinned), None)) is None:
            raise UsageError(f"there is no {'later' if step > 0 else 'earlier'} pin")
        self.table.place(row)

    def action_go(self) -> None:
        def read(text: str) -> Step:
            place = typed_place(self.early.sources, text)
            return partial(self._go_to, row_at(self.early.rows, *place))

        about = "A time in the footage, such as 2:31, or FILE@2:31."
        self.app.push_screen(Prompt("Go to a time", about, "", read))

    def action_play(self, all_picks: bool = False) -> None:
        if not (rows := sorted(self.early.picks) if all_picks else [self.table.cursor]):
            raise UsageError("there is nothing to play: put a moment in first")

        def on_frame(number: int, at: float) -> None:
            self.table.place(rows[number])

        self.filmstrip.play([self.early.rows[row] for row in rows], on_frame, self._stop_playing)

    def action_help(self) -> None:
        self.app.push_screen(TextDialog("Keys", partial(help_lines, self.app.keys_of)))

    def action_quit(self) -> None:
        if self.early.unsaved and not self._has_warned:
            self._has_warned = True
            raise UsageError(f"your pins are not saved; {self.app.keys_of('quit')} again quits")
        self.app.exit()

    def _show(self, edit: Edit, verb: str = "") -> None:
        self.table.place(edit.row)
        self._message = verb + edit.label, ""

    def _go_to(self, row: int) -> None:
        self.table.place(row)
        self._after_move()

    def _after_move(self) -> None:
        self.last_used = time.monotonic()
        self._stop_playing()
        self.redraw()

    def _stop_playing(self, error: VsumError | None = None) -> None:
        if self.filmstrip.is_playing:
            self.filmstrip.stop()
            self.error, self.last_used = str(error or ""), time.monotonic()
            self.redraw()

    def _draw_header(self, width: int) -> list[Line]:
        used, budget = sum(self.early.rows[n].duration for n in self.early.picks), self.early.budget
        place = f" · moment {self.table.cursor + 1} of {self.table.count} "
        length = f"{format_time(used)} of {format_time(budget)}"
        title = [(" vsum ", "key"), ("NOT SAVED " * bool(self.early.unsaved), "error")]
        facts = [(length, "error" if used > budget else "strong"), (place, "")]
        room = max(width - width_of([*title, *facts]), 0)
        name = [(fitted(self._footage_name, max(room - 1, 0), keep_end=True), "")]
        return [[*title, *name, (" " * (room - width_of(name)), ""), *facts]]

    def _draw_status(self, width: int) -> list[Line]:
        text, role = self._message
        if error := self.error or (self.early.unsaved and f"not saved: {self.early.unsaved}"):
            text, role = error, "error"
        progress = self._progress.draw(min(width, 90))
        if self.is_analysed:
            progress = [("The analysis is done. The review opens when you pause.", "good")]
        return [*wrapped([text], width, role)[:MOST_MESSAGE_LINES], progress]
