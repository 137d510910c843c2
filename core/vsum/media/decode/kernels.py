"""The per-pixel work of binning, compiled."""

import numpy as np

from vsum.base.arrays import Array
from vsum.base.compiled import kernel


@kernel
def average_bins(large: Array, small: Array, width: int, across: int, down: int) -> None:
    """Fill the first `width` columns of `small` with the means of bins of `large`."""
    columns, share = np.empty(width * across, np.uint32), np.float32(1 / (across * down))
    bins = columns.reshape(width, across)
    for y in range(len(small)):
        columns[:] = 0
        for line in range(y * down, (y + 1) * down):
            row = large[line]
            for x in range(len(columns)):
                columns[x] += np.uint32(row[x])
        for x in range(width):
            total = np.uint32(0)
            for n in range(across):
                total += bins[x, n]
            small[y, x] = np.float32(total) * share + np.float32(0.5)
