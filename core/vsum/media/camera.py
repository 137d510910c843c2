"""What the camera noted about a recording: when, where, and the moments that its owner marked."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from av.container import InputContainer
from av.video.stream import VideoStream

# The camera's own come first: an export or a phone's gallery rewrites `creation_time`.
DATE_TAGS = ("com.apple.quicktime.creationdate", "date", "creation_time")
LOCATION_TAGS = ("com.apple.quicktime.location.iso6709", "location", "location-eng")
FIRST_REAL_YEAR = 1980  # a clock that was never set says 1904 or 1970
LARGEST_NOTES = 1 << 20  # bytes


def tags_of(container: InputContainer) -> dict[str, str]:
    """FFmpeg 9 joins the values of a repeated tag with semicolons."""
    return {key.lower(): value.partition(";")[0] for key, value in container.metadata.items()}


def recorded(container: InputContainer) -> str | None:
    """Return when recording began, in ISO 8601."""
    tags = tags_of(container)
    for text in (tags.get(name, "").strip() for name in DATE_TAGS):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            if ":" in text and moment.year >= FIRST_REAL_YEAR:
                return moment.isoformat()
    return None


def location(container: InputContainer) -> str | None:
    tags = tags_of(container)
    return next((tags[name] for name in LOCATION_TAGS if tags.get(name)), None)


def timecode(container: InputContainer, stream: VideoStream) -> str | None:
    for tags in (*(one.metadata for one in (stream, *container.streams.data)), container.metadata):
        for key, value in tags.items():
            if key.lower() == "timecode" and re.fullmatch(r"\d\d:\d\d:\d\d[:;]\d{2,3}", value):
                return value
    return None


def highlights(path: Path, duration: float) -> tuple[float, ...]:
    """Read a GoPro's HiLight marks from an MP4, in seconds."""
    marks: set[int] = set()
    with path.open("rb", buffering=0) as file:
        for name, start, end in _user_data(file, path.stat().st_size):
            if name in (b"HMMT", b"GPMF"):
                file.seek(start)
                notes = file.read(min(end - start, LARGEST_NOTES))
                marks.update(_listed_marks(notes) if name == b"HMMT" else _manual_marks(notes))
    return tuple(mark / 1000 for mark in sorted(marks) if 0 < mark / 1000 <= duration)


def _user_data(file: BinaryIO, size: int) -> Iterator[tuple[bytes, int, int]]:
    start, end = 0, size
    for wanted in (b"moov", b"udta"):
        found = (box[1:] for box in _boxes(file, start, end) if box[0] == wanted)
        start, end = next(found, (0, 0))
    return _boxes(file, start, end)


def _boxes(file: BinaryIO, at: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    """Yield the name of each box, and where its content starts and ends."""
    while at + 8 <= end:
        file.seek(at)
        size, name, large = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\0"))
        header, size = (16, large) if size == 1 else (8, size or end - at)
        if size < header:
            return
        yield name, at + header, min(at + size, end)
        at += size


def _listed_marks(notes: bytes) -> list[int]:
    """Up to the HERO5: a count, then milliseconds."""
    count = min(int.from_bytes(notes[:4]), len(notes) // 4 - 1)
    return [int.from_bytes(notes[at : at + 4]) for at in range(4, 4 + 4 * count, 4)]


def _manual_marks(notes: bytes) -> list[int]:
    """From the HERO6: records of three times, a position and then a kind.

    The kind is `MANL` for a button press; the camera's own guesses have others.
    """
    _, _, records = notes.partition(b"HLMT")
    starts = (kind.start() - 16 for kind in re.finditer(b"MANL", records))
    return [int.from_bytes(records[at : at + 4]) for at in starts if at >= 0]
