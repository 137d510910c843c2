"""Setting 360°, 3D and HDR tags through MP4 boxes, since PyAV has no setter for them."""

import io
import struct
from pathlib import Path

import av
from av.container import InputContainer

from vsum.media.probing.boxes import SAMPLE_DESCRIPTIONS, box, children, find

ENTRY_FIELDS = 78  # bytes of a picture's sample entry, before its boxes
SPATIAL_BOXES = (b"st3d", b"sv3d", b"vexu", b"hfov")
ENTRY_NAMES = {
    "h264": b"avc1",
    "hevc": b"hvc1",
    "vp8": b"vp08",
    "vp9": b"vp09",
    "av1": b"av01",
    "prores": b"apcn",
    "mjpeg": b"jpeg",
}


def template(codec: str, boxes: bytes) -> InputContainer:
    """Open an MP4 with no frames, whose stream has the side data that `boxes` stand for.

    PyAV can give a new stream side data only by copying another stream.
    """
    fields = struct.pack(">6xH16x2H", 1, 16, 16).ljust(ENTRY_FIELDS, b"\0")
    entries = box(b"stsd", (1).to_bytes(8), box(ENTRY_NAMES[codec], fields, boxes))
    media = box(b"hdlr", bytes(8), b"vide", bytes(12)), box(b"minf", box(b"stbl", entries))
    file = io.BytesIO(box(b"moov", box(b"trak", box(b"mdia", *media))))
    return av.open(file, "r", "mp4")


def set_spatial_boxes(path: Path, boxes: bytes) -> None:
    """Replace them in the first track of a file whose index is followed by a `free` box."""
    with path.open("r+b") as file:
        parents = [find(file, "moov")[0]]
        for name in SAMPLE_DESCRIPTIONS.split("/")[1:]:
            parents.append(find(file, name, parents[-1])[0])
        _, start, end = next(children(file, parents[-1][0] + 8, parents[-1][1]))  # the sample entry
        old = list(children(file, first := start + ENTRY_FIELDS, end))
        file.seek(0)
        head = bytearray(file.read(parents[0][1]))
        room = len(head) + int.from_bytes(file.read(4))
        kept = [head[at - 8 : to] for name, at, to in old if name not in SPATIAL_BOXES]
        last = old[-1][2] if old else first
        head[first:last] = new = b"".join([*kept[:1], boxes, *kept[1:]])
        for at, to in [*parents, (start, end)]:
            head[at - 8 : at - 4] = (8 + to - at + len(new) - (last - first)).to_bytes(4)
        file.seek(0)
        file.write(head + box(b"free", bytes(room - len(head) - 8)))
