"""The loops over pixels. Each takes planes of 8 or 16 bits."""

import numpy as np

from vsum.base.arrays import Array, Floats
from vsum.base.compiled import kernel

TABLE_STEP = 16
"""The codes of 10 bits from one entry of a colour table to the next."""


@kernel
def resample(plane: Array, left: float, top: float, wide: float, high: float, out: Array) -> None:
    """Fill `out` bilinearly from a corner on, in steps of `wide` and `high` pixels."""
    last_row, last_column = plane.shape[0] - 1, plane.shape[1] - 1
    places = left + (np.arange(out.shape[1]) + 0.5) * wide - 0.5
    places = np.minimum(np.maximum(places, 0), last_column)
    first, stop = int(places[0]), min(int(places[-1]) + 2, last_column + 1)
    columns = (places - first).astype(np.uint32)
    shares = (places - first - columns).astype(np.float32)
    between = np.zeros(stop - first + 1, np.float32)
    for y in range(out.shape[0]):
        place = min(max(top + (y + 0.5) * high - 0.5, 0), last_row)
        above, below = (
            plane[int(place), first:stop],
            plane[min(int(place) + 1, last_row), first:stop],
        )
        down, row = np.float32(place - int(place)), out[y]
        for x in range(len(above)):
            upper = np.float32(above[x])
            between[x] = upper + down * (np.float32(below[x]) - upper) + np.float32(0.5)
        for x in range(len(row)):
            one = between[columns[x]]
            row[x] = np.int32(one + shares[x] * (between[columns[x] + np.uint32(1)] - one))


@kernel
def blend(one: Array, other: Array, share: float, width: int, out: Array) -> None:
    """Mix in a share of the other plane."""
    weight = np.int32(256 * share + 0.5)
    for y in range(out.shape[0]):
        a, b, row = one[y], other[y], out[y]
        for x in range(width):
            row[x] = (np.int32(a[x]) * (256 - weight) + np.int32(b[x]) * weight + 128) >> 8


@kernel
def map_colours(
    luma: Array, blue: Array, red: Array, table: Floats, y_out: Array, u_out: Array, v_out: Array
) -> None:
    """Look planes of 10 bits up in a table, which is indexed by U, V, component and Y."""
    down, across = -(-luma.shape[0] // blue.shape[0]), -(-luma.shape[1] // blue.shape[1])
    step, one, half = np.float32(1 / TABLE_STEP), np.float32(1), np.float32(0.5)
    for row in range(blue.shape[0]):
        for column in range(blue.shape[1]):
            u, v = min(blue[row, column], 1023), min(red[row, column], 1023)
            i, j = u // TABLE_STEP, v // TABLE_STEP
            s, t = np.float32(u % TABLE_STEP) * step, np.float32(v % TABLE_STEP) * step
            weights = (one - s) * (one - t), (one - s) * t, s * (one - t), s * t
            total = count = 0
            for y in range(row * down, min((row + 1) * down, luma.shape[0])):
                for x in range(column * across, min((column + 1) * across, luma.shape[1])):
                    code = min(luma[y, x], 1023)
                    y_out[y, x] = np.int32(_entry(table, i, j, weights, 0, code) + half)
                    total, count = total + code, count + 1
            u_out[row, column] = np.int32(_entry(table, i, j, weights, 1, total // count) + half)
            v_out[row, column] = np.int32(_entry(table, i, j, weights, 2, total // count) + half)


@kernel
def _entry(
    table: Floats, i: int, j: int, weights: tuple[np.float32, ...], part: int, code: int
) -> float:
    k, rise = code // TABLE_STEP, np.float32(code % TABLE_STEP) * np.float32(1 / TABLE_STEP)
    low = high = np.float32(0)
    for corner in range(4):
        low += weights[corner] * table[i + corner // 2, j + corner % 2, part, k]
        high += weights[corner] * table[i + corner // 2, j + corner % 2, part, k + 1]
    return float(low + rise * (high - low))
