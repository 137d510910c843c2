"""The current segment as a filmstrip, or any segments playing."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from vsum.monitor import Monitor
from vsum.times import format_time
from vsum_tui.app.terminal.canvas import Canvas, Drawing
from vsum_tui.app.widgets.picture import Picture

if TYPE_CHECKING:
    from vsum.segment import Segment
    from vsum_tui.app.app import VsumApp

SETTLE = 0.12
"""Seconds that the cursor must rest before its picture is made: longer than a key's repeat."""
SHORTEST_FRAME = 1 / 15
POLL = 0.01


class Film(Picture):
    def __init__(self, app: VsumApp) -> None:
        super().__init__(app, lambda: self._restart(SETTLE))
        self._vsum, self._job = app, app.job(self.say)
        self._segment: Segment | None = None
        self._playing: Playback | None = None

    @property
    def is_playing(self) -> bool:
        return self._playing is not None

    def follow(self, segment: Segment | None) -> None:
        before, self._segment = self._segment, segment
        spans = [one and (one.source.number, one.start, one.end) for one in (before, segment)]
        if spans[0] != spans[1] and not self._playing:
            self._restart(SETTLE)

    def play(
        self,
        segments: Sequence[Segment],
        on_frame: Callable[[int, float], None],
        on_end: Callable[[], None],
    ) -> None:
        """`on_frame` is told the number of the segment, and the time in its source."""
        playback = self._playing = Playback(self._vsum, segments, self.canvas())

        def on_drawing(drawing: Drawing, canvas: Canvas, number: int, at: float) -> None:
            if self._playing is playback and canvas == playback.canvas:
                self.show(drawing)
                on_frame(number, at)

        def failed(error: Exception) -> None:
            on_end()
            self._vsum.tell(str(error), "error")

        self._job.start(
            lambda monitor: playback.run(monitor, on_drawing), lambda _: on_end(), failed
        )

    def stop(self) -> None:
        self._playing = None
        self._restart(SETTLE)

    def _restart(self, delay: float) -> None:
        segment, canvas = self._segment, self.canvas()
        if self._playing:
            self._playing.canvas = canvas
        elif segment and self.size.height > 1:
            self._job.start(
                lambda monitor: self._strip(segment, canvas, monitor), self.show, delay=delay
            )
        else:
            self._job.cancel()
            self.show(Drawing())

    def _strip(self, segment: Segment, canvas: Canvas, monitor: Monitor) -> Drawing:
        source = segment.source
        count = canvas.tiles(aspect := source.width / source.height)
        shots = self._vsum.previewer.filmstrip(
            source, segment.start, segment.end, count, canvas.side(aspect, count), monitor.check
        )
        captions = [format_time(at) for at, _ in shots]
        drawing = canvas.draw([picture for _, picture in shots], captions, count, monitor.check)
        wait_until(lambda: self._vsum.is_link_clear, monitor)
        return drawing


class Playback:
    """Plays in real time, with as many frames as the decoder, screen and link can manage."""

    def __init__(self, app: VsumApp, segments: Sequence[Segment], canvas: Canvas) -> None:
        self.canvas = canvas
        self._app, self._segments = app, segments
        self._is_painted = True

    def run(
        self, monitor: Monitor, on_drawing: Callable[[Drawing, Canvas, int, float], None]
    ) -> None:
        for number, segment in enumerate(self._segments):
            self._play(number, segment, monitor, on_drawing)

    def _play(
        self,
        number: int,
        segment: Segment,
        monitor: Monitor,
        on_drawing: Callable[[Drawing, Canvas, int, float], None],
    ) -> None:
        source, began, shown = segment.source, None, 0.0

        def clock() -> float:
            return segment.start + (time.monotonic() - began if began else 0.0)

        def is_ready() -> bool:
            is_due = time.monotonic() - shown >= SHORTEST_FRAME - POLL
            return is_due and self._is_painted and self._app.is_link_clear

        def paint(*frame: object) -> None:
            on_drawing(*frame)  # type: ignore[arg-type]
            self._app.call_after_refresh(setattr, self, "_is_painted", True)

        side = max(self.canvas.side(source.width / source.height, 1), 256)
        shots = self._app.previewer.play(
            source, segment.start, segment.end, side, clock, monitor.check
        )
        with closing(shots):
            for at, picture in shots:
                began, canvas = began or time.monotonic(), self.canvas
                drawing = canvas.draw([picture], [format_time(at)], check=monitor.check)
                wait_until(lambda: clock() >= at, monitor)  # noqa: B023
                shown, self._is_painted = time.monotonic(), False
                self._app.call_later(paint, drawing, canvas, number, at)
                wait_until(is_ready, monitor)
        wait_until(lambda: not began or clock() >= segment.end, monitor)


def wait_until(is_over: Callable[[], bool], monitor: Monitor) -> None:
    while not is_over():
        monitor.check()
        time.sleep(POLL)
