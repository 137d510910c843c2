"""Cache keys for a source, and for the part that stays the same while it is being recorded."""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from vsum.base.arrays import Ints
from vsum.base.cache import cache_key, file_key
from vsum.base.errors import blaming
from vsum.model.source import PacketIndex, Source

LIVE = 300.0
"""Seconds since its last write for which an unfinished file counts as being recorded."""
LANDMARKS, LANDMARK_BYTES = 16, 4096
UNSETTLED_GOPS, LATE_SOUND = 3, 3.0
"""At the end of a growing file: the GOPs that a decoder may look into, and seconds before those."""


def source_key(source: Source) -> str | None:
    """Identify a file as it was when it was probed. It may have grown since."""
    return source.state or file_key(source.path)


def range_key(source: Source, end: float) -> str | None:
    """Identify a source up to a time, which spares reading that again when the file has grown."""
    return (end < settled(source) and lineage_key(source)) or source_key(source)


def lineage_key(source: Source) -> str | None:
    """Identify a file at every stage of its recording; None if it is long finished."""
    index = source.index  # a recorder may rewrite the header when it finishes
    clock = index.origin, index.time_base, index.exact, index.scanned, source.rate
    return cache_key(source.lineage or None, clock, source.width, source.height, source.has_sound)


def settled(source: Source) -> float:
    """Return the time before which nothing changes if more is recorded."""
    keys = source.index.keys[-UNSETTLED_GOPS:]
    return float(source.index.ticks[keys[0]] * source.index.time_base) - LATE_SOUND


def landmarks(path: Path, positions: Ints, size: int) -> str:
    """Hash the start of some keyframes, among them the first and the last. Raises `OSError`."""
    digest, rows = hashlib.blake2b(digest_size=16), np.linspace(0, len(positions) - 1, LANDMARKS)
    with path.open("rb", buffering=0) as file:
        for position in np.unique(positions[rows.astype(int)].clip(0, size)).tolist():
            file.seek(position)
            digest.update(file.read(min(LANDMARK_BYTES, size - position)))
    return digest.hexdigest()


def was_just_written(path: Path) -> bool:
    with blaming(path, OSError):
        return time.time() - path.stat().st_mtime < LIVE


def has_only_grown(path: Path, index: PacketIndex) -> bool:
    """Whether a file is larger than when it was indexed, with its keyframes still in place."""
    with suppress(OSError):
        if index.landmarks and path.stat().st_size > index.file_size:
            return landmarks(path, index.positions, index.file_size) == index.landmarks
    return False
