"""What is shown while the footage is analysed."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from textual.containers import Vertical
from textual.widget import Widget

from vsum.times import format_time
from vsum_tui.app.screens.page import Page
from vsum_tui.app.widgets.hints import Hint
from vsum_tui.app.widgets.lines import Line, Lines, bar, fitted

if TYPE_CHECKING:
    from vsum_tui.app.app import VsumApp


class Progress:
    """The latest stage and share, with a guess at the time left."""

    def __init__(self, stage: str) -> None:
        self.stage, self.share, self._began = stage, 0.0, time.monotonic()

    def update(self, stage: str, share: float) -> None:
        if stage != self.stage or share < self.share - 0.1:
            self._began = time.monotonic()
        self.stage, self.share = stage, share

    def line(self, width: int) -> Line:
        spent, left = time.monotonic() - self._began, ""
        if spent > 1 and self.share > 0.01:
            left = f"{format_time(spent * (1 - self.share) / self.share, 0)} left"
        figures = f" {self.share:4.0%} {left:>12}"
        gauge = bar(self.share, max(width - 12 - len(figures), 1), "accent")
        return [(f"{fitted(self.stage, 11):<12}", ""), *gauge, (figures, "quiet")]


class Loading(Page):
    def __init__(self, app: VsumApp, name: str) -> None:
        super().__init__(app)
        self._footage, self._progress = name, Progress("Opening")
        self._lines = Lines(self._draw, id="note")

    def compose(self) -> Iterator[Widget]:
        box = Vertical(self._lines, id="box")
        box.border_title = "vsum"
        yield box
        yield self.footer

    def hints(self) -> Sequence[Hint]:
        return [self.hint("quit", "Quit")]

    def on_progress(self, stage: str, share: float) -> None:
        self._progress.update(stage, share)
        self._lines.redraw()

    def do_quit(self) -> None:
        self.app.exit()

    def _draw(self, width: int) -> list[Line]:
        notices: list[Line] = [
            [(fitted(text, width), "warning")] for text in self.vsum.notices[-3:]
        ]
        name = [(fitted(self._footage, width, keep_end=True), "strong")]
        return [[], name, [], self._progress.line(width), [], *notices]
