"""Decoding a block's pictures: at its stops, and closely between two of them."""

from collections.abc import Callable, Iterable
from itertools import groupby
from typing import SupportsInt

import numpy as np

import vsum
from vsum.media import Painter, frames_near
from vsum_plugins.events.blocks import Block, Piece
from vsum_plugins.events.packets import Care, plan
from vsum_plugins.events.pictures import SIDE

STEP = 0.25
"""Seconds between close looks."""
HASTY_RATE = 15
"""From this frame rate on, the frames that others need are close enough together."""

Timed = tuple[float, vsum.Pixels]


class Viewer:
    """Its times are seconds since the block began. One more stop closes the block."""

    def __init__(self, block: Block, services: vsum.Services, care: Care) -> None:
        self._services, self.stops = services, plan(block, care)
        first, last = block.pieces[0], block.following or _last_frame(block.pieces[-1])
        self._places = [*zip(self.stops.pieces, self.stops.times.tolist(), strict=True)]
        self._places.append((last, last.start))
        self._origin = first.at + first.start
        self.times = np.array([piece.at + time - self._origin for piece, time in self._places])
        side = min(SIDE, max(first.source.width, first.source.height))
        self._painter = Painter(first.source, side, binning=True)
        self.shape = self._painter.height, self._painter.width
        self.at_stop: dict[int, Timed] = {}
        """What has been seen. A stop that cannot be decoded stays missing."""
        self.after_stop: dict[int, list[Timed]] = {}
        self.cut_short: set[int] = set()
        """The stops after which decoding ended before the next."""

    def see(self, stops: Iterable[SupportsInt] = (), closely: Iterable[SupportsInt] = ()) -> None:
        """Decode at some stops, and from some up to the next, in one pass."""
        wanted = [(n, self._places[n][1], True) for n in map(int, stops) if n not in self.at_stop]
        for n in map(int, closely):
            if n not in self.after_stop:
                self.after_stop[n] = []
                wanted += [(n, time, False) for time in self._steps_after(n)]
        for _, group in groupby(sorted(wanted), lambda one: id(self._places[one[0]][0].source)):
            self._decode(list(group), lambda _: False)

    def see_until(self, stop: int, is_enough: Callable[[Timed], bool]) -> None:
        """Decode closely from a stop on, until a picture has shown enough."""
        if stop not in self.after_stop and (times := self._steps_after(stop)):
            self.after_stop[stop] = []
            self._decode([(stop, time, False) for time in times], is_enough)

    def _steps_after(self, stop: int) -> list[float]:
        piece, start = self._places[stop]
        length = self.times[stop + 1] - self.times[stop]
        step = max(STEP, 1 / float(piece.source.rate), length / 40)
        steps: list[float] = (start + np.arange(step, length - step / 2, step)).tolist()
        return steps

    def _decode(
        self, wanted: list[tuple[int, float, bool]], is_enough: Callable[[Timed], bool]
    ) -> None:
        piece = self._places[wanted[0][0]][0]
        owners = {time: (stop, is_stop) for stop, time, is_stop in wanted}
        check, hasty, last = self._services.monitor.check, piece.source.rate >= HASTY_RATE, None
        with self._services.reader(piece.source) as reader:
            for time, frame in frames_near(reader, list(owners), check, hasty=hasty):
                stop, is_stop = owners[time]
                shown = piece.at + reader.time(frame) - self._origin
                if is_stop:
                    self.at_stop[stop] = shown, self._painter.paint_grey(frame)
                elif frame is not last and shown < self.times[stop + 1]:
                    self.after_stop[stop].append((shown, self._painter.paint_grey(frame)))
                    if is_enough(self.after_stop[stop][-1]):
                        self.cut_short.add(stop)
                        return
                last = frame


def _last_frame(piece: Piece) -> Piece:
    """Return the place of a frame so late that it closes a recording, but that others need."""
    source = piece.source
    frames = 4.5 if source.rate >= HASTY_RATE else 1.5
    return piece._replace(start=max(piece.end - frames / float(source.rate), piece.start))
