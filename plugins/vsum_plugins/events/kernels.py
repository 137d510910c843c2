"""The per-cell work of comparing two pictures, compiled."""

import numpy as np

import vsum

SOFT, WIDE = np.float32(0.12), np.float32(0.08)
"""The shares of a change of light, nearby and all over, that may show as detail."""
OWN = np.float32(1.5)
"""A cell's detail counts as changed by at most this many times what its own grey has."""
ZERO, ONE = np.float32(0), np.float32(1)


@vsum.kernel
def box_mean(values: vsum.Floats, size: int) -> vsum.Floats:
    """Return the mean of the square around each cell. The edges are repeated."""
    (height, width), reach = values.shape, size // 2
    means, sums = np.zeros((height, width), np.float32), np.empty(width + 2 * reach, np.float32)
    inner, share = sums[reach : reach + width], np.float32(1 / size**2)
    for y in range(height):
        inner.fill(0)
        for near in range(y - reach, y + reach + 1):
            _add(inner, values[min(max(near, 0), height - 1)], share)
        for x in range(reach):
            sums[x], sums[reach + width + x] = inner[0], inner[width - 1]
        for shift in range(size):
            _add(means[y], sums[shift:], ONE)
    return means


@vsum.kernel
def _add(sums: vsum.Floats, values: vsum.Floats, share: np.float32) -> None:
    for x in range(len(sums)):
        sums[x] += share * values[x]


@vsum.kernel
def smoothed(grey: vsum.Pixels, floor: float) -> vsum.Floats:
    """Remove bright lines as thin as rain, blur the rest, and add a floor."""
    height, width = grey.shape
    smooth = np.empty((height, width), np.float32)
    row, opened = np.empty(width + 4, np.uint8), np.empty((height + 2, width + 2), np.float32)
    for y in range(height + 2):
        own = grey[_mirrored(y - 1, height)]
        for x in range(width):
            row[x + 2] = own[x]
        for x in (0, 1, width + 2, width + 3):
            row[x] = own[_mirrored(x - 2, width)]
        for x in range(width + 2):
            opened[y, x] = min(row[x + 1], max(row[x], row[x + 2]))
    for y in range(height):
        top, middle, bottom = opened[y], opened[y + 1], opened[y + 2]
        for x in range(width + 2):
            top[x] += middle[x] + middle[x] + bottom[x]
        for x in range(width):
            smooth[y, x] = (top[x] + top[x + 1] + top[x + 1] + top[x + 2]) / 16 + floor
    return smooth


@vsum.kernel
def _mirrored(place: int, count: int) -> int:
    return max(min(abs(place), 2 * count - 2 - place, count - 1), 0)


@vsum.kernel
def slope_of(values: vsum.Floats) -> vsum.Floats:
    """Return the steeper of each cell's slopes, down and across."""
    height, width = values.shape
    slope, half = np.empty((height, width), np.float32), np.float32(0.5)
    for y in range(height):
        above, below = values[max(y - 1, 0)], values[min(y + 1, height - 1)]
        own, out, share = values[y], slope[y], half if 0 < y < height - 1 else ONE
        for x in range(width):
            out[x] = share * abs(below[x] - above[x])
        for x in range(width - 2):
            out[x + 1] = max(out[x + 1], half * abs(own[x + 2] - own[x]))
        if width > 1:
            out[0] = max(out[0], abs(own[1] - own[0]))
            out[-1] = max(out[-1], abs(own[-1] - own[-2]))
    return slope


@vsum.kernel
def unexplained(
    one: tuple[vsum.Floats, vsum.Floats],
    other: tuple[vsum.Floats, vsum.Floats],
    growths: vsum.Floats,
    gain: np.float32,
    relit: np.float32,
) -> vsum.Floats:
    """Return how much each cell has changed beyond what light explains.

    A picture is its smooth cells and its light. `growths` is how the light may have scaled each
    cell's detail, `gain` how it scaled the whole, and `relit` the share by which it changed.
    """
    (smooth, light), (new_smooth, new_light) = one, other
    changes = np.empty(smooth.shape, np.float32)
    for y in range(smooth.shape[0]):
        for x in range(smooth.shape[1]):
            detail, new = smooth[y, x] - light[y, x], new_smooth[y, x] - new_light[y, x]
            # Light scales the detail, or in a flash leaves it as it is. An object replaces it.
            plain, growth = new - detail, growths[y, x]
            scaled = (new - detail * growth) / min(growth, ONE)  # as in the brighter picture
            change = min(abs(plain), abs(scaled)) if plain * scaled > ZERO else ZERO
            # An object also shifts the detail around it, which would reach out of a region.
            change = min(change, OWN * abs(new_smooth[y, x] - gain * smooth[y, x]))
            glow = abs(new_light[y, x] / gain - light[y, x])
            changes[y, x] = change - SOFT * glow - WIDE * relit * light[y, x]
    return changes
