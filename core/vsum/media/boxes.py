"""Reading the few boxes of an MP4 that FFmpeg does not pass on."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO


def read_boxes(path: Path, route: str, limit: int) -> list[bytes]:
    """Return up to `limit` bytes of each box at a route such as `moov/udta/HMMT`."""
    with path.open("rb", buffering=0) as file:
        spans = [(0, path.stat().st_size)]
        for name in route.encode().split(b"/"):
            spans = [box[1:] for span in spans for box in _boxes(file, *span) if box[0] == name]
        return [_read(file, start, min(end - start, limit)) for start, end in spans]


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
