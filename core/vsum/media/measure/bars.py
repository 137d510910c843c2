"""Finding the picture between black bars."""

from vsum.base.arrays import Array

BLACK = 24
"""The brightest grey level in a bar, with the noise of tape and of the encoder."""
SMALLEST_PICTURE = 0.15
"""The share of the frame below which what is left is a subject at night, and not a picture."""
SMALLEST_SIDE = 9


def within_bars(grey: Array) -> tuple[slice, slice]:
    """Return the rows and columns of a grey frame that are not letterbox or pillarbox."""
    if min(grey[0, 0], grey[-1, -1]) > BLACK:  # any bar covers one of these corners
        return slice(None), slice(None)
    rows, columns = (_lit(grey.max(axis=axis) > BLACK) for axis in (1, 0))
    inner = grey[rows, columns]
    if inner.size < SMALLEST_PICTURE * grey.size or min(inner.shape) < SMALLEST_SIDE:
        return slice(None), slice(None)
    return rows, columns


def _lit(is_lit: Array) -> slice:
    """Beside a bar, also leave out the lines into which scaling and compression smear it."""
    before, after = int(is_lit.argmax()), int(is_lit[::-1].argmax())
    smear = 1 + len(is_lit) // 160
    return slice(before and before + smear, len(is_lit) - (after and after + smear))
