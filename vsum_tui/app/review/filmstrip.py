"""The current segment as a filmstrip, or any segments playing."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing

from vsum.base.arrays import Pixels
from vsum.base.errors import VsumError
from vsum.base.monitor import Monitor
from vsum.base.times import format_time
from vsum.model.segment import Segment
from vsum.model.timeline import Clip
from vsum.review.state import span
from vsum_tui.app.jobs import POLL, in_thread, start_job, wait_until
from vsum_tui.app.terminal.canvas import Canvas, Drawing
from vsum_tui.app.widgets.picture import Picture

CURSOR_REST = 0.12
"""Seconds that the cursor must rest before its picture is drawn: longer than a key's repeat."""
SHORTEST_FRAME = 1 / 15
DIMMING = 4


class Filmstrip(Picture):
    def __init__(self) -> None:
        super().__init__(self._draw_again)
        self.is_playing = self._is_painting = False
        self._segment: Segment | None = None
        self._clips: Sequence[Clip] = ()
        self._canvas = self.canvas()  # for playback, whose thread may not ask a widget its size

    def follow(self, segment: Segment | None) -> None:
        before, self._segment = self._segment, segment
        if (before and span(before)) != (segment and span(segment)):
            self._draw_again()

    def show_crops(self, clips: Sequence[Clip]) -> None:
        """From now on, dim what a film's clips leave out of the picture."""
        before, self._clips = self._clip_of(self._segment), clips
        if self._clip_of(self._segment) != before:
            self._draw_again()

    def play(
        self,
        segments: Sequence[Segment],
        on_frame: Callable[[int, float], None],
        on_end: Callable[[VsumError | None], None],
    ) -> None:
        """Play in real time, with as many frames as the decoder, screen and link can manage.

        `on_frame` is told the number of the segment, and the time in its source.
        """

        def paint(drawing: Drawing, canvas: Canvas, number: int, at: float) -> None:
            if not playback.is_cancelled and canvas == self._canvas:
                self.show(drawing)
                on_frame(number, at)
            self.call_after_refresh(setattr, self, "_is_painting", False)

        def decode(monitor: Monitor) -> None:
            for number, segment in enumerate(segments):
                for drawing, canvas, at in self._frames_when_due(segment, monitor):
                    self._is_painting = True
                    self.call_later(paint, drawing, canvas, number, at)

        async def job() -> None:
            await in_thread(decode)
            on_end(None)

        self.add_class("playing")
        self.is_playing, self._canvas = True, self.canvas()
        playback = start_job(self, "picture", job, on_end)

    def stop(self) -> None:
        self.remove_class("playing")
        self.is_playing = False
        self._draw_again()

    def _clip_of(self, segment: Segment | None) -> Clip | None:
        clips = (
            clip for clip in self._clips if clip.crop and segment and _holds(segment, clip.pick)
        )
        return next(clips, None)

    def _draw_again(self) -> None:
        segment, self._canvas = self._segment, (canvas := self.canvas())
        has_room, clip = self.size.height > 1, self._clip_of(segment)

        def draw(monitor: Monitor) -> Drawing:
            if not segment or not has_room:
                return Drawing()
            source, start, end = segment.source, segment.start, segment.end
            count = canvas.tiles(aspect := source.width / source.height)
            side = canvas.decoding_side(aspect, count)
            shots = self.app.previewer.filmstrip(source, start, end, count, side, monitor.check)
            captions = [format_time(at) for at, _ in shots]
            pictures = [_cropped(picture, clip, at) for at, picture in shots]
            return canvas.draw(pictures, captions, count, monitor.check)

        if not self.is_playing:
            self.draw_later(draw, CURSOR_REST)

    def _frames_when_due(
        self, segment: Segment, monitor: Monitor
    ) -> Iterator[tuple[Drawing, Canvas, float]]:
        source, start, end, began = segment.source, segment.start, segment.end, None

        def clock() -> float:
            return start + (time.monotonic() - began if began else 0.0)

        def is_ready_for_next() -> bool:
            is_due = time.monotonic() - shown >= SHORTEST_FRAME - POLL
            return is_due and not self._is_painting and self.app.can_send_picture

        side = max(self._canvas.decoding_side(source.width / source.height, 1), 256)
        shots = self.app.previewer.play(source, start, end, side, clock, monitor.check)
        with closing(shots):
            for at, picture in shots:
                began, canvas = began or time.monotonic(), self._canvas
                picture = _cropped(picture, self._clip_of(segment), at)
                drawing = canvas.draw([picture], [format_time(at)], check=monitor.check)
                wait_until(lambda: clock() >= at, monitor)  # noqa: B023
                shown = time.monotonic()
                yield drawing, canvas, at
                wait_until(is_ready_for_next, monitor)
        wait_until(lambda: not began or clock() >= end, monitor)


def _holds(segment: Segment, pick: Segment) -> bool:
    middle = (pick.start + pick.end) / 2
    return segment.source.number == pick.source.number and segment.start <= middle < segment.end


def _cropped(picture: Pixels, clip: Clip | None, time: float) -> Pixels:
    if clip is None:
        return picture
    (height, width, _), crop, dimmed = picture.shape, clip.crop_at(time), picture // DIMMING
    rows = slice(round(crop.top * height), round(crop.bottom * height))
    columns = slice(round(crop.left * width), round(crop.right * width))
    dimmed[rows, columns] = picture[rows, columns]
    return dimmed
