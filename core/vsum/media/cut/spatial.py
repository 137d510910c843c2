"""360° and 3D video: reading the footage's tags, and writing them as MP4 boxes."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from av.stream import Disposition

from vsum.media.bitstream import nal
from vsum.media.decode.reader import Reader
from vsum.media.probing.boxes import SAMPLE_DESCRIPTIONS, box, boxes_in

# FFmpeg's numbers for projections.
EQUIRECTANGULAR, CUBEMAP, TILE, HEMISPHERE, RECTILINEAR = range(5)
QUARTER = 1 << 30  # of the picture, as a bound
POSE_SIZE = 24  # bytes: the `prhd` box that opens a projection
UNKNOWN = b"unknown"
# Matroska's names for FFmpeg's ways to pack two views: with the left eye first, and the right.
PACKINGS = {
    1: ("left_right", "right_left"),
    2: ("top_bottom", "bottom_top"),
    3: ("block_lr", "block_rl"),
    4: ("checkerboard_lr", "checkerboard_rl"),
    6: ("row_interleaved_lr", "row_interleaved_rl"),
    7: ("col_interleaved_lr", "col_interleaved_rl"),
}
IN_HALVES = (*PACKINGS[1], *PACKINGS[2])  # these survive scaling
STEREO_MODES = {"top_bottom": 1, "left_right": 2}  # of an `st3d` box
LARGEST_DESCRIPTION = 1 << 20  # bytes
H264_PREFIX = 14  # a unit of layered H.264 that browsers also write with a single layer


@dataclass(frozen=True)
class Spatial:
    projection: bytes = b""
    """The content of a `proj` box of Spherical Video V2, or `UNKNOWN`. Empty for a flat picture."""
    packing: str = ""
    """How the views of two eyes share the picture."""
    layered: bool = False
    """Whether packets hold a further layer, as MV-HEVC does for the second view."""

    def __bool__(self) -> bool:
        return self != FLAT

    @classmethod
    def of(cls, side_data: dict[str, Any], reader: Reader) -> Self:
        layered, packing = _is_layered(reader), ""
        if "STEREO3D" in side_data and not layered:
            kind, flags = struct.unpack_from("2i", bytes(side_data["STEREO3D"]))
            packing = PACKINGS.get(kind, ("", ""))[flags & 1]
        if "SPHERICAL" in side_data:
            return cls(_projection(bytes(side_data["SPHERICAL"])), packing, layered)
        return cls(_stored_projection(reader) if reader.is_mp4 else b"", packing, layered)

    @property
    def is_mesh(self) -> bool:
        return self.projection[POSE_SIZE + 4 :][:4] not in (b"", b"equi", b"cbmp")

    def boxes(self) -> bytes:
        """Return the boxes of Spherical Video V2 for an MP4's sample entry."""
        mode = STEREO_MODES.get(self.packing)
        stereo = box(b"st3d", bytes(4), bytes([mode])) if mode else b""
        sphere = box(b"sv3d", box(b"svhd", bytes(4), b"vsum\0"), box(b"proj", self.projection))
        return stereo + (sphere if self.projection else b"")


FLAT = Spatial()


def shared(sources: Sequence[Spatial]) -> Spatial:
    """Return the projection and the packing that hold for all, with the pose of the first."""
    first = sources[0]
    shapes = {(one.projection[POSE_SIZE:], one.packing) for one in sources}
    packings = {one.packing for one in sources}
    return Spatial(
        first.projection if len(shapes) == 1 and first.projection != UNKNOWN else b"",
        first.packing if len(packings) == 1 else "",
    )


def _projection(mapping: bytes) -> bytes:
    kind, *pose, left, top, right, bottom, padding = struct.unpack_from("4i5I", mapping)
    if kind == HEMISPHERE:
        kind, left, right = TILE, QUARTER, QUARTER
    if kind not in (EQUIRECTANGULAR, TILE, CUBEMAP):
        return b"" if kind == RECTILINEAR else UNKNOWN
    if kind == CUBEMAP:
        shape = box(b"cbmp", struct.pack(">3I", 0, 0, padding))
    else:
        shape = box(b"equi", struct.pack(">5I", 0, top, bottom, left, right))
    return box(b"prhd", struct.pack(">4i", 0, *pose)) + shape


def _stored_projection(reader: Reader) -> bytes:
    """Read one that FFmpeg does not pass on, such as the mesh of a VR180 camera."""
    for description in boxes_in(reader.path, SAMPLE_DESCRIPTIONS, LARGEST_DESCRIPTION):
        sphere = description.partition(b"sv3d")[2]
        if (at := sphere.find(b"proj\0\0\0\x18prhd")) >= 4:
            return sphere[at + 4 : at - 4 + int.from_bytes(sphere[at - 4 : at])]
    return b""


def _is_layered(reader: Reader) -> bool:
    codec = reader.source.codec
    if codec not in nal.PARAMETER_SETS or reader.stream.disposition & Disposition.multilayer:
        return codec == "hevc"
    try:
        packet = next(reader.packets(0), b"")
        units = nal.split(memoryview(packet), nal.length_size(codec, reader.extradata()))
    except nal.Malformed:
        return False
    others = (unit for unit in units if not nal.is_base_layer(codec, unit))
    return any(nal.unit_type(codec, unit) != H264_PREFIX for unit in others)
