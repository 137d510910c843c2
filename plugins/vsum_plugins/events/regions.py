"""`--region` and `--ignore`: where in the picture to look."""

from __future__ import annotations

import re
from collections.abc import Iterable
from math import ceil, floor
from typing import NamedTuple

import vsum

THINNEST = 0.01


class Box(NamedTuple):
    """Shares of the upright picture, from its top left corner."""

    left: float
    top: float
    right: float
    bottom: float
    camera: str = ""
    """The camera, folder or file that it is for; or nothing, for all."""

    def __str__(self) -> str:
        shares = ",".join(f"{round(share, 4):g}" for share in self[:4])
        return f"{self.camera}@{shares}" if self.camera else shares

    def is_for(self, source: vsum.Source) -> bool:
        return self.camera in ("", source.camera, *source.path.parts)

    def with_corner_moved(self, corner: int, across: float, down: float) -> Box:
        """Move the top left corner (0) or the bottom right one (1), as far as it can go."""
        left, top, right, bottom = self[:4]
        if corner:
            right = min(max(right + across, left + THINNEST), 1)
            bottom = min(max(bottom + down, top + THINNEST), 1)
        else:
            left = max(min(left + across, right - THINNEST), 0)
            top = max(min(top + down, bottom - THINNEST), 0)
        return Box(round(left, 4), round(top, 4), round(right, 4), round(bottom, 4), self.camera)


class Regions(NamedTuple):
    watched: tuple[Box, ...]
    """With none, the whole picture is."""
    ignored: tuple[Box, ...]

    @classmethod
    def of(cls, options: vsum.Options) -> Regions:
        return cls(_boxes("region", options["region"]), _boxes("ignore", options["ignore"]))

    def on(self, source: vsum.Source) -> Regions:
        return Regions(*(tuple(box for box in own if box.is_for(source)) for own in self))

    def mask(self, height: int, width: int) -> vsum.Mask:
        """Return the cells to watch. A box holds every cell that it reaches into."""
        import numpy as np

        mask = np.full((height, width), not self.watched)
        for boxes, is_watched in ((self.watched, True), (self.ignored, False)):
            for left, top, right, bottom, _ in boxes:
                rows = slice(floor(top * height), ceil(bottom * height))
                mask[rows, floor(left * width) : ceil(right * width)] = is_watched
        return mask

    def check(self) -> None:
        if self.ignored and not self.mask(200, 200).any():
            raise vsum.UsageError("--ignore leaves nothing of the picture to look at")


def _boxes(name: str, values: Iterable[object]) -> tuple[Box, ...]:
    texts = list(map(str, values))
    if not len(texts) % 4 and not any("," in text or " " in text for text in texts):
        # `--set` parts a list at its commas, and Python may give four numbers.
        texts = [",".join(texts[first : first + 4]) for first in range(0, len(texts), 4)]
    return tuple(_box(name, text) for text in texts)


def _box(name: str, text: str) -> Box:
    camera, _, numbers = text.rpartition("@")
    words = re.findall(r"[^\s,;()\[\]]+", numbers)
    try:
        left, top, right, bottom = (
            float(word[:-1]) / 100 if word.endswith("%") else float(word) for word in words
        )
    except ValueError as error:
        advice = "write LEFT,TOP,RIGHT,BOTTOM, such as 0,0.5,1,1"
        raise vsum.UsageError(f"--{name} {text}: {advice}") from error
    if not all(0 <= share <= 1 for share in (left, top, right, bottom)):
        raise vsum.UsageError(f"--{name} {text}: give shares of the picture, from 0 to 1")
    if left >= right or top >= bottom:
        cause = "left must be less than right, and top less than bottom"
        raise vsum.UsageError(f"--{name} {text}: {cause}")
    return Box(left, top, right, bottom, camera.strip())
