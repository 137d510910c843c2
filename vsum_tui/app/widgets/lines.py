"""The base of the widgets: lines of literal text, of which only those that change are sent."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from vsum_tui.text import printable

Line = Sequence[tuple[str, str]]
"""Pieces of text, each with its role: "", or one of the `line--` classes in the style sheet."""
ROLES = ("quiet", "faint", "strong", "good", "warning", "error", "accent", "key", "cursor")
WHEEL_ROWS = 3


def fitted(text: object, width: int, *, keep_end: bool = False) -> str:
    """Make users' text safe to show, and at most `width` cells."""
    shown = text if isinstance(text, str) and text.isprintable() else printable(text)
    if cell_len(shown) <= width:
        return shown
    if keep_end:
        return "…" + set_cell_size(shown[::-1], max(width - 1, 0))[::-1]
    return set_cell_size(shown, max(width - 1, 0)) + "…" * (width > 0)


def wrapped(text: str, width: int) -> list[str]:
    from rich.console import Console
    from rich.text import Text

    shown = printable(text)
    if cell_len(shown) <= width:
        return [shown]
    return [
        line.plain.rstrip() for line in Text(shown).wrap(Console(), max(width, 2), overflow="fold")
    ]


def width_of(line: Line) -> int:
    return sum(cell_len(text) for text, _ in line)


def bar(share: float, width: int, role: str) -> Line:
    full = round(min(max(share, 0), 1) * width)
    return [("■" * full, role), ("─" * (width - full), "faint")]


class Lines(Widget):
    COMPONENT_CLASSES: ClassVar[set[str]] = {f"line--{role}" for role in ROLES}
    ALLOW_SELECT = False

    def __init__(
        self, draw: Callable[[int], Sequence[Line]] | None = None, id: str | None = None
    ) -> None:
        """`draw` is given the width. A subclass overrides the method instead."""
        super().__init__(id=id)
        self.auto_links = False
        self._draw = draw
        self.shown: Sequence[Line] = []

    def draw(self, width: int) -> Sequence[Line]:
        return self._draw(width) if self._draw else []

    def redraw(self) -> None:
        width = self.size.width
        before, self.shown = self.shown, self.draw(width) if width else []
        changed = [
            Region(0, y, width, 1)
            for y in range(max(len(before), len(self.shown)))
            if before[y : y + 1] != self.shown[y : y + 1]
        ]
        if max(len(before), 1) != max(len(self.shown), 1) and self.styles.is_auto_height:
            self.refresh(layout=True)
        elif changed:
            self.refresh(*changed)

    def on_resize(self) -> None:
        self.redraw()

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        return max(len(self.draw(width)), 1)

    def render_line(self, y: int) -> Strip:
        plain = self.rich_style
        segments = [
            Segment(text, self.get_component_rich_style(f"line--{role}") if role else plain)
            for text, role in (self.shown[y] if y < len(self.shown) else ())
            if text
        ]
        return Strip(segments).adjust_cell_length(self.size.width, plain)


class Listing(Lines):
    """Any number of rows with a cursor. Only those in view are ever drawn."""

    heading_rows = 0

    def __init__(self, row: Callable[[int, int], Line], id: str | None = None) -> None:
        """`row` is given a row's number and the width."""
        super().__init__(id=id)
        self._row = row
        self.count = self.cursor = self._top = 0
        self.on_move: Callable[[], object] = lambda: None
        self.on_pick: Callable[[events.Click], object] = lambda click: None

    @property
    def page(self) -> int:
        return max(self.size.height - self.heading_rows, 1)

    def place(self, cursor: int, count: int | None = None) -> None:
        self.count = self.count if count is None else count
        self.cursor = max(min(cursor, self.count - 1), 0)
        self.redraw()

    def move(self, cursor: int) -> None:
        before = self.cursor
        self.place(cursor)
        if self.cursor != before:
            self.on_move()

    def steer(self, command: str | None) -> bool:
        """Obey a command if it is one that moves."""
        steps = {"down": 1, "up": -1, "page_down": self.page, "page_up": -self.page}
        steps |= {"bottom": self.count, "top": -self.count}
        if command in steps:
            self.move(self.cursor + steps[command])
        return command in steps

    def draw(self, width: int) -> Sequence[Line]:
        page, margin = self.page, min(2, (self.page - 1) // 3)
        if not self._top - 1 <= self.cursor <= self._top + page:
            self._top = self.cursor - page // 2
        top = min(max(self._top, self.cursor + margin + 1 - page), self.cursor - margin)
        self._top = max(min(top, self.count - page), 0)
        lines: list[Line] = []
        for number in range(self._top, min(self._top + page, self.count)):
            line = self._row(number, width - 2)
            if number == self.cursor:
                text = set_cell_size("".join(text for text, _ in line), max(width - 2, 0))
                lines.append([(f"▶ {text}", "cursor")])
            else:
                lines.append([("  ", ""), *line])
        return lines

    def on_click(self, click: events.Click) -> None:
        offset = click.get_content_offset(self)
        if offset and 0 <= (y := offset.y - self.heading_rows) < self.count - self._top:
            self.move(self._top + y)
            self.app.call_later(self.on_pick, click)

    def on_mouse_scroll_down(self) -> None:
        self.move(self.cursor + WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.move(self.cursor - WHEEL_ROWS)
