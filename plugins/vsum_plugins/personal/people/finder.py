"""Finding the faces in one picture, through whichever plugin has `vsum_find_faces`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

import vsum
from vsum_plugins.personal.photos import read_picture

PHOTO_SIDE = 1280
BYSTANDER = 1 / 3
"""A face less than this much as wide as the largest is not what a photo is of."""


class Faces(NamedTuple):
    boxes: vsum.Floats
    """Left, top, right and bottom, as shares of the picture's width and height."""
    vectors: vsum.Floats


class FaceFinder:
    def __init__(self, calls: Callable[[str], Sequence[vsum.Call]], monitor: vsum.Monitor) -> None:
        if not (finders := calls("vsum_find_faces")):
            raise vsum.VsumError("no plugin finds faces; vsum plugins says why one failed to load")
        self.call, self._monitor = finders[-1], monitor  # another's replaces the built-in one

    def find(self, picture: vsum.Pixels) -> Faces:
        if not (found := list(self.call(self._monitor, picture=picture) or ())):
            return Faces(np.zeros((0, 4)), np.zeros((0, 0), np.float32))
        if any(len(face) != 2 or len(face[0]) != 4 for face in found):
            raise self.call.fault("did not return a box and a vector for each face")
        columns = zip(*found, strict=True)
        boxes, vectors = (self.call.rows(own, len(found), vectors=True) for own in columns)
        shares = boxes / np.tile(picture.shape[1::-1], 2)
        return Faces(shares.clip(0, 1), vectors.astype(np.float32))

    def in_photo(self, name: str) -> vsum.Floats:
        """Return the vector of the one face in a picture file."""
        photo = Image.fromarray(read_picture(name, PHOTO_SIDE))
        # A face may fill a tight crop, or be small in a small picture: add a margin, and enlarge.
        for side in (PHOTO_SIDE // 2, PHOTO_SIDE):
            scale, margin = side / max(photo.size), side // 10
            width, height = (round(length * scale) or 1 for length in photo.size)
            sized = photo.resize((width, height))
            found = self.find(np.pad(np.asarray(sized), [(margin, margin)] * 2 + [(0, 0)]))
            widths = found.boxes[:, 2] - found.boxes[:, 0]
            subjects = found.vectors[widths >= BYSTANDER * widths.max(initial=0)]
            if len(subjects) > 1:
                advice = "crop it to the one you mean"
                raise vsum.VsumError(f"{name}: shows {len(subjects)} faces; {advice}")
            if len(subjects) and (side == PHOTO_SIDE or widths.max() > 0.15):
                vector: vsum.Floats = subjects[0]
                return vector
        raise vsum.VsumError(f"{name}: no face was found in it; use a photo taken from the front")

    def option(self, name: str, default: int, least: int, most: int) -> int:
        if not least <= (value := int(self.call.options.get(name, default))) <= most:
            raise vsum.UsageError(f"{self.call.name}.{name} must be from {least} to {most}")
        return value
