"""The per-pixel loops behind the frame features. Each takes one picture."""

import numpy as np

import vsum
from vsum import Array, Pixels

HUE_BINS, SATURATION_BINS, VALUE_BINS = 12, 5, 3
GREY_LEVELS = 16
"""The size of the co-occurrence matrices: a small picture cannot fill larger ones."""


@vsum.kernel
def measure_colour(picture: Pixels, grey: Array, sums: Array, itten: Array) -> None:
    """Fill in the luminance, the HSV sums of the whole and the centre, and the HSV histograms."""
    height, width = grey.shape
    for y in range(height):
        middle_row = height // 3 <= y < height - height // 3
        for x in range(width):
            red = np.int32(picture[y, x, 0])
            green = np.int32(picture[y, x, 1])
            blue = np.int32(picture[y, x, 2])
            grey[y, x] = (2126 * red + 7152 * green + 722 * blue + 5000) // 10000
            high = max(red, max(green, blue))
            span = high - min(red, min(green, blue))
            # Hue is counted in sixths of the circle, times the span, to stay in whole numbers.
            if high == red:
                turn = green - blue if green >= blue else green - blue + 6 * span
            elif high == green:
                turn = blue - red + 2 * span
            else:
                turn = red - green + 4 * span
            hue = turn / (6 * span) if span else 0.0
            saturation = span / high if span else 0.0
            value = high / 255
            itten[int(hue * HUE_BINS + 1e-9)] += 1
            level = int(min(saturation * SATURATION_BINS + 1e-9, SATURATION_BINS - 1))
            itten[HUE_BINS + level] += 1
            itten[HUE_BINS + SATURATION_BINS + high * VALUE_BINS // 256] += 1
            sums[0] += hue
            sums[1] += saturation
            sums[2] += value
            if middle_row and width // 3 <= x < width - width // 3:
                sums[3] += hue
                sums[4] += saturation
                sums[5] += value


@vsum.kernel
def count_pairs(grey: Array, pairs: Array) -> None:
    """Count neighbouring grey levels: across, down and along both diagonals."""
    height, width = grey.shape
    step = 256 // GREY_LEVELS
    for y in range(height):
        for x in range(width):
            level = grey[y, x] // step
            if x + 1 < width:
                pairs[0, level, grey[y, x + 1] // step] += 1
            if y + 1 < height:
                pairs[1, level, grey[y + 1, x] // step] += 1
                if x + 1 < width:
                    pairs[2, level, grey[y + 1, x + 1] // step] += 1
                if x > 0:
                    pairs[3, level, grey[y + 1, x - 1] // step] += 1
