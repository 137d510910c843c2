"""Block matching, compiled."""

import numpy as np

from vsum.base.arrays import Floats
from vsum.base.compiled import kernel

BLOCK = 8
REACH = 3
"""Pixels by which a block may move."""


@kernel
def detail(grey: Floats) -> Floats:
    """Subtract the mean of the 5 by 5 pixels around each. Add a border of `REACH` zeros."""
    height, width = grey.shape
    result = np.zeros((height + 2 * REACH, width + 2 * REACH), np.float32)
    for y in range(height):
        for x in range(width):
            around = 0.0
            for row in range(y - 2, y + 3):
                for column in range(x - 2, x + 3):
                    around += grey[min(max(row, 0), height - 1), min(max(column, 0), width - 1)]
            result[y + REACH, x + REACH] = grey[y, x] - around / 25
    return result


@kernel
def match_blocks(first: Floats, second: Floats) -> Floats:
    """Compare two results of `detail`. Return three rows, with a column for each block.

    They hold its mean square in the first, that in the second, and its best squared correlation.
    """
    rows, columns = (first.shape[0] - 2 * REACH) // BLOCK, (first.shape[1] - 2 * REACH) // BLOCK
    result = np.zeros((3, rows * columns))
    for block in range(rows * columns):
        top, left = REACH + block // columns * BLOCK, REACH + block % columns * BLOCK
        for down in range(-REACH, REACH + 1):
            for right in range(-REACH, REACH + 1):
                own, other, product = 0.0, 0.0, 0.0
                for y in range(top, top + BLOCK):
                    for x in range(left, left + BLOCK):
                        a, b = first[y, x], second[y + down, x + right]
                        own, other, product = own + a * a, other + b * b, product + a * b
                result[2, block] = max(result[2, block], product**2 / (own * other + 1e-3))
                if not (down or right):
                    result[0, block], result[1, block] = own / BLOCK**2, other / BLOCK**2
    return result
