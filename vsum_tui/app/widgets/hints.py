"""The footer: as many of a screen's keys as fit. Each can be clicked."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from textual import events

from vsum_tui.app.widgets.lines import Line, Lines


class KeyHint(NamedTuple):
    key: str
    text: str
    action: str
    rank: int = 0
    """Where there is no room for all, the highest ranks are left out first."""

    @property
    def width(self) -> int:
        return len(self.key) + len(self.text) + 3


class KeyHints(Lines):
    """Not Textual's `Footer`, which at 80 columns cuts off the last keys, Write and Quit."""

    def __init__(self, hints: Callable[[], Sequence[KeyHint]]) -> None:
        super().__init__()
        self._hints = hints

    def draw(self, width: int) -> Sequence[Line]:
        pairs = [((f" {hint.key}", "key"), (f" {hint.text} ", "")) for hint in self._fitting(width)]
        return [[piece for pair in pairs for piece in pair]]

    def on_click(self, click: events.Click) -> None:
        x = click.x
        for hint in self._fitting(self.size.width):
            if (x := x - hint.width) < 0:
                self.app.call_later(self.screen.run_action, hint.action)
                return

    def _fitting(self, width: int) -> list[KeyHint]:
        hints = [hint for hint in self._hints() if hint.key]
        while hints and sum(hint.width for hint in hints) > width + 1:
            hints.remove(max(hints, key=lambda hint: hint.rank))
        return hints
