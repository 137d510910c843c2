"""Where a clip's picture goes in the summary's frame, whichever way up that is stored."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from vsum.media.cut.picture_format import PictureFormat
from vsum.model.timeline import Clip, Crop

ROUNDING = 2.5
"""Pixels by which sizes may differ, and still count as the same."""


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def slices(self) -> tuple[slice, slice]:
        left, top, width, height = map(int, self)
        return slice(top, top + height), slice(left, left + width)

    def scaled(self, across: float, down: float) -> Box:
        return Box(self.left * across, self.top * down, self.width * across, self.height * down)

    def rounded(self) -> Box:
        return Box(*map(round, self))

    def middle(self, shape: float) -> Box:
        """Return the largest box of a shape within this one."""
        width, height = min(self.width, self.height * shape), min(self.height, self.width / shape)
        spare = (self.width - width) / 2, (self.height - height) / 2
        return Box(self.left + spare[0], self.top + spare[1], width, height)

    def outside(self, width: int, height: int) -> list[Box]:
        """Return what it leaves of a frame."""
        right, bottom = self.left + self.width, self.top + self.height
        sides = [
            Box(0, 0, width, self.top),
            Box(0, bottom, width, height - bottom),
            Box(0, self.top, self.left, self.height),
            Box(right, self.top, width - right, self.height),
        ]
        return [side for side in sides if side.width > 0 and side.height > 0]


class Layout:
    """A source's frames are turned like the target's, cut down to `region`, and scaled to `size`.

    `window` then says which part of them is shown in the target's `box`.
    """

    def __init__(self, clip: Clip, source: PictureFormat, target: PictureFormat) -> None:
        self._clip, self._orientation = clip, target.orientation
        is_turned = source.is_turned != target.is_turned
        self.whole = Box(0, 0, *[source.width, source.height][:: -1 if is_turned else 1])
        start, end = clip.pick.start, clip.pick.end
        times = [start, end, *(key.time for key in clip.crop if start < key.time < end)]
        crops = [self._stored(clip.crop_at(time)) for time in times]
        smallest = min(crops, key=lambda crop: crop.width)
        stretch = float(1 / source.aspect if is_turned else source.aspect) / float(target.aspect)
        shape = stretch * smallest.width / smallest.height
        width = _fitting(target.height * shape, target.width)
        height = _fitting(target.width / shape, target.height)
        self.box = Box(
            (target.width - width) // 4 * 2, (target.height - height) // 4 * 2, width, height
        )
        self.region, self.moves = _around(crops, self.whole), len(set(crops)) > 1
        self.size = width, height
        self._zooms = any(abs(crop.width - smallest.width) > 0.5 for crop in crops)
        if self.moves:
            self.size = (
                max(_scaled(self.region.width, smallest.width, width), width),
                max(_scaled(self.region.height, smallest.height, height), height),
            )

    def window(self, time: float) -> Box:
        if not self.moves:
            return Box(0, 0, *self.size)
        crop, region = self._stored(self._clip.crop_at(time)), self.region
        window = crop._replace(left=crop.left - region.left, top=crop.top - region.top)
        window = window.scaled(self.size[0] / region.width, self.size[1] / region.height)
        if self._zooms or self._clip.pick.source.is_photo:
            return window
        # A pan keeps to whole pixels, or the picture would be sharp and soft by turns.
        left = min(round(window.left), self.size[0] - self.box.width)
        top = min(round(window.top), self.size[1] - self.box.height)
        return self.box._replace(left=left, top=top)

    def _stored(self, crop: Crop) -> Box:
        """Return a crop in the pixels of the turned frame."""
        shown = np.array([[crop.left, crop.top], [crop.right, crop.bottom]]) - 0.5
        corners = np.sort(shown @ np.reshape(self._orientation, (2, 2)).T, axis=0) + 0.5
        (left, top), (right, bottom) = (corners * self.whole[2:]).tolist()
        return Box(left, top, right - left, bottom - top)


def _fitting(size: float, room: int) -> int:
    """Round to an even size, or to all the room if that is within a rounding error."""
    return room if size > room - ROUNDING else max(2 * round(size / 2), 2)


def _scaled(size: float, part: float, shown: int) -> int:
    """Return the size at which a part of it is as large as it is shown."""
    return int(size) if abs(part - shown) < ROUNDING else 2 * math.ceil(size * shown / part / 2)


def _around(crops: list[Box], whole: Box) -> Box:
    """Return the box that holds them all. It starts on even pixels, as samples of chroma do."""
    left, width = _span([(crop.left, crop.width) for crop in crops], int(whole.width))
    top, height = _span([(crop.top, crop.height) for crop in crops], int(whole.height))
    return Box(left, top, width, height)


def _span(spans: list[tuple[float, float]], room: int) -> tuple[int, int]:
    first = min(start for start, _ in spans)
    size = _fitting(max(start + size for start, size in spans) - first, room)
    return 2 * min(round(first / 2), (room - size) // 2), size
