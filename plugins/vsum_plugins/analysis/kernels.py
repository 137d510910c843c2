"""The per-pixel work of the analysis, compiled."""

import numpy as np

import vsum

COLOUR_BINS, EDGE_BINS = 128, 30
CELLS_THAT_MAY_DIFFER = 4
REGION = 3 * COLOUR_BINS + 2 * EDGE_BINS
DIRECTION_BORDERS = np.tan(np.linspace(np.pi / 2, -np.pi / 2, EDGE_BINS + 1)[1:-1], dtype="f4")
"""The cotangents of the angles between the bins of edge direction."""


@vsum.kernel
def count_quadrants(picture: vsum.Pixels, grey: vsum.Floats, counts: vsum.Floats) -> None:
    """Add each pixel's H, S, V, edge direction and edge strength to its quadrant's histograms."""
    height, width = grey.shape
    for y in range(height):
        for x in range(width):
            quadrant = 2 * (2 * y >= height) + (2 * x >= width)
            r, g, b = float(picture[y, x, 0]), float(picture[y, x, 1]), float(picture[y, x, 2])
            top = max(r, g, b)
            spread = top - min(r, g, b)
            sextant = 0.0
            if spread > 0:
                if top == r:
                    sextant = (g - b) / spread + (6 if g < b else 0)
                else:
                    sextant = (b - r) / spread + 2 if top == g else (r - g) / spread + 4
            counts[quadrant, min(int(sextant * COLOUR_BINS / 6), COLOUR_BINS - 1)] += 1
            counts[
                quadrant,
                COLOUR_BINS + min(int(spread * COLOUR_BINS / max(top, 1.0)), COLOUR_BINS - 1),
            ] += 1
            counts[quadrant, 2 * COLOUR_BINS + int(top) // 2] += 1
            if 0 < y < height - 1 and 0 < x < width - 1:
                rising = grey[y + 1, x + 1] - grey[y - 1, x - 1]
                falling = grey[y - 1, x + 1] - grey[y + 1, x - 1]
                across = 3 * (rising + falling) + 10 * (grey[y, x + 1] - grey[y, x - 1])  # Scharr
                down = 3 * (rising - falling) + 10 * (grey[y + 1, x] - grey[y - 1, x])
                direction = 0
                if down:
                    cotangent = np.float32(across / down)
                    for border in range(len(DIRECTION_BORDERS)):  # far quicker than an arctangent
                        direction += cotangent <= DIRECTION_BORDERS[border]
                counts[quadrant, 3 * COLOUR_BINS + direction] += 1
                strength = int(np.sqrt(across * across + down * down) * EDGE_BINS / 256)
                counts[quadrant, 3 * COLOUR_BINS + EDGE_BINS + min(strength, EDGE_BINS - 1)] += 1


@vsum.kernel
def measure_grey(picture: vsum.Pixels, grey: vsum.Floats, levels: vsum.Floats) -> float:
    """Fill in the luminance and its 128-bin histogram. Return the mean squared Sobel gradient."""
    height, width = grey.shape
    for y in range(height):
        for x in range(width):
            value = (
                0.2126 * picture[y, x, 0] + 0.7152 * picture[y, x, 1] + 0.0722 * picture[y, x, 2]
            )
            grey[y, x] = value
            levels[int(value) // 2] += 1
    energy = 0.0
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            rising = grey[y + 1, x + 1] - grey[y - 1, x - 1]
            falling = grey[y - 1, x + 1] - grey[y + 1, x - 1]
            across = rising + falling + 2 * (grey[y, x + 1] - grey[y, x - 1])
            down = rising - falling + 2 * (grey[y + 1, x] - grey[y - 1, x])
            energy += across * across + down * down
    return float(energy / ((height - 2) * (width - 2)))


@vsum.kernel
def steepest_steps(grey: vsum.Floats, reach: int) -> float:
    """Add up the 4-norms of the steps over `reach` pixels, across and down, on every other line."""
    height, width = grey.shape
    across, down = 0.0, 0.0
    for y in range(0, height, 2):
        for x in range(width - reach):
            across += (grey[y, x + reach] - grey[y, x]) ** 4
    for y in range(height - reach):
        for x in range(0, width, 2):
            down += (grey[y + reach, x] - grey[y, x]) ** 4
    across /= (height + 1) // 2 * (width - reach)
    down /= (width + 1) // 2 * (height - reach)
    return float(across**0.25 + down**0.25)


@vsum.kernel
def share_colours(picture: vsum.Pixels, shares: vsum.Floats) -> None:
    """Share every fifth pixel among the eight nearest colours of a 5x5x5 grid, for a sum of 1."""
    pixels = picture[2::5, 2::5]
    height, width, _ = pixels.shape
    for y in range(height):
        for x in range(width):
            red, green, blue = pixels[y, x, 0], pixels[y, x, 1], pixels[y, x, 2]
            r, g, b = red * (4 / 255), green * (4 / 255), blue * (4 / 255)
            for i in range(int(r), min(int(r) + 2, 5)):
                for j in range(int(g), min(int(g) + 2, 5)):
                    for k in range(int(b), min(int(b) + 2, 5)):
                        shares[i, j, k] += (1 - abs(r - i)) * (1 - abs(g - j)) * (1 - abs(b - k))
    shares /= height * width


@vsum.kernel
def find_twins(
    cells: vsum.Pixels,
    leeway: vsum.Floats,
    others: vsum.Pixels,
    windows: vsum.Ints,
    found: vsum.Mask,
) -> None:
    """Mark the thumbnails that another matches, cell by cell within `leeway`, apart from exposure.

    A row of `windows` holds the first of the others to try, and one past the last.
    """
    count = cells.shape[1]
    for n in range(len(cells)):
        for other in range(windows[n, 0], windows[n, 1]):
            own_light, other_light = 1.0, 1.0
            for cell in range(0, count, 7):
                own_light += cells[n, cell]
                other_light += others[other, cell]
            gain, differing = own_light / other_light, 0
            for cell in range(count):
                differing += abs(cells[n, cell] - gain * others[other, cell]) > leeway[n, cell]
                if differing > CELLS_THAT_MAY_DIFFER:
                    break
            if differing <= CELLS_THAT_MAY_DIFFER and 0.4 < gain < 2.5:
                found[n] = True
                break
