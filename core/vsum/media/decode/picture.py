"""Turning a decoded frame into a small picture of what a viewer sees."""

from functools import cache

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter

from vsum.base.arrays import Floats, Pixels
from vsum.media.decode.binning import binned
from vsum.model.source import Source

PQ, HLG = 16, 18  # FFmpeg's numbers for the HDR transfer curves
SCALABLE_MATRICES = {0, 1, 2, 4, 5, 6, 7, 9}
"""FFmpeg's scaler refuses the rest, such as YCgCo and ICtCp. They are painted with wrong hues."""
BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


class Painter:
    """Paints a source's frames upright, with square pixels, in SDR, `side` pixels long.

    With `binning`, large frames take half the time, but the first must wait for numba to load.
    """

    def __init__(self, source: Source, side: int, *, binning: bool = False) -> None:
        scale = side / max(source.width, source.height)
        self.width = max(round(source.width * scale / 2) * 2, min(side, 16))
        self.height = max(round(source.height * scale / 2) * 2, min(side, 16))
        self._scaler, self._binning = VideoReformatter(), binning

    def paint(self, frame: VideoFrame) -> Pixels:
        picture = self._scaled(frame, "rgb24")
        return tone_map(picture, frame.color_trc) if frame.color_trc in (PQ, HLG) else picture

    def paint_grey(self, frame: VideoFrame) -> Pixels:
        """Return the luma alone, shaped (height, width), which is quicker. HDR stays as coded."""
        return self._scaled(frame, "gray").copy()  # a view would hold on to FFmpeg's buffer

    def _scaled(self, frame: VideoFrame, format: str) -> Pixels:
        turns = round(frame.rotation / 90) % 4
        width, height = (self.height, self.width) if turns % 2 else (self.width, self.height)
        picture = scaled(self._scaler, frame, (width, height), format, binning=self._binning)
        return np.ascontiguousarray(np.rot90(picture, turns))


def scaled(
    scaler: VideoReformatter, frame: VideoFrame, size: tuple[int, int], format: str, binning: bool
) -> Pixels:
    is_grey = format == "gray"
    if binning:
        frame = binned(frame, *size, is_grey=is_grey)
    # With any other matrix, FFmpeg mixes the chroma into grey.
    matrix = "ITU601" if is_grey or frame.colorspace not in SCALABLE_MATRICES else None
    small = scaler.reformat(frame, *size, format, matrix, interpolation="AREA", threads=1)
    return small.to_ndarray()  # type: ignore[return-value]


def tone_map(picture: Pixels, transfer: int) -> Pixels:
    light = (_light_levels(transfer)[picture] @ BT2020_TO_BT709.T).clip(0)
    compressed = light / np.sqrt(1 + light * light)  # linear in the shadows, 1 at the peak
    return np.asarray(compressed ** (1 / 2.2) * 255 + 0.5, np.uint8)


@cache
def _light_levels(transfer: int) -> Floats:
    """Return the light of each 8-bit code, with 1.3 at the reference white (ITU-R BT.2100)."""
    signal = np.linspace(0, 1, 256)
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        nits = 10000 * ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** 6.277395
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    levels: Floats = (nits * 1.3 / 203).astype(np.float32)
    return levels
