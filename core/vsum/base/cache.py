"""Results on disk, under keys that hold everything they depend on, so none can be stale."""

import hashlib
import io
import json
import os
import re
import struct
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from vsum.base.arrays import Array, Columns
from vsum.base.atomic import replacing
from vsum.base.errors import blaming
from vsum.base.version import __version__

ANALYSIS_VERSION = 4
"""Raise this when the engine's own sampling or layout changes within a release."""
LARGEST = 4 * 2**30
SMALL = 2**20
"""Bytes up to which an entry is read in the quickest way, at the cost of a copy."""
_PLAIN_HEADER = re.compile(
    rb"\x93NUMPY\x01...\{'descr': '(.[biuf]\d)', 'fortran_order': False, 'shape': \((.*?)\), } *\n",
    re.S,
)
_LOCAL_HEADER = struct.Struct("<26xHH")  # of a zip file's member: the sizes of what follows it


def cache_folder() -> Path:
    return user_cache_path("vsum", appauthor=False)


def cache_key(*parts: object) -> str | None:
    """Join what a result depends on. With a part that is None, it must not be cached."""
    if any(part is None for part in parts):
        return None
    digest = hashlib.blake2b(f"{__version__} {ANALYSIS_VERSION}".encode(), digest_size=20)
    for part in parts:
        data = part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode()
        digest.update(len(data).to_bytes(8) + data)
    return digest.hexdigest()


def file_key(path: Path) -> str | None:
    """Identify a file as it is now."""
    stamps = file_stamps(path)
    return cache_key(os.fsencode(path.resolve()), stamps)


def file_stamps(path: Path) -> tuple[int, ...]:
    """The change time catches an edit that restores the date."""
    with blaming(path, OSError):
        status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def as_array(value: Any) -> Array:
    """Hold a JSON-plain value in an entry."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def from_array(array: Array) -> Any:
    return json.loads(array.tobytes())


class Cache:
    """Entries of named arrays. A damaged entry is a miss, and a failure to store is ignored."""

    def __init__(self, *, enabled: bool = True) -> None:
        self.enabled = enabled
        self._folder = cache_folder() / "analysis"
        self._has_grown = False
        self._held: dict[str, Columns] = {}

    def hold(self, key: str | None, entry: Columns) -> None:
        """Keep an entry in memory, where `load` finds it even if the cache is not enabled."""
        if key:
            self._held[key] = entry

    def load(self, key: str | None) -> Columns | None:
        if key in self._held:
            return self._held[key]
        if not key or not self.enabled:
            return None
        path = self._folder / f"{key}.npz"
        try:
            is_small = path.stat().st_size < SMALL  # one read then spares dozens
            data = path.read_bytes() if is_small else b""
            with zipfile.ZipFile(io.BytesIO(data) if is_small else path) as archive:
                entry = {one.filename: _read(archive, one, data) for one in archive.infolist()}
                if archive.comment != b"%d" % len(entry):
                    return None
        except Exception:  # damage can make the zip and array readers raise nearly anything
            return None
        with suppress(OSError):
            path.touch()
        return entry

    def store(self, key: str | None, entry: Columns) -> None:
        if not key or not self.enabled:
            return
        self._has_grown = True
        with suppress(OSError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)  # it holds pictures
            path = self._folder / f"{key}.npz"
            with (
                replacing(path, durable=False) as partial,
                zipfile.ZipFile(partial, "w") as archive,
            ):
                archive.comment = b"%d" % len(entry)
                for name, array in entry.items():
                    with archive.open(name, "w", force_zip64=True) as member:
                        np.save(member, array, allow_pickle=False)

    def remember(self, key: str | None, compute: Callable[[], Columns]) -> Columns:
        if (entry := self.load(key)) is None:
            self.store(key, entry := compute())
        return entry

    def prune(self, largest: int = LARGEST) -> None:
        """Remove the entries that have gone unused the longest, until the rest fit."""
        if not self._has_grown:
            return
        self._has_grown = False
        with suppress(OSError):
            with os.scandir(self._folder) as found:  # far quicker than a glob, for 100,000
                files = [(one.stat(), one.path) for one in found if _is_entry(one)]
            total = 0
            for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
                total += status.st_size
                if total > largest:
                    Path(path).unlink()


def _read(archive: zipfile.ZipFile, info: zipfile.ZipInfo, whole: bytes) -> Array:
    """`whole` is the file, if it is small. The general readers take most of a run on hundreds."""
    if plain := whole and _PLAIN_HEADER.match(data := _stored_bytes(info, whole)):
        shape = [int(size) for size in plain[2].replace(b",", b" ").split()]
        return np.frombuffer(data, plain[1].decode(), offset=plain.end()).reshape(shape).copy()
    with archive.open(info) as member:
        array = np.lib.format.read_array(member)
        if member.read(1):  # the checksum is checked only at the member's end
            raise ValueError(info.filename)
    return array


def _stored_bytes(info: zipfile.ZipInfo, whole: bytes) -> bytes:
    """Return an uncompressed member's bytes, or none if its name or its checksum is wrong."""
    name_at = info.header_offset + _LOCAL_HEADER.size
    name_size, extra_size = _LOCAL_HEADER.unpack_from(whole, info.header_offset)
    data = whole[(start := name_at + name_size + extra_size) : start + info.file_size]
    is_named = whole[name_at : name_at + name_size] == info.filename.encode()
    return data if is_named and zlib.crc32(data) == info.CRC else b""


def _is_entry(found: os.DirEntry[str] | Path) -> bool:
    is_partial = found.name.startswith(".") and found.name.endswith(".part")
    return (is_partial or found.name.endswith(".npz")) and found.is_file()


def _own_files() -> list[Path]:
    """The folder may be a link to one that holds other things too."""
    demos = (path for path in cache_folder().glob("demo.mp4") if path.is_file())
    return [*filter(_is_entry, cache_folder().glob("analysis/*")), *demos]


def cache_size() -> int:
    return sum(path.stat().st_size for path in _own_files())


def clear_cache() -> None:
    for path in _own_files():
        path.unlink(missing_ok=True)
