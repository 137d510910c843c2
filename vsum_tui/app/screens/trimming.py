"""Trimming or splitting a segment, while seeing the very frames at the cut."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from textual.widget import Widget

from vsum.monitor import Monitor
from vsum.times import format_time
from vsum_tui.app.screens.page import Page
from vsum_tui.app.terminal.canvas import Drawing
from vsum_tui.app.widgets.film import SETTLE, wait_until
from vsum_tui.app.widgets.hints import Hint
from vsum_tui.app.widgets.lines import Line, Lines, fitted
from vsum_tui.app.widgets.picture import Picture
from vsum_tui.app.widgets.timeline import joined

if TYPE_CHECKING:
    from vsum.review.handles import Handles
    from vsum_tui.app.app import VsumApp

KEYS = {"left": "back", "h": "back", "right": "on", "l": "on", "tab": "other", "shift+tab": "other"}
KEYS |= dict.fromkeys(["up", "k", "shift+left", "H"], "key_back")
KEYS |= dict.fromkeys(["down", "j", "shift+right", "L"], "key_on")
KEYS |= {"space": "other", "enter": "accept", "escape": "close", "q": "close"}


class Trimming(Page):
    def __init__(self, app: VsumApp, handles: Handles, accept: Callable[..., object]) -> None:
        """`accept` is given the time of each handle."""
        super().__init__(app)
        self._handles, self._accept = handles, accept
        self._is_split = len(handles.times) == 1
        self._picture = Picture(app, self._show)
        self._job = app.job(self._picture.say)
        self._ruler = Lines(self._draw_ruler, id="ruler")

    def compose(self) -> Iterator[Widget]:
        segment, verb = self._handles.segment, "Split" if self._is_split else "Trim"
        times = f", {format_time(segment.start)} - {format_time(segment.end)}"

        def title(width: int) -> list[Line]:
            name = fitted(segment.source.path.name, width - len(times) - 8, keep_end=True)
            return [[(f" {verb} ", "key"), (name + times, "")]]

        yield from (Lines(title, id="header"), self._picture, self._ruler, self.footer)

    def on_unmount(self) -> None:
        self._job.cancel()

    def hints(self) -> Sequence[Hint]:
        return [
            Hint("←→", "Frame", "on"),
            Hint("↑↓", "Keyframe", "key_on"),
            Hint("" if self._is_split else "tab", "Other end", "other"),
            Hint("enter", "Split here" if self._is_split else "Apply", "accept"),
            Hint("esc", "Cancel", "close"),
        ]

    def command_for(self, key: str) -> str | None:
        return KEYS.get(key)

    async def obey(self, command: str) -> None:
        if command.removeprefix("key_") not in ("back", "on"):
            await super().obey(command)
        elif self._handles.move(1 if command.endswith("on") else -1, to_keyframe="key" in command):
            self._ruler.redraw()
            self._show(SETTLE / 2)

    def do_other(self) -> None:
        self._handles.active = 0 if self._is_split else 1 - self._handles.active
        self._ruler.redraw()

    async def do_accept(self) -> None:
        await self.do_close()
        self._accept(*self._handles.times)

    def _show(self, delay: float = 0.0) -> None:
        source, times, canvas = (
            self._handles.segment.source,
            self._handles.frames,
            self._picture.canvas(2),
        )
        names = ("before", "after") if self._is_split else ("first frame", "last frame")

        def draw(monitor: Monitor) -> Drawing:
            side = canvas.side(source.width / source.height, 2)
            shots = self.vsum.previewer.frames(source, times, side, monitor.check)
            captions = [
                f"{name} {format_time(at, 3)}" for name, (at, _) in zip(names, shots, strict=False)
            ]
            drawing = canvas.draw([picture for _, picture in shots], captions, 2, monitor.check)
            wait_until(lambda: self.vsum.is_link_clear, monitor)
            return drawing

        self._job.start(draw, self._picture.show, delay=delay)

    def _draw_ruler(self, width: int) -> list[Line]:
        handles, segment = self._handles, self._handles.segment
        times, margin = handles.times, 0 if self._is_split else max(segment.duration / 4, 1)
        first = max(min(segment.start, *times) - margin, 0)
        last = min(max(segment.end, *times) + margin, segment.source.duration)

        def column(time: float) -> int:
            return round((time - first) / (last - first) * (width - 1))

        start, end = (segment.start, segment.end) if self._is_split else times
        band = [
            ("■", "good") if column(start) <= x <= column(end) else ("─", "faint")
            for x in range(width)
        ]
        keyframes = set(map(column, handles.keyframes(first, last)))
        ticks = [("╵" if x in keyframes else " ", "quiet") for x in range(width)]
        ticks[column(times[handles.active])] = "▲", "accent"
        lines = [joined(band), joined(ticks)]
        for number, name in enumerate(["split"] if self._is_split else ["start", "end"]):
            is_active = number == handles.active
            text = f"{'▶' if is_active else ' '} {name:<6} {format_time(times[number], 3):>11} "
            kind = (
                ("on a keyframe", "good")
                if handles.on_keyframes[number]
                else ("between keyframes", "quiet")
            )
            lines.append([(text, "cursor" if is_active else ""), (" ", ""), kind])
        if self._is_split:
            parts = f"{times[0] - start:.3f} s and {end - times[0]:.3f} s"
            return [*lines, [("  parts  ", ""), (parts, "")]]
        change = f" {end - start - segment.duration:+.3f} s"
        return [*lines, [(f"  length {end - start:9.3f} s ", ""), (change, "quiet")]]
