"""Probing through the cache, which spares a second read of a file that has no index."""

from collections.abc import Callable
from dataclasses import fields
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from vsum.base.arrays import Columns, Floats
from vsum.base.cache import Cache, as_array, cache_key, file_key, from_array
from vsum.model.header import Header
from vsum.model.source import PacketIndex, Source

_SHAPE = [field.name for kind in (Source, PacketIndex) for field in fields(kind)]


def cached_probe(path: Path, cache: Cache, on_bytes: Callable[[int], None]) -> Source:
    key = cache_key("probe", file_key(path), _SHAPE)
    if entry := cache.load(key):
        return _restored(path, entry)
    from vsum.media import probe

    source = probe(path, on_bytes)
    cache.store(key, _stored(source))
    return source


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
