"""Probing through the cache, which spares a second read of a file that has no index."""

import os
import time
from collections.abc import Callable
from dataclasses import fields, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from vsum.base.arrays import Columns, Floats
from vsum.base.cache import Cache, as_array, cache_key, file_key, from_array
from vsum.base.errors import blaming
from vsum.model.growth import has_only_grown, was_just_written
from vsum.model.header import Header
from vsum.model.source import PacketIndex, Source

LONGEST_PAUSE = 2 * 3600
"""Seconds without a write after which a file is not expected to grow."""
_SHAPE = [field.name for kind in (Source, PacketIndex) for field in fields(kind)]


def cached_probe(path: Path, cache: Cache, on_bytes: Callable[[int], None]) -> Source:
    key = cache_key("probe", file_key(path), _SHAPE)
    if entry := cache.load(key):
        source = _restored(path, entry)
        if not source.is_growing or was_just_written(path):  # or else that was its end
            return source
    source = _probed(path, key or "", cache, on_bytes)
    cache.store(key, _stored(source))
    return source


def _probed(path: Path, key: str, cache: Cache, on_bytes: Callable[[int], None]) -> Source:
    """Go on from the last probe of a file that has only grown since."""
    from vsum.media import probe
    from vsum.media.probing.index import ScanLog

    with blaming(path, OSError):
        status = path.stat()
    log_key = cache_key("scan log", os.fsencode(path.resolve()), status.st_ino, _SHAPE)
    log, lineage = ScanLog(), ""
    if (entry := cache.load(log_key)) and (known := cache.load(from_array(entry["probe"]))):
        before = _restored(path, known)
        if has_only_grown(path, before.index):
            log, lineage = ScanLog(entry["rows"]), before.lineage
    source = probe(path, on_bytes, log)
    source = replace(source, state=f"{key} {len(source.index.sizes)}")
    is_long_finished = not entry and time.time() - status.st_ctime > LONGEST_PAUSE
    if not source.index.landmarks or is_long_finished:
        return source
    cache.store(log_key, {"probe": as_array(key), "rows": log.rows})
    return replace(source, lineage=lineage or source.state)


def cached_header(path: Path, cache: Cache) -> Header:
    def read() -> Columns:
        from vsum.media.sources import header_of

        return {"header": as_array(header_of(path)[1:])}

    entry = cache.remember(cache_key("header", file_key(path)), read)
    return Header(path, *from_array(entry["header"]))


def _stored(source: Source) -> Columns:
    index, plain = dict(vars(source.index)), dict(vars(source))
    del plain["path"], plain["index"], plain["decode_sound"], plain["read_track"]
    arrays = {name: index.pop(name) for name in list(index) if isinstance(index[name], np.ndarray)}
    plain["rate"], index["time_base"] = str(source.rate), str(source.index.time_base)
    return {**arrays, "plain": as_array([plain, index])}


def _restored(path: Path, entry: Columns) -> Source:
    arrays: dict[str, Any] = dict(entry)
    plain, index = (
        {name: tuple(value) if isinstance(value, list) else value for name, value in part.items()}
        for part in from_array(arrays.pop("plain"))
    )
    arrays |= index | {"time_base": Fraction(str(index["time_base"]))}
    values: dict[str, Any] = plain | {"rate": Fraction(str(plain["rate"]))}
    return Source(path=path, index=PacketIndex(**arrays), decode_sound=_decode_sound, **values)


def _decode_sound(source: Source, start: float, end: float, rate: int) -> Floats:
    from vsum.media.sources import decode_sound  # only now: importing PyAV is slow

    return decode_sound(source, start, end, rate)
