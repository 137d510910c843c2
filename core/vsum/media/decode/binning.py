"""Making a large frame small by averaging bins of pixels: quicker than the scaler of FFmpeg."""

from typing import Any

import numpy as np
from av.video.frame import VideoFrame
from av.video.plane import VideoPlane
from numpy.typing import NDArray

PLANAR = {
    name.format(sampling)
    for name in ("yuv{}p", "yuvj{}p", "yuv{}p10le")
    for sampling in (420, 422, 444)
}
FEWEST_PIXELS = 1280 * 720
COLOUR = "colorspace", "color_range", "color_primaries", "color_trc"


def binned(frame: VideoFrame, width: int, height: int, *, is_grey: bool = False) -> VideoFrame:
    """Return a frame to scale to this size in place of the given one. It has no rotation.

    If `is_grey`, only its luma is filled in.
    """
    across, down = _bin(frame.width, width), _bin(frame.height, height)
    is_large = frame.width * frame.height >= FEWEST_PIXELS and min(across, down) > 1
    if not is_large or frame.format.name not in PLANAR:
        return frame
    if any(plane.line_size < 0 for plane in frame.planes):  # stored from the bottom up
        return frame
    from vsum.media.decode.kernels import average_bins  # only now: numba is slow to import

    small = VideoFrame(frame.width // across, frame.height // down, frame.format.name)
    for name in COLOUR:
        setattr(small, name, getattr(frame, name))
    kind = np.uint8 if frame.format.components[0].bits == 8 else np.uint16
    for plane, own in zip(frame.planes, small.planes[: 1 if is_grey else 3], strict=False):
        average_bins(_rows(plane, kind), _rows(own, kind), own.width, across, down)
    return small


def _bin(side: int, wanted: int) -> int:
    """Scaling twice blurs, unless the second step does nothing or has pixels to spare.

    The bins must cover the side exactly, in the chroma too, or the picture would be cropped.
    """
    most = side // (2 * wanted) if side % wanted else side // wanted
    return next((size for size in range(most, 1, -1) if side % (2 * size) == 0), 1)


def _rows(plane: VideoPlane, kind: type[np.unsignedinteger[Any]]) -> NDArray[Any]:
    return np.frombuffer(memoryview(plane), kind).reshape(plane.height, -1)
