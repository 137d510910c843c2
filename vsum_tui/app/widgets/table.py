"""The list of segments. Every state has a sign or a word, as well as a colour."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.cells import set_cell_size

from vsum.times import format_time
from vsum_tui.app.widgets.facts import OPINIONS
from vsum_tui.app.widgets.lines import Line, Listing, fitted

if TYPE_CHECKING:
    from vsum.review import Review
    from vsum.review.view import View

SCORE_BAR = 5
MARK_COLUMNS = 8
"""How far from the left a click toggles the segment."""


class Table(Listing):
    heading_rows = 1

    def __init__(self, review: Review) -> None:
        super().__init__(self._segment_line)
        self._review = review
        self.rows: list[int] = []
        """The review's rows that are listed, in order."""
        self._places: dict[int, int] = {}
        sources = review.footage.sources
        self._time_width = max(len(format_time(max(one.duration for one in sources))), 6)
        self._name_width = max(len(one.path.stem) for one in sources) if sources[1:] else 0

    @property
    def row(self) -> int | None:
        return self.rows[self.cursor] if self.rows else None

    def list(self, view: View, row: int | None) -> None:
        """List afresh. The cursor stays on `row` if that is listed, and else where it is."""
        self.rows = view.rows(self._review)
        self._places = {pick: place for place, pick in enumerate(self._review.picks, 1)}
        self.place(self.rows.index(row) if row in self.rows else self.cursor, len(self.rows))
        sources = self._review.footage.sources
        what = "Segments" if view.filter == "all" else view.filter.capitalize()
        where = "" if view.source is None else f" of {fitted(sources[view.source].path.name, 20)}"
        title = f"{what}{where} by {view.order}"
        if title != getattr(self, "title", None):
            from textual.content import Content

            self.title, self.border_title = title, Content(title)

    def draw(self, width: int) -> Sequence[Line]:
        file, has_bar = self._columns(width - 2)
        heading = f"  in    pin {'file':<{file}.{file}}{'start':>{self._time_width}} length "
        heading += f"{'score':<{SCORE_BAR + 5 if has_bar else 5}} why"
        empty: list[Line] = [[("  Nothing is listed. Choose another filter.", "quiet")]]
        return [[(heading, "quiet")], *(super().draw(width) or empty)]

    def _columns(self, width: int) -> tuple[int, bool]:
        spare = width - 24 - self._time_width - 8
        file = min(max(self._name_width, 4), max(spare // 2, 8)) + 1 if self._name_width else 0
        return file, spare - file >= 16

    def _segment_line(self, number: int, width: int) -> Line:
        row = self.rows[number]
        segment, (file, has_bar) = self._review.rows[row], self._columns(width)
        role = "good" if segment.included else "quiet" if segment.flags else ""
        sign = "●" if segment.included else "✕" if segment.flags else "○"
        name = set_cell_size(fitted(segment.source.path.stem, file - 1, keep_end=True), file)
        length = (
            f"{segment.duration:5.1f}s" if segment.duration < 999 else f"{segment.duration:5.0f}s"
        )
        line = [
            (f"{sign} {self._places.get(row, ''):<4}", role),
            ("pin " if segment.pinned else "    ", "accent"),
            (
                f"{name * bool(file)}{format_time(segment.start):>{self._time_width}} {length} ",
                role,
            ),
            ("     " if segment.flags else f"{segment.score:4.2f} ", role),
        ]
        if has_bar:
            line.append(
                (("■" * round(segment.score * SCORE_BAR)).ljust(SCORE_BAR), role or "quiet")
            )
        room = width - sum(len(text) for text, _ in line) - 1
        why = ", ".join(segment.flags) or self._review.rankings.reason(self._review.state, segment)
        if opinion := self._review.opinion(segment):
            return [
                *line,
                (" " + fitted(f"{OPINIONS[opinion]}; {why}".rstrip("; "), room), "accent"),
            ]
        return [*line, (" " + fitted(why, room), "warning" if segment.flags else "quiet")]
