"""Drawing a window of a picture into the film's frame, between bars or blur."""

import numpy as np
from av.video.frame import VideoFrame

from vsum.base.arrays import Array
from vsum.media.cut.drawing.kernels import resample
from vsum.media.cut.drawing.planes import grey, new_frame, planes_of
from vsum.media.cut.layout import Box
from vsum.media.cut.picture_format import PictureFormat

BLUR_CELLS, BLUR_SIGMA, SAMPLES = 48, 1.8, 6
"""The blur is made this many cells long, each the mean of so many samples each way."""
DIMMED = 0.75


def placed(
    frame: VideoFrame, window: Box, box: Box, target: PictureFormat, fill: str
) -> VideoFrame:
    """Return a new frame that shows `window` of this one in `box`. Both are in pixels."""
    out = new_frame(target.width, target.height, frame.format.name, target.colour)
    blacks = grey(out, target.colour, 0)
    for number, (plane, canvas) in enumerate(zip(planes_of(frame), planes_of(out), strict=True)):
        across, down = canvas.shape[1] / out.width, canvas.shape[0] / out.height
        shown, place = window.scaled(across, down), box.scaled(across, down).rounded()
        _draw(plane, shown, canvas, place, place)
        if not (sides := place.outside(*canvas.shape[::-1])):
            continue
        whole = Box(0, 0, *canvas.shape[::-1])
        if fill == "blur":
            blur = _blurred(plane, shown.middle(whole.width / whole.height))
            blur += (blacks[number] - blur) * (0 if number else 1 - DIMMED)
        for side in sides:
            if fill == "blur":
                _draw(blur, Box(0, 0, *blur.shape[::-1]), canvas, whole, side)
            else:
                canvas[side.slices] = blacks[number]
    out.pts = frame.pts
    return out


def _draw(plane: Array, window: Box, canvas: Array, place: Box, part: Box) -> None:
    """Stretch a window over a place on the canvas, but draw only a part of that place."""
    wide, high = window.width / place.width, window.height / place.height
    left, top = (
        window.left + (part.left - place.left) * wide,
        window.top + (part.top - place.top) * high,
    )
    resample(plane, float(left), float(top), wide, high, canvas[part.slices])


def _blurred(plane: Array, window: Box) -> Array:
    from scipy.ndimage import gaussian_filter

    scale = BLUR_CELLS / max(window.width, window.height)
    rows, columns = max(round(window.height * scale), 1), max(round(window.width * scale), 1)
    samples = np.empty((rows * SAMPLES, columns * SAMPLES + 1), plane.dtype)[:, :-1]
    whole = Box(0, 0, columns * SAMPLES, rows * SAMPLES)
    _draw(plane, window, samples, whole, whole)
    means = samples.reshape(rows, SAMPLES, columns, SAMPLES).mean(axis=(1, 3), dtype=np.float32)
    blur: Array = gaussian_filter(means, BLUR_SIGMA, mode="nearest")
    return blur
