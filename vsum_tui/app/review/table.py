"""The list of segments. Every state has a sign or a word, as well as a colour."""

from collections.abc import Sequence

from rich.cells import set_cell_size
from textual import events
from textual.content import Content

from vsum.base.times import format_time
from vsum.review import Review
from vsum.review.view import View
from vsum_plugins.personal import LIKES
from vsum_tui.app.review.facts import OPINIONS
from vsum_tui.app.widgets.lines import CursorList, Line, fitted, width_of

SCORE_BAR, FIXED_COLUMNS, REASONS_WIDTH = 5, 22, 14  # widths, in cells
SIGN_COLUMNS = 8
"""A click this far from the left, or nearer, puts the segment in or takes it out."""


class SegmentTable(CursorList):
    heading_rows = 1

    def __init__(self, review: Review) -> None:
        super().__init__(self._draw_segment, double_click="play")
        self._review, self._title = review, ""
        self.rows: list[int] = []
        """The review's rows that are listed, in order."""
        self._places: dict[int, int] = {}
        sources = review.footage.sources
        self._time_width = len(format_time(max(one.duration for one in sources)))
        self._name_width = max(len(one.path.stem) for one in sources) if sources[1:] else 0

    @property
    def row(self) -> int | None:
        return self.rows[self.cursor] if self.rows else None

    def relist(self, view: View, row: int | None) -> None:
        """The cursor goes to `row` if that is listed, and else stays where it is."""
        self.rows = view.rows(self._review)
        self._places = {pick: place for place, pick in enumerate(self._review.picks, 1)}
        self.place(self.rows.index(row) if row in self.rows else self.cursor, len(self.rows))
        sources = self._review.footage.sources
        what = "Segments" if view.filter == "all" else view.filter.capitalize()
        where = "" if view.source is None else f" of {fitted(sources[view.source].path.name, 20)}"
        if (title := f"{what}{where} by {view.order}") != self._title:
            self._title, self.border_title = title, Content(title)

    def draw(self, width: int) -> Sequence[Line]:
        file, has_bar, has_reasons = self._columns(width - 2)
        heading = f"  in   pin {'file':<{file}.{file}}{'start':>{self._time_width}} length "
        heading += f"{'score':<{6 + SCORE_BAR * has_bar}}{'why' * has_reasons}"
        empty: list[Line] = [[("  Nothing is listed. Choose another filter.", "quiet")]]
        return [[(heading, "quiet")], *(super().draw(width) or empty)]

    def click_action(self, click: events.Click) -> str:
        return "in_or_out" if click.x <= SIGN_COLUMNS else super().click_action(click)

    def _columns(self, width: int) -> tuple[int, bool, bool]:
        """Return the width of the file column, and whether the score bar and the reasons fit."""
        spare = width - FIXED_COLUMNS - self._time_width
        file = min(max(self._name_width, 4), max(spare // 2, 12)) + 1 if self._name_width else 0
        return file, spare - file >= 2 * REASONS_WIDTH, spare - file >= REASONS_WIDTH

    def _draw_segment(self, number: int, width: int) -> Line:
        row = self.rows[number]
        segment, (file, has_bar, has_reasons) = self._review.rows[row], self._columns(width)
        role = "good" if segment.included else "quiet" if segment.flags else ""
        sign = "●" if segment.included else "✕" if segment.flags else "○"
        name = set_cell_size(fitted(segment.source.path.stem, file - 1, keep_end=True), file)
        start = format_time(segment.start).rjust(self._time_width)
        line = [
            (f"{sign} {self._places.get(row, ''):<3}", role),
            ("pin " if segment.pinned else "    ", "accent"),
            (f"{name}{start} {segment.duration:5.{int(segment.duration < 999)}f}s ", role),
        ]
        words = OPINIONS if has_reasons else {1: "+", -1: "-"}
        opinion = words.get(self._review.opinion(segment, LIKES), "")
        if segment.flags:
            flags = ", ".join(filter(None, [opinion, *segment.flags]))
            line.append((" " * (6 + SCORE_BAR * has_bar) * has_reasons, ""))
            return [*line, (fitted(flags, width - width_of(line)), "warning")]
        gauge = ("■" * round(segment.score * SCORE_BAR)).ljust(SCORE_BAR) * has_bar
        line += [(f"{segment.score:4.2f} ", role), (f"{gauge} ", role or "faint")]
        reason = self._review.rankings.reason(self._review.state, segment) * has_reasons
        shown = self._review.rankings.descriptions.of(segment) if has_reasons else ""
        reason = f"[{shown}] {reason}" if shown else reason
        if has_reasons and (said := self._review.rankings.transcripts.of(segment)):
            reason = f"“{said}”"
        why = fitted("; ".join(filter(None, [opinion, reason])), width - width_of(line))
        return [*line, (why, "accent" if opinion else "quiet")]
