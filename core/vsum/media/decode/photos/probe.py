"""Describing a photo as a `Source`."""

import hashlib
from fractions import Fraction
from pathlib import Path

import numpy as np

from vsum.base.errors import VsumError
from vsum.media.decode.photos.exif import Tags
from vsum.media.decode.photos.files import read_only_tags, read_photo
from vsum.media.probing.boxes import is_cut_short
from vsum.media.probing.probe import fingerprint_of
from vsum.model.file_kinds import USABLE_PHOTO_EXTENSIONS
from vsum.model.header import Header
from vsum.model.samples import PICTURE_SIDE, pack_picture
from vsum.model.source import PacketIndex, Source

SECONDS, RATE = 3, 30


def describe_photo(path: Path) -> Source:
    """This decodes it, small: to find damage while it can still be skipped, and for the survey."""
    if path.suffix.lower() not in USABLE_PHOTO_EXTENSIONS:
        raise VsumError(f"{path}: vsum cannot read this kind of photo; save it as JPEG")
    photo, first = read_photo(path, PICTURE_SIDE), np.zeros(1, np.int64)
    if photo.kind == "heif" and is_cut_short(path):  # only its thumbnail was decoded
        raise VsumError(f"{path}: the picture is damaged (the file was cut short)")
    index = PacketIndex(
        time_base=Fraction(1, RATE),
        origin=0,
        ticks=np.arange(SECONDS * RATE),
        sizes=np.ones(SECONDS * RATE, np.int64),
        keys=first,
        addresses=first,
        positions=first,
        scanned=False,
        by_bytes=False,
        exact=True,
        # Of the picture, so that a photo is known again after it was rated or tagged.
        first_digest=hashlib.blake2b(photo.picture.tobytes(), digest_size=8).hexdigest(),
        preview=np.frombuffer(pack_picture(photo.picture), np.uint8),
    )
    header = _header(path, photo.tags)
    return Source(
        path=path,
        duration=header.duration,
        width=photo.size[0],
        height=photo.size[1],
        rate=Fraction(RATE),
        codec=photo.kind,
        has_sound=False,
        fingerprint=fingerprint_of(path),
        index=index,
        recorded=header.recorded,
        knows_zone=header.knows_zone,
        is_photo=True,
    )


def photo_header(path: Path) -> Header:
    return _header(path, read_only_tags(path))


def _header(path: Path, tags: Tags) -> Header:
    recorded = tags.taken.isoformat() if tags.taken else None
    return Header(path, float(SECONDS), recorded, bool(tags.taken and tags.taken.tzinfo))
