"""Probing a file into a `Source`, with the function that `Segment.sound` needs to decode it."""

from dataclasses import replace
from pathlib import Path

from vsum.base.arrays import Floats
from vsum.media.decode.photos.probe import describe_photo, photo_header
from vsum.media.decode.reader import Reader
from vsum.media.decode.sound import read_sound
from vsum.media.probing.container import OnBytes
from vsum.media.probing.header import read_header
from vsum.media.probing.index import ScanLog
from vsum.media.probing.probe import describe_file
from vsum.model.file_kinds import PHOTO_EXTENSIONS
from vsum.model.header import Header
from vsum.model.source import Source


def probe(
    path: Path, on_bytes: OnBytes = lambda position: None, log: ScanLog | None = None
) -> Source:
    """Describe a file. One with no full index is read through, reporting the position reached."""
    is_photo = path.suffix.lower() in PHOTO_EXTENSIONS
    source = describe_photo(path) if is_photo else describe_file(path, on_bytes, log)
    return replace(source, decode_sound=decode_sound)


def header_of(path: Path) -> Header:
    return photo_header(path) if path.suffix.lower() in PHOTO_EXTENSIONS else read_header(path)


def decode_sound(source: Source, start: float, end: float, rate: int) -> Floats:
    with Reader(source) as reader:
        return read_sound(reader, start, end, rate)
