"""What the camera noted about a recording: when, where, and the moments that its owner marked."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from av.container import InputContainer
from av.video.stream import VideoStream

from vsum.media.boxes import read_boxes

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
    for name, marks_in in (("HMMT", _listed_marks), ("GPMF", _manual_marks)):
        for notes in read_boxes(path, f"moov/udta/{name}", LARGEST_NOTES):
            marks.update(marks_in(notes))
    return tuple(mark / 1000 for mark in sorted(marks) if 0 < mark / 1000 <= duration)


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
