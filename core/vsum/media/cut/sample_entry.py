"""Saying of a picture what neither PyAV nor FFmpeg's muxers can be told to, with MP4's boxes."""

from __future__ import annotations

import io
import struct
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import av
from av.container import InputContainer

ROUTE = (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd")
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


def box(name: bytes, *content: bytes) -> bytes:
    return (8 + sum(map(len, content))).to_bytes(4) + name + b"".join(content)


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
    """Replace them in the first track of a file that has free room after its index."""

    def changed_entry(description: bytes) -> bytes:
        name, entry = description[12:16], description[16:]
        old = list(_boxes(entry[ENTRY_FIELDS:]))
        padding = entry[ENTRY_FIELDS + sum(map(len, old)) :]
        kept = [one for one in old if one[4:8] not in SPATIAL_BOXES]
        content = entry[:ENTRY_FIELDS], *kept[:1], boxes, *kept[1:], padding
        return description[:8] + box(name, *content)

    with path.open("r+b") as file:
        head, name = b"", b""
        while name != b"moov":
            size, name = struct.unpack(">I4s", header := file.read(8))
            head += header + file.read(size - 8)
        room = len(head) + int.from_bytes(file.read(4))
        head = _changed(head, ROUTE, changed_entry)
        file.seek(0)
        file.write(head + box(b"free", bytes(room - len(head) - 8)))


def _changed(data: bytes, route: Sequence[bytes], change: Callable[[bytes], bytes]) -> bytes:
    if not route:
        return change(data)
    boxes = list(_boxes(data))
    first = [one[4:8] for one in boxes].index(route[0])
    boxes[first] = box(route[0], _changed(boxes[first][8:], route[1:], change))
    return b"".join(boxes)


def _boxes(data: bytes) -> Iterator[bytes]:
    at = 0
    while (size := int.from_bytes(data[at : at + 4])) >= 8:
        yield data[at : at + size]
        at += size
