"""What single frames of a source show, through the cache."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

import vsum
from vsum import Floats, Pixels
from vsum.media import find_cuts, own_motion, picture_pairs, within_bars

VERSION = "1"
"""Raise this with each training of the finder, and each change to what is cached here."""
GRID = 32
"""Cells along either side of a map."""
SHADES = 4


class Look(NamedTuple):
    """One frame. Its maps are `GRID` cells square, from 0 to 1."""

    time: float
    figures: Floats
    heads: Floats
    notable: Floats
    moving: Floats
    scene: Floats
    colours: Floats
    """The share of the picture that has each of a few colours."""
    lit: Floats
    """What lies within any black bars: top and bottom, then left and right, as shares."""

    def unlikeness(self, other: "Look") -> float:
        """A second of action gives up to about 0.25, and another scene about 0.5."""
        recoloured = np.abs(self.colours - other.colours).sum() / 2
        return float(max(1 - self.scene.astype(float) @ other.scene, 0.4 * recoloured))


def looks_at(source: vsum.Source, times: Sequence[float], services: vsum.Services) -> list[Look]:
    """Look at some rising times, or a few frames later. What cannot be decoded is left out."""

    def compute() -> vsum.Columns:
        with services.reader(source) as reader:
            found = [_look(*one) for one in picture_pairs(reader, times, services.monitor.check)]
        return {name: np.array([getattr(one, name) for one in found]) for name in Look._fields}

    stored = services.remember(("shape looks", VERSION, source, tuple(times)), compute)
    columns = (stored[name] for name in Look._fields)
    return [Look(float(time), *rest) for time, *rest in zip(*columns, strict=True)]


def cuts_between(source: vsum.Source, start: float, end: float, services: vsum.Services) -> Floats:
    def compute() -> vsum.Columns:
        with services.reader(source) as reader:
            return {"times": np.array([*find_cuts(reader, start, end, services.monitor.check)])}

    return services.remember(("shape cuts", VERSION, source, start, end), compute)["times"]


def _look(time: float, picture: Pixels, following: Pixels) -> Look:
    from vsum_plugins.film.shape.finder import find_subjects  # only now: numba is slow to import

    maps, scene = find_subjects(picture)
    maps["moving"] = own_motion(picture, following)
    grey = np.asarray(Image.fromarray(picture).convert("L"))
    ends = zip(within_bars(grey), grey.shape, strict=True)
    lit = np.array([np.divide(part.indices(size)[:2], size) for part, size in ends])
    gridded = {name: _gridded(one) for name, one in maps.items()}
    return Look(time, **gridded, scene=scene.astype(np.float16), colours=_colours(picture), lit=lit)


def _gridded(values: Floats) -> Floats:
    image = Image.fromarray(values.astype(np.float32))
    return np.asarray(image.resize((GRID, GRID), Image.Resampling.BILINEAR), np.float16)


def _colours(picture: Pixels) -> Floats:
    """Share each pixel between the nearest shades, so that a slight change of light is slight."""
    levels = picture[::6, ::6].reshape(-1, 3, 1) / 255 * (SHADES - 1)
    red, green, blue = (1 - np.abs(levels - np.arange(SHADES))).clip(0).swapaxes(0, 1)
    shares: Floats = np.einsum("pr,pg,pb->rgb", red, green, blue).ravel() / len(red)
    return shares
