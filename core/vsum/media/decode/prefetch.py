"""Asking the system for the coming samples' bytes, so that decoding never waits for a disk."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from vsum.media.decode.outlines import OPENING
from vsum.media.decode.reader import Reader
from vsum.media.probing.container import fraction

SLACK = 16384  # bytes of sound between those packets


def prefetch(reader: Reader, wanted: Iterable[tuple[int | None, float, float]]) -> None:
    """For each `(gop, start, end)`, request any GOP's first packets and that range of sound."""
    if not hasattr(os, "posix_fadvise") or reader.index.scanned:  # a scan has just read it all
        return
    with suppress(OSError), reader.source.path.open("rb", buffering=0) as file:
        for gop, start, end in wanted:
            for position, size in _ranges(reader, gop, start, end):
                os.posix_fadvise(file.fileno(), position, size, os.POSIX_FADV_WILLNEED)


def _ranges(reader: Reader, gop: int | None, start: float, end: float) -> Iterator[tuple[int, int]]:
    index = reader.index
    if gop is not None:
        key = index.keys[gop]
        yield int(index.positions[gop]), int(index.sizes[key : key + OPENING].sum()) + SLACK
    for audio in reader.audio_streams[:1]:
        entries, tick = reader.entries(audio), float(fraction(audio.time_base))
        stamps = (int((index.origin * reader.tick + time) / tick) for time in (start, end))
        first, last = (entries.search_timestamp(stamp, any_frame=True) for stamp in stamps)
        for entry in (entries[n] for n in range(max(first - 2, 0), min(last + 3, len(entries)))):
            yield entry.pos, max(entry.size, 1)  # a size of 0 would mean the whole file
