"""Laying pictures side by side in an area of cells. It may be done on any thread."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich.segment import Segment

from vsum_tui.app.terminal.abilities import Abilities

if TYPE_CHECKING:
    from vsum.arrays import Pixels

USUAL_CELL = 10, 20
MOST_TILES = 8


@dataclass(frozen=True)
class Drawing:
    lines: Sequence[Sequence[Segment]] = ()
    captions: str = ""
    sharp: str | None = None
    """Escape sequences that draw over blank cells, starting at `origin`."""
    origin: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class Canvas:
    columns: int
    rows: int
    abilities: Abilities
    most_bytes: float

    def tiles(self, aspect: float) -> int:
        """Return how many pictures of a shape fill the width."""
        return min(
            max(int((self.columns + 1) / (self._width(self.rows, aspect) + 1) + 0.4), 1),
            MOST_TILES,
        )

    def side(self, aspect: float, count: int) -> int:
        """Return the longer side, in pixels, at which to decode each picture."""
        width, height = self._tile(aspect, count)
        scale = (2, 4) if self.abilities.protocol == "blocks" else self._cell
        return max(width * scale[0], height * scale[1], 32)

    def draw(
        self,
        pictures: Sequence[Pixels],
        captions: Sequence[str],
        count: int = 0,
        check: Callable[[], None] = lambda: None,
    ) -> Drawing:
        """Draw pictures of one shape, each as large as if there were `count`."""
        aspect = pictures[0].shape[1] / pictures[0].shape[0]
        width, height = self._tile(aspect, max(count, len(pictures)))
        if self.abilities.protocol != "blocks":
            return self._sharp(pictures, captions, width, height)
        left = max(self.columns - (width + 1) * len(pictures) + 1, 0) // 2
        tiles = [self._blocks(one, width, height, len(pictures), check) for one in pictures]
        lines = [
            [Segment(" " * left), *(part for tile in tiles for part in (*tile[y], Segment(" ")))]
            for y in range(height)
        ]
        above: list[list[Segment]] = [[]] * ((self.rows - height + 1) // 2)
        return Drawing([*above, *lines], _spread(captions, left, width + 1))

    @property
    def _cell(self) -> tuple[int, int]:
        return self.abilities.cell or USUAL_CELL

    def _width(self, rows: int, aspect: float) -> float:
        return rows * aspect * self._cell[1] / self._cell[0]

    def _tile(self, aspect: float, count: int) -> tuple[int, int]:
        room = max((self.columns + 1) // count - 1, 1)
        height = max(min(self.rows, int(room / self._width(1, aspect) + 0.45)), 1)
        return max(min(round(self._width(height, aspect)), room), 1), height

    def _blocks(
        self, picture: Pixels, width: int, height: int, count: int, check: Callable[[], None]
    ) -> list[list[Segment]]:
        import numpy as np
        from PIL import Image

        from vsum_tui.app.terminal.blocks import half_blocks

        halves = 2 if self.abilities.unicode else 1  # two equal halves are drawn as a space
        small = Image.fromarray(picture).resize((width, height * halves), Image.Resampling.BOX)
        pixels = np.asarray(small).repeat(2 // halves, axis=0)
        return half_blocks(pixels, self.abilities.colours, self.most_bytes / count, check)

    def _sharp(
        self, pictures: Sequence[Pixels], captions: Sequence[str], width: int, height: int
    ) -> Drawing:
        from PIL import Image

        from vsum_tui.app.terminal import sharp

        (across, down), columns = self._cell, (width + 1) * len(pictures) - 1
        strip = Image.new("RGB", (columns * across, height * down))
        for n, picture in enumerate(pictures):
            tile = Image.fromarray(picture).resize((width * across, height * down))
            strip.paste(tile, (n * (width + 1) * across, 0))
        if self.abilities.protocol == "kitty":
            data = sharp.kitty(strip, columns, height, self.most_bytes)
        else:
            data, size = sharp.sixel(strip, self.most_bytes)
            columns, height = -(-size[0] // across), -(-size[1] // down)
        left, top = (self.columns - columns) // 2, (self.rows - height + 1) // 2
        captioned = _spread(captions, left, (columns + 1) // len(pictures))
        return Drawing([[]] * (top + height), captioned, data, (left, top))


def _spread(captions: Sequence[str], left: int, pitch: int) -> str:
    """Centre captions under their pictures, leaving out some if they do not all fit."""
    every = -(-(max(map(len, captions), default=0) + 1) // max(pitch, 1))
    return " " * left + "".join(
        caption.center(pitch - 1).ljust(pitch * every) for caption in captions[::every]
    )
