"""The footer: as many of a screen's keys as fit. Each can be clicked."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events

from vsum_tui.app.widgets.lines import Line, Lines


class Hint(NamedTuple):
    key: str
    text: str
    command: str
    need: int = 0
    """Those with the highest number are the first to be left out."""

    @property
    def width(self) -> int:
        return len(self.key) + len(self.text) + 3


class Hints(Lines):
    def __init__(self, hints: Callable[[], Sequence[Hint]], obey: Callable[[str], object]) -> None:
        super().__init__()
        self._hints, self._obey = hints, obey

    def draw(self, width: int) -> Sequence[Line]:
        pairs = [((f" {hint.key}", "key"), (f" {hint.text} ", "")) for hint in self._fitting(width)]
        return [[piece for pair in pairs for piece in pair]]

    def on_click(self, click: events.Click) -> None:
        x = click.x
        for hint in self._fitting(self.size.width):
            if (x := x - hint.width) < 0:
                self.app.call_later(self._obey, hint.command)
                return

    def _fitting(self, width: int) -> list[Hint]:
        hints = [hint for hint in self._hints() if hint.key]
        while hints and sum(hint.width for hint in hints) > width + 1:
            hints.remove(max(hints, key=lambda hint: hint.need))
        return hints
