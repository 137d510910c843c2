"""`--region` and `--ignore`: where in the picture to look."""

from __future__ import annotations

import re
from math import ceil, floor
from typing import NamedTuple

import vsum


class Box(NamedTuple):
    """Shares of the upright picture, from its top left corner."""

    left: float
    top: float
    right: float
    bottom: float

    def __str__(self) -> str:
        return ",".join(f"{round(share, 4):g}" for share in self)

    def cells(self, height: int, width: int) -> tuple[slice, slice]:
        """Return the rows and columns that it reaches into."""
        rows = slice(floor(self.top * height), ceil(self.bottom * height))
        return rows, slice(floor(self.left * width), ceil(self.right * width))


class Regions(NamedTuple):
    watched: tuple[Box, ...]
    """With none, the whole picture is."""
    ignored: tuple[Box, ...]

    @classmethod
    def of(cls, options: vsum.Options) -> Regions:
        return cls(_boxes("region", options), _boxes("ignore", options))

    def mask(self, height: int, width: int) -> vsum.Mask:
        import numpy as np

        mask = np.full((height, width), not self.watched)
        for boxes, is_watched in ((self.watched, True), (self.ignored, False)):
            for box in boxes:
                mask[box.cells(height, width)] = is_watched
        return mask


def _boxes(name: str, options: vsum.Options) -> tuple[Box, ...]:
    """Only the count of the numbers matters, since `--set` parts a list at its commas."""
    text = " ".join(map(str, options[name]))
    words = re.findall(r"[^\s,;()\[\]]+", text)
    try:
        shares = [float(one[:-1]) / 100 if one.endswith("%") else float(one) for one in words]
    except ValueError:
        shares = []
    is_whole = all("," not in one or one.count(",") % 4 == 3 for one in map(str, options[name]))
    if options[name] and (not shares or len(shares) % 4 or not is_whole):
        raise vsum.UsageError(f"--{name} {text}: write LEFT,TOP,RIGHT,BOTTOM, such as 0,0.5,1,1")
    boxes = tuple(Box(*shares[first : first + 4]) for first in range(0, len(shares), 4))
    for box in boxes:
        if not all(0 <= share <= 1 for share in box):
            raise vsum.UsageError(f"--{name} {box}: give shares of the picture, from 0 to 1")
        if box.left >= box.right or box.top >= box.bottom:
            cause = "left must be less than right, and top less than bottom"
            raise vsum.UsageError(f"--{name} {box}: {cause}")
    return boxes
