"""A picture in half-block characters, within a number of bytes."""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
from PIL import Image
from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from vsum.base.arrays import Pixels

Rgb = tuple[int, int, int]
Cell = tuple[str, Rgb, Rgb]
TOLERANCES = (3, 7, 12, 18, 26, 38, 56, 90, 150, 250, 765)
"""How far a reused colour may be from the true one. Each is tried until the picture fits."""
SHADES = " ░▒▓█"


def half_blocks(
    picture: Pixels, colours: int, most_bytes: float, check: Callable[[], None]
) -> list[list[Segment]]:
    """Draw two rows of pixels a line. To save bytes, a colour is reused for similar ones."""
    if not colours:
        levels = (picture[::2].mean(axis=2) + picture[1::2].mean(axis=2)) * len(SHADES) // 512
        return [[Segment("".join(SHADES[int(level)] for level in row))] for row in levels]
    if colours == 256:
        snapped = Image.fromarray(picture).quantize(palette=_palette(), dither=Image.Dither.NONE)
        picture = np.asarray(snapped.convert("RGB"))
    rows = [list(map(tuple, row)) for row in picture.tolist()]
    bytes_per_colour = 19 if colours > 256 else 11
    for tolerance in TOLERANCES:
        lines = []
        for pair in zip(rows[::2], rows[1::2], strict=True):
            check()
            lines.append(_line(*pair, tolerance))
        if sum(changes * bytes_per_colour + size for _, changes, size in lines) <= most_bytes:
            break
    return [_segments(cells) for cells, _, _ in lines]


def _line(tops: list[Rgb], bottoms: list[Rgb], tolerance: int) -> tuple[list[Cell], int, int]:
    """Return the cells, how often a colour changes, and the characters' bytes."""

    def near(one: Rgb, other: Rgb) -> bool:
        return abs(one[0] - other[0]) + abs(one[1] - other[1]) + abs(one[2] - other[2]) <= tolerance

    cells, ink, paper, changes, size = [], tops[0], bottoms[0], 2, 0
    for top, bottom in zip(tops, bottoms, strict=True):
        before = ink, paper
        if near(bottom, paper):
            character = " " if near(top, paper) else "▀"
            ink = ink if character == " " or near(top, ink) else top
        elif near(top, bottom):
            character, paper = " ", bottom
        elif near(top, paper):
            character, ink = "▄", ink if near(bottom, ink) else bottom
        elif near(bottom, ink):
            character, paper = "▄", top
        else:
            character, ink, paper = "▀", ink if near(top, ink) else top, bottom
        changes += (ink is not before[0]) + (paper is not before[1])
        size += 1 if character == " " else 3
        cells.append((character, ink, paper))
    return cells, changes, size


def _segments(cells: list[Cell]) -> list[Segment]:
    segments: list[Segment] = []
    for character, ink, paper in cells:
        style = _style(ink, paper)
        if segments and segments[-1].style is style:
            character = segments.pop().text + character
        segments.append(Segment(character, style))
    return segments


@lru_cache(8192)
def _style(ink: Rgb, paper: Rgb) -> Style:
    return Style.from_color(Color.from_rgb(*ink), Color.from_rgb(*paper))


@cache
def _palette() -> Image.Image:
    """The 240 colours that are the same in every terminal with 256."""
    palette = Image.new("P", (1, 1))
    colours = (Color.from_ansi(number).get_truecolor() for number in range(16, 256))
    palette.putpalette([part for colour in colours for part in colour])
    return palette
