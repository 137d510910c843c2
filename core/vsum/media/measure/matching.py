"""Telling whether two frames show the same view, through movement and changes of light."""

import numpy as np
from PIL import Image

from vsum.base.arrays import Array, Floats
from vsum.media.measure.bars import within_bars

SIZE = 64, 40
"""What a frame is shrunk to. A block may then move by a twentieth of the picture's width."""
TEXTURE = 1.5
"""Grey levels of detail below which a block holds only noise."""
FEW_IN_COMMON = 0.15


def mismatch(before: Array, after: Array) -> float:
    """Return the share of two grey frames' detail that has no match in the other.

    Blocks are matched by normalised cross-correlation, which ignores the strength and colour of
    the light. Neighbouring frames of fast action give up to 0.5, and unrelated views about 0.8.
    """
    from vsum.media.measure.blocks import detail, match_blocks

    inner = within_bars(np.maximum(before, after))
    blocks = match_blocks(detail(_shrunk(before[inner])), detail(_shrunk(after[inner])))
    # A light may burn out some blocks or leave them black, and those say nothing either way.
    textured, agreement = blocks[:2] > TEXTURE**2, blocks[2]
    in_both, in_either = textured.all(axis=0), textured.any(axis=0)
    if in_both.sum() <= FEW_IN_COMMON * in_either.sum():
        return float(in_either.any())
    return float(1 - agreement[in_both].mean())


def _shrunk(grey: Array) -> Floats:
    image = Image.fromarray(grey.astype(np.float32))
    return np.asarray(image.resize(SIZE, Image.Resampling.BILINEAR))
