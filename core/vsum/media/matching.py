"""Telling whether two frames show the same view, through movement and changes of light."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from vsum.arrays import Array, Floats
from vsum.media.bars import within_bars

ROWS, COLUMNS, BLOCK = 5, 8, 8
"""A frame is shrunk to this many blocks, of this many pixels a side."""
REACH = 3
"""Pixels by which a block may move: about a twentieth of the picture's width."""
TEXTURE = 1.5
"""Grey levels of detail below which a block holds only noise."""
FEW_IN_COMMON = 0.15

_SUM_DOWN = np.eye(ROWS, dtype=np.float32).repeat(BLOCK, axis=1)
_SUM_ACROSS = np.eye(COLUMNS, dtype=np.float32).repeat(BLOCK, axis=0)


def mismatch(before: Array, after: Array) -> float:
    """Return the share of two grey frames' detail that has no match in the other.

    Blocks are matched by normalised cross-correlation, which ignores the strength and colour of
    the light. Neighbouring frames of fast action give up to 0.5, and unrelated views about 0.8.
    """
    inner = within_bars(np.maximum(before, after))
    first, second = _detail(before[inner]), _detail(after[inner])
    shifted = sliding_window_view(np.pad(second, REACH), first.shape)
    own, others = _block_sums(first * first), _block_sums(shifted * shifted)
    agreement = _block_sums(shifted * first) ** 2 / (own * others + 1e-3)
    # A light may burn out some blocks or leave them black, and those say nothing either way.
    textured = np.array([own, others[REACH, REACH]]) > (TEXTURE * BLOCK) ** 2
    in_both, in_either = textured.all(axis=0), textured.any(axis=0)
    if in_both.sum() <= FEW_IN_COMMON * in_either.sum():
        return float(in_either.any())
    return float(1 - agreement.max(axis=(0, 1))[in_both].mean())


def _detail(grey: Array) -> Floats:
    """Shrink a frame, and subtract the mean of the 5 by 5 pixels around each."""
    height, width = ROWS * BLOCK, COLUMNS * BLOCK
    image = Image.fromarray(grey.astype(np.float32))
    small = np.asarray(image.resize((width, height), Image.Resampling.BILINEAR))
    padded = np.pad(small, 2, "edge")
    tall = np.sum([padded[n : n + height] for n in range(5)], axis=0)
    detail: Floats = small - np.mean([tall[:, n : n + width] for n in range(5)], axis=0) / 5
    return detail


def _block_sums(values: Floats) -> Floats:
    sums: Floats = _SUM_DOWN @ values @ _SUM_ACROSS
    return sums
