"""Mapping between HDR and SDR, or between gamuts.

FFmpeg's scaler takes seconds to get ready for that, in every graph, and is then slow on each frame.
So it maps one lattice of colours, and frames are looked up in the result.
"""

import threading

import numpy as np
from av.video.frame import VideoFrame

from vsum.base.arrays import Floats
from vsum.media.cut.drawing import kernels
from vsum.media.cut.drawing.planes import new_frame, planes_of
from vsum.media.cut.filtering import colour_options, filtered
from vsum.media.cut.picture_format import LIGHT_DATA, Colour, PictureFormat, side_data
from vsum.model.settings import usable_cores

POINTS = 1024 // kernels.TABLE_STEP + 1
MOST_TABLES = 8
_tables: dict[object, Floats] = {}
_making = threading.Lock()


def mapped(frame: VideoFrame, colour: Colour, target: PictureFormat, pix_fmt: str) -> VideoFrame:
    """Give a frame of 10 bits, with the target's size of chroma, the target's colours and depth."""
    sides = side_data(frame)
    key = colour, target.colour, target.depth, *(bytes(sides.get(one, b"")) for one in LIGHT_DATA)
    with _making:
        if key not in _tables:
            if len(_tables) >= MOST_TABLES:
                _tables.clear()
            _tables[key] = _table(frame, colour, target)
        table = _tables[key]
    out = new_frame(frame.width, frame.height, pix_fmt, target.colour)
    (luma, blue, red), (y_out, u_out, v_out) = planes_of(frame), planes_of(out)
    kernels.map_colours(luma, blue, red, table, y_out, u_out, v_out)
    out.pts = frame.pts
    return out


def _table(frame: VideoFrame, colour: Colour, target: PictureFormat) -> Floats:
    """The lattice is drawn over a real frame, whose side data says how bright it may be."""
    deep, stamp = ("format", "yuv444p16le"), frame.pts
    (lattice,) = filtered(
        [frame], colour, [("scale", f"{POINTS}:{POINTS**2}:flags=neighbor"), deep]
    )
    frame.pts = stamp
    codes = (np.arange(POINTS) * kernels.TABLE_STEP * 64).clip(max=0xFFFF)
    blue, red, luma = np.meshgrid(codes, codes, codes, indexing="ij")
    for plane, values in zip(planes_of(lattice), (luma, blue, red), strict=True):
        plane[:] = values.reshape(plane.shape)
    scale = "scale", ":".join(colour_options(colour, target.colour))
    (result,) = filtered([lattice], colour, [scale, deep], usable_cores())
    table = np.stack(planes_of(result), axis=1).reshape(POINTS, POINTS, 3, POINTS)
    return np.asarray((table / 2 ** (16 - target.depth)).clip(0, 2**target.depth - 1), np.float32)
