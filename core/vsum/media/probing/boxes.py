"""Reading the few boxes of an MP4 that FFmpeg does not pass on."""

import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from vsum.media.probing.container import opened

Span = tuple[int, int]


def read_boxes(path: Path, route: str, limit: int) -> list[bytes]:
    """Return up to `limit` bytes of each box at a route such as `moov/udta/HMMT`."""
    with opened(path) as file:
        return _contents(file, (0, file.seek(0, os.SEEK_END)), route, limit)


def read_track_boxes(path: Path, route: str, limit: int) -> dict[int, bytes]:
    """Like `read_boxes`, for a route within each track, by the track's id."""
    found: dict[int, bytes] = {}
    with opened(path) as file:
        for track in _spans(file, (0, file.seek(0, os.SEEK_END)), "moov/trak"):
            header = b"".join(_contents(file, track, "tkhd", 24))
            number = int.from_bytes(header[20:24] if header[:1] == b"\1" else header[12:16])
            found[number] = b"".join(_contents(file, track, route, limit)[:1])
    return found


def _contents(file: BinaryIO, within: Span, route: str, limit: int) -> list[bytes]:
    spans = _spans(file, within, route)
    return [_read(file, start, min(end - start, limit)) for start, end in spans]


def _spans(file: BinaryIO, within: Span, route: str) -> list[Span]:
    spans = [within]
    for name in route.encode().split(b"/"):
        spans = [box[1:] for span in spans for box in _boxes(file, *span) if box[0] == name]
    return spans


def _read(file: BinaryIO, at: int, count: int) -> bytes:
    file.seek(at)
    return file.read(max(count, 0))


def _boxes(file: BinaryIO, at: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    """Yield the name of each box, and where its content starts and ends."""
    while at + 8 <= end:
        size, name, large = struct.unpack(">I4sQ", _read(file, at, 16).ljust(16, b"\0"))
        header, size = (16, large) if size == 1 else (8, size or end - at)
        if size < header:
            return
        yield name, at + header, min(at + size, end)
        if name == b"moov":  # only fragments follow, and there may be thousands
            return
        at += size
