"""The parts of the review screen, kept in step with the review. Subclasses add its keys."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from textual.containers import Horizontal
from textual.events import Click
from textual.widget import Widget

from vsum.errors import VsumError
from vsum.review import Review
from vsum.review.ground import span
from vsum.review.state import Mark, State
from vsum.review.view import View, row_for_time
from vsum.segment import Segment
from vsum_tui.app.screens.page import Page
from vsum_tui.app.screens.saving import Writer
from vsum_tui.app.widgets import facts
from vsum_tui.app.widgets.film import Film
from vsum_tui.app.widgets.hints import Hint
from vsum_tui.app.widgets.lines import Line, Lines, wrapped
from vsum_tui.app.widgets.table import MARK_COLUMNS, Table
from vsum_tui.app.widgets.timeline import Timeline

if TYPE_CHECKING:
    from vsum_tui.app.app import VsumApp

AFTER_PAINT = 0.05
"""Seconds that background work waits, so that it does not compete with showing the edit."""
MOST_STATUS_LINES = 8
HINTS = [
    ("toggle", "In/out", 1),
    ("play", "Play", 2),
    ("play_all", "Play all", 5),
    ("trim", "Trim", 4),
    ("split", "Split", 9),
    ("pin", "Pin", 10),
    ("like", "Like", 11),
    ("regenerate", "Regenerate", 1),
    ("length", "Length", 7),
    ("filter", "Filter", 8),
    ("undo", "Undo", 3),
    ("write", "Write", 0),
    ("palette", "Commands", 6),
    ("help", "Help", 0),
    ("quit", "Quit", 0),
]


class Reviewing(Page):
    def __init__(self, app: VsumApp, review: Review) -> None:
        super().__init__(app)
        self.review, self.view = review, View()
        self.message: tuple[str, str] = ("", "")
        self.writer = Writer(self)
        self.film, self.table = Film(app), Table(review)
        self.timeline = Timeline(review, lambda time: self.go_to(row_for_time(review, f"{time:f}")))
        self.header = Lines(self._draw_header, id="header")
        self.details = Lines(self._draw_details, id="details")
        self.status = Lines(self._draw_status, id="status")
        self.table.on_move, self.table.on_pick = self._on_move, self._on_row_click
        self._copied: dict[tuple[int, float, float], float] = {}
        self._inspecting, self._counting, self._explaining = app.job(), app.job(), app.job()
        self._teaching = app.job()
        self._taught: State | None = None
        self._counted: object = None
        self._draft: State | None = None
        self._waiting: list[Callable[[], object]] = []
        self._explained: object = None
        self._current: Segment | None = None
        self._has_painted = False

    def compose(self) -> Iterator[Widget]:
        self.details.border_title = "Segment"
        yield from (self.header, self.film, self.timeline)
        yield Horizontal(self.table, self.details, id="panes")
        yield from (self.status, self.footer)

    def on_mount(self) -> None:
        review = self.review
        self.call_after_refresh(self.app.call_later, self._on_first_paint)
        self.show(
            review.state.place or (span(review.rows[review.picks[0]])[:2] if review.picks else None)
        )

    def _on_first_paint(self) -> None:
        self._has_painted = True
        self.show()

    def on_resize(self) -> None:
        self.set_class(self.size.height >= 36, "tall")
        self.set_class(self.size.width < 70, "narrow")
        self.set_class(self.size.width >= 116, "wide")

    def on_screen_resume(self) -> None:
        self.app.call_later(self._run_waiting)  # after what the dialog itself does

    def hints(self) -> Sequence[Hint]:
        is_busy = self.film.is_playing or self.writer.progress
        stop = [self.hint("stop", "Stop" if self.film.is_playing else "Cancel writing")]
        return [*(stop if is_busy else []), *(self.hint(*hint) for hint in HINTS)]

    def tell(self, text: str, role: str = "") -> None:
        self.message = text, role
        self.status.redraw()
        self.footer.redraw()

    def on_progress(self, stage: str, share: float) -> None:
        """Add the engine's progress to a message that announces work, as its last sign shows."""
        announced, dots, _ = self.message[0].partition("…")
        if dots and not self.message[1]:
            self.tell(f"{announced}… {stage.lower()} {share:.0%}")

    def show(self, place: tuple[int, float] | None = None) -> None:
        """Bring everything up to date. The cursor goes to a source and time, or stays."""
        place = place or (span(self._current)[:2] if self._current else None)
        row = self.review.row_at(*place) if place else None
        if self._current and self.table.row is not None and place == span(self._current)[:2]:
            same = self.review.rows[self.table.row : self.table.row + 1]
            # A cut list may have several rows that start together.
            row = self.table.row if same and span(same[0]) == span(self._current) else row
        self.table.relist(self.view, row)
        self._follow_cursor()
        if self._has_painted:
            self._start_background_work()
        for widget in (self.header, self.status, self.footer):
            widget.redraw()

    def go_to(self, row: int) -> None:
        if row not in self.table.rows:
            self.view = View(order=self.view.order)
            self.table.relist(self.view, row)
        self.table.place(self.table.rows.index(row))
        self._on_move()

    def play(self, rows: Sequence[int]) -> None:
        segments = [self.review.rows[row] for row in rows]
        length = sum(segment.duration for segment in segments)

        def on_frame(number: int, time: float) -> None:
            if rows[number] != self.table.row and rows[number] in self.table.rows:
                self.table.place(self.table.rows.index(rows[number]))
                self._follow_cursor()
            position = segments[number].source.offset + time
            self.timeline.point(position, position)
            played = sum(one.duration for one in segments[:number]) + time - segments[number].start
            self.tell(facts.playing(played, length), "accent")

        self.add_class("playing")
        self.film.play(segments, on_frame, self.stop_playing)
        self.tell(facts.playing(0, length), "accent")

    def stop_playing(self) -> None:
        if self.film.is_playing:
            self.remove_class("playing")
            self.film.stop()
            self.tell("")
            self._follow_cursor()
            self.app.call_later(self._run_waiting)

    def when_active(self, change: Callable[[], object]) -> None:
        """Make a change from the background, but not under a dialog or during playback."""
        self._waiting.append(change)
        self._run_waiting()

    def pause_inspecting(self) -> None:
        """Leave the processor to the next edit. `show` takes up whatever is still needed."""
        self._inspecting.cancel()
        self._draft = None

    def do_quit(self) -> None:
        self.app.exit()

    def _on_move(self) -> None:
        self.stop_playing()
        self._follow_cursor()

    async def _on_row_click(self, click: Click) -> None:
        if click.x <= MARK_COLUMNS or click.chain == 2:
            await self.obey("toggle" if click.x <= MARK_COLUMNS else "play")

    def _follow_cursor(self) -> None:
        row = self.table.row
        segment = self._current = None if row is None else self.review.rows[row]
        self.film.follow(segment)
        self.details.redraw()
        start = segment.position if segment else 0.0
        self.timeline.point(start, start + (segment.duration if segment else 0.0))

    def _start_background_work(self) -> None:
        review, state = self.review, self.review.state
        if (draft := state.draft) and draft is not self._draft:
            self._draft = draft

            def failed(error: Exception) -> None:
                self.tell(f"the picks could not be checked: {error}", "error")

            self._inspecting.start(
                lambda _: review.inspect(draft),
                lambda marks: self._on_inspected(draft, marks),
                failed,
                delay=AFTER_PAINT,
            )
        if (rankers := review.rankings.in_use(state)) != self._explained:
            self._explained = rankers

            def explained(_: object) -> None:
                self.show()
                # A resumed review has not yet loaded what the first regeneration will need.
                self._explaining.start(lambda _: review.rankings.prepare(state), lambda _: None)

            self._explaining.start(
                lambda _: review.rankings.explain(state), explained, delay=AFTER_PAINT
            )
        if state is not self._taught:
            self._taught, rows = state, review.rows
            self._teaching.start(
                lambda _: review.rankings.learn(state, rows), lambda _: None, delay=AFTER_PAINT
            )
        picks = [review.rows[row] for row in review.picks]
        if (spans := list(map(span, picks))) != self._counted:
            self._counted, app = spans, self.vsum
            self._counting.start(
                lambda monitor: app.previewer.copied_seconds(picks, app.writing, monitor.check),
                lambda seconds: self._on_counted(dict(zip(spans, seconds, strict=True))),
                delay=AFTER_PAINT,
            )

    def _on_counted(self, copied: dict[tuple[int, float, float], float]) -> None:
        self._copied |= copied
        self.header.redraw()
        self.details.redraw()

    def _on_inspected(self, draft: State, marks: list[Mark]) -> None:
        def accept() -> None:
            self.review.accept(draft, marks)
            self.show()

        self.when_active(accept)

    def _run_waiting(self) -> None:
        while self._waiting and self.is_active and not self.film.is_playing:
            try:
                self._waiting.pop(0)()
            except VsumError as error:
                self.tell(str(error), "error")

    def _draw_header(self, width: int) -> list[Line]:
        spans = [span(self.review.rows[row]) for row in self.review.picks]
        is_known = all(one in self._copied for one in spans)
        copied = sum(self._copied[one] for one in spans) if is_known else None
        return [facts.header(self.review, self.vsum.footage_name, copied, width)]

    def _draw_details(self, width: int) -> list[Line]:
        if (row := self.table.row) is None:
            return []
        return facts.details(self.review, row, self._copied.get(span(self.review.rows[row])), width)

    def _draw_status(self, width: int) -> list[Line]:
        text, role = self.message
        if self.review.unsaved and role != "error":
            text, role = f"your edits cannot be saved: {self.review.unsaved}", "error"
        if self.review.state.draft and self._inspecting.is_busy:
            text = " · ".join(filter(None, [text, "checking the picks…"]))
        lines: list[Line] = [
            [(line, role)] for line in wrapped(text, width)[:MOST_STATUS_LINES] if line
        ]
        return (
            [*lines, self.writer.progress.line(min(width, 90))] if self.writer.progress else lines
        )
