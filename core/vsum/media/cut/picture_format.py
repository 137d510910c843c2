"""The form of a picture: everything that must agree for two streams to share a track."""

from __future__ import annotations

import struct
from dataclasses import dataclass, field
from fractions import Fraction

from av.video.format import VideoFormat
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from vsum.media.probing.container import pixel_aspect

# Code points of ITU-T H.273.
RGB, BT709, UNSPECIFIED, BT601, BT2020 = 0, 1, 2, 6, 9
HDR_TRANSFERS = {16, 18}
FULL_RANGE, LIMITED_RANGE = 2, 1
ASPECT_TOLERANCE = 0.005
UPRIGHT = (1, 0, 0, 1)


@dataclass(frozen=True)
class Colour:
    matrix: int
    primaries: int
    transfer: int
    range: int

    @property
    def is_hdr(self) -> bool:
        return self.transfer in HDR_TRANSFERS

    def agrees_with(self, other: Colour) -> bool:
        """Whether the same numbers mean the same colours. An untagged picture agrees with SDR."""
        matrices = {BT601 if one.matrix == 5 else one.matrix for one in (self, other)}
        return (
            (self.range == FULL_RANGE) == (other.range == FULL_RANGE)
            and len(matrices - {UNSPECIFIED}) <= 1
            and not self.needs_mapping(other)
        )

    def needs_mapping(self, other: Colour) -> bool:
        """Whether they differ in dynamic range or in gamut."""
        if self.is_hdr or other.is_hdr:
            return self.transfer != other.transfer
        return (self.primaries == BT2020) != (other.primaries == BT2020)


@dataclass(frozen=True)
class Look:
    width: int
    """As stored, before `aspect` and `orientation`."""
    height: int
    pixels: str
    """FFmpeg's name for the pixel format, without the `j` that stands for full range."""
    aspect: Fraction
    orientation: tuple[int, ...]
    """The display matrix's turn and mirroring: x, y is shown at ax + cy, bx + dy."""
    interlaced: bool
    colour: Colour
    light: tuple[tuple[str, bytes], ...] = field(default=(), compare=False)
    """HDR10's mastering display and light level, as FFmpeg's structures."""

    @classmethod
    def of(cls, frame: VideoFrame, stream: VideoStream) -> Look:
        notes = {kind.name: frame.side_data[kind] for kind in frame.side_data.keys()}  # noqa: SIM118
        is_full = "yuvj" in frame.format.name
        return cls(
            frame.width,
            frame.height,
            frame.format.name.replace("yuvj", "yuv"),
            pixel_aspect(stream),
            _orientation(bytes(notes["DISPLAYMATRIX"])) if "DISPLAYMATRIX" in notes else UPRIGHT,
            bool(frame.interlaced_frame),
            Colour(
                int(frame.colorspace),
                int(frame.color_primaries),
                int(frame.color_trc),
                FULL_RANGE if is_full else int(frame.color_range),
            ),
            tuple(
                (name, bytes(notes[name]))
                for name in ("MASTERING_DISPLAY_METADATA", "CONTENT_LIGHT_LEVEL")
                if name in notes
            ),
        )

    @property
    def depth(self) -> int:
        return VideoFormat(self.pixels).components[0].bits

    @property
    def is_turned(self) -> bool:
        return not self.orientation[0]

    @property
    def mastering_display(self) -> tuple[int, ...] | None:
        """Green, blue, red and white as x and y, then the most and least light, as in HEVC."""
        if not (display := dict(self.light).get("MASTERING_DISPLAY_METADATA")):
            return None
        ratios = struct.iter_unpack("2i", display[:80])
        units = [50000] * 8 + [10000] * 2
        rx, ry, gx, gy, bx, by, wx, wy, low, high = (
            round(unit * top / (bottom or 1))
            for unit, (top, bottom) in zip(units, ratios, strict=True)
        )
        return (gx, gy, bx, by, rx, ry, wx, wy, high, low) if high > low else None

    @property
    def light_level(self) -> tuple[int, ...] | None:
        """That of the brightest pixel and of the brightest frame."""
        level = dict(self.light).get("CONTENT_LIGHT_LEVEL")
        return struct.unpack_from("2I", level) if level else None

    def same_shape(self, other: Look) -> bool:
        return (self.width, self.height, self.orientation) == (
            other.width,
            other.height,
            other.orientation,
        ) and abs(self.aspect / other.aspect - 1) <= ASPECT_TOLERANCE

    def fills(self, other: Look) -> bool:
        """Whether it can be scaled to the other with no bars and no turn."""
        mine, theirs = (one.width * one.aspect / one.height for one in (self, other))
        return self.orientation == other.orientation and abs(mine / theirs - 1) <= ASPECT_TOLERANCE

    def matches(self, other: Look) -> bool:
        return (
            self.same_shape(other)
            and (self.pixels, self.interlaced) == (other.pixels, other.interlaced)
            and self.colour.agrees_with(other.colour)
        )


def _orientation(matrix: bytes) -> tuple[int, ...]:
    a, b, _, c, d = struct.unpack_from("5i", matrix)
    kept = (a, 0, 0, d) if abs(a) >= abs(b) else (0, b, c, 0)
    signs = tuple((value > 0) - (value < 0) for value in kept)
    return signs if sum(map(abs, signs)) == 2 else UPRIGHT
