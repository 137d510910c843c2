"""All the footage at a glance: scores, picks, rejected segments, files and the cursor."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from rich.cells import cell_len
from textual import events

from vsum.base.times import format_time
from vsum.review import Review
from vsum.review.view import row_for_time
from vsum_tui.app.widgets.lines import Line, Lines, fitted, joined

LEVELS = " ▁▂▃▄▅▆▇█"
TICK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600)
TICK_COLUMNS = 10


class FootageTimeline(Lines):
    def __init__(self, review: Review, go_to_row: Callable[[int], object]) -> None:
        super().__init__()
        self._review, self._go_to_row = review, go_to_row
        self._cursor = (0.0, 0.0)
        self._drawn_for: tuple[object, object] = (None, None)
        self._bands: list[Line] = []
        self._ruler: list[tuple[int, str]] = []

    def set_cursor(self, start: float, end: float) -> None:
        """The times are counted through all the footage."""
        self._cursor = start, end
        self.redraw()

    def draw(self, width: int) -> Sequence[Line]:
        if self._drawn_for[0] is not self._review.rows or self._drawn_for[1] != self.size:
            self._drawn_for = self._review.rows, self.size
            self._bands, self._ruler = self._draw_bands(width), self._draw_ruler(width)
        ruler, cursor = [(" ", "quiet")] * width, self._columns(*self._cursor, width)
        for column, label in self._ruler:
            is_covered = column < cursor.stop and cursor.start < column + len(label)
            for n, one in enumerate(label[:1] if is_covered else label):
                ruler[column + n] = one, "quiet"
        for column in cursor:
            ruler[column] = "▲", "accent"
        return [*self._bands, joined(ruler)]

    def on_click(self, click: events.Click) -> None:
        if offset := click.get_content_offset(self):
            time = (offset.x + 0.5) / self.size.width * self._review.footage.duration
            self._go_to_row(row_for_time(self._review, f"{time:f}"))

    def _columns(self, start: float, end: float, width: int) -> range:
        scale = width / self._review.footage.duration
        first = min(int(start * scale + 0.5), width - 1)
        return range(first, min(max(int(end * scale + 0.5), first + 1), width))

    def _draw_bands(self, width: int) -> list[Line]:
        """Draw the graph of the scores, and under it the band of picks and rejects."""
        rows = self._review.rows
        starts = np.array([row.source.offset + row.start for row in rows])
        edges = np.linspace(0, self._review.footage.duration, width + 1)

        def column_means(values: Sequence[float]) -> list[float]:
            areas = np.append(0, np.cumsum(np.diff(starts, append=edges[-1]) * values))
            return list(np.diff(np.interp(edges, np.append(starts, edges[-1]), areas)) / edges[1])

        scores = column_means([row.score for row in rows])
        rejected = column_means([bool(row.flags) for row in rows])
        band = [("░", "warning") if share > 0.5 else ("─", "faint") for share in rejected]
        for pick in (rows[row] for row in self._review.picks):
            for column in self._columns(pick.position, pick.position + pick.duration, width):
                band[column] = "■", "good"
        height, best = max(self.size.height - 2, 1), max(*scores, 1e-9)
        eighths = [int(np.ceil(score / best * 8 * height - 0.01)) for score in scores]
        graph = [
            [
                (LEVELS[min(max(level - 8 * floor, 0), 8)], "good" if role == "good" else "faint")
                for level, (_, role) in zip(eighths, band, strict=True)
            ]
            for floor in reversed(range(height))
        ]
        return [*map(joined, graph), joined(band)]

    def _draw_ruler(self, width: int) -> list[tuple[int, str]]:
        """Mark where each file begins or, with only one, the time."""
        sources, duration = self._review.footage.sources, self._review.footage.duration
        if sources[1:]:
            labels = [(source.offset, "│", source.path.stem) for source in sources]
        else:
            step = next((s for s in TICK_SECONDS if s * width >= duration * TICK_COLUMNS), 86400)
            labels = [(at, "╵", format_time(at, 0)) for at in range(0, int(duration) + 1, step)]
        ruler = {}
        columns = [self._columns(at, at, width).start for at, _, _ in labels]
        for (_, tick, text), (column, end) in zip(labels, pairwise([*columns, width]), strict=True):
            room = end - column - 1
            text = fitted(text, room, keep_end=True) if sources[1:] and room > 3 else text
            is_narrow = all(cell_len(one) == 1 for one in text)
            ruler[column] = tick + text * (len(text) <= room and is_narrow)
        return list(ruler.items())
