"""From the files and folders that a user names to sources, in playing order."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from vsum.errors import Cancelled, VsumError
from vsum.monitor import Monitor

if TYPE_CHECKING:
    from vsum.source import Source

_EXTENSIONS = """
    .264 .265 .3g2 .3gp .asf .avi .divx .dv .f4v .flv .h264 .h265 .hevc .ivf .m2t .m2ts .m2v .m4v
    .mkv .mod .mov .mp4 .mpeg .mpg .mts .mxf .nut .obu .ogv .qt .rm .rmvb .tod .ts .vob .webm .wmv
    .wtv .y4m
"""
VIDEO_EXTENSIONS = frozenset(_EXTENSIONS.split())
LIST_EXTENSIONS = (".json", ".csv", ".tsv")
SUMMARY_MARK = "Summarized by vsum"
"""In the header of every video that vsum writes, within its first `HEADER_BYTES`."""
HEADER_BYTES = 16384

# Thumbnails, bins and low-resolution proxies that have a video's extension.
_NOT_FOOTAGE = re.compile(r"/(\.[^/]*|@eaDir|\$RECYCLE\.BIN|#recycle|M4ROOT/SUB|LRV_\d[^/]*)$")
_GOPRO = re.compile(r"(?:GOPR|(G[HXSP])(\d\d))(\d{4})", re.IGNORECASE)


def footage_files(inputs: Sequence[Path]) -> list[Path]:
    """Expand folders into the videos in them, by name. Files given by name stay as they are."""
    return [file for given in inputs for file in _expand(given)]


def open_inputs(
    inputs: Sequence[Path], probe: Callable[[Path], Source], jobs: int, monitor: Monitor
) -> list[Source]:
    """Probe every input. A bad file in a folder is named and skipped; one given by name fails."""
    groups = [_expand(given) for given in inputs]
    advance = monitor.meter("Opening", sum(map(len, groups)))

    def attempt(path: Path) -> Source | VsumError:
        monitor.check()
        try:
            return probe(path)
        except Cancelled:
            raise
        except VsumError as error:
            return error
        finally:
            advance(1)

    sources: list[Source] = []
    pool = ThreadPoolExecutor(max(jobs, 1))
    try:
        pending = [pool.map(attempt, files) for files in groups]
        for given, results in zip(inputs, pending, strict=True):
            sources += _in_recording_order(_readable(given, results, monitor))
    finally:
        pool.shutdown(cancel_futures=True)
    for source in sources:
        for damage in source.damage:
            monitor.notice(f"{source.path}: {damage}")
    return list(_numbered(sources))


def _expand(given: Path) -> list[Path]:
    if not os.path.isdir(given):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        return [given]
    files: dict[str, Path] = {}

    def unreadable(error: OSError) -> None:
        """List the folder itself, so that probing names it."""
        files[error.filename] = Path(error.filename)

    for folder, subfolders, names in os.walk(given, onerror=unreadable):
        subfolders[:] = sorted(name for name in subfolders if _wanted(Path(folder, name)))
        for path in (Path(folder, name) for name in sorted(names)):
            if path.suffix.lower() in VIDEO_EXTENSIONS and _wanted(path) and not _is_summary(path):
                files.setdefault(os.path.realpath(path), path)  # a link is no second take
    return sorted(files.values(), key=_natural)


def _wanted(path: Path) -> bool:
    return not _NOT_FOOTAGE.search(path.absolute().as_posix())


def _is_summary(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb", buffering=0) as file:
            return SUMMARY_MARK.encode() in file.read(HEADER_BYTES)
    except OSError:
        return False  # probing will say why


def _natural(path: Path) -> list[tuple[str, int]]:
    """Sort `clip2` before `clip10`."""
    parts = re.findall(r"(\D*)(\d*)", path.as_posix().casefold())
    return [(text, int(digits or -1)) for text, digits in parts]


def _readable(given: Path, results: Iterator[Source | VsumError], monitor: Monitor) -> list[Source]:
    sources = []
    for result in results:
        if not isinstance(result, VsumError):
            sources.append(result)
        elif os.path.isdir(given):  # noqa: PTH112
            monitor.notice(f"{result}; skipped")
        else:
            raise result
    if not sources:
        raise VsumError(f"{given}: the folder holds no footage that can be read")
    return sources


def _chapter(path: Path) -> tuple[Path, int]:
    """Return a name for the take that a file belongs to, and its place in that take."""
    match = _GOPRO.fullmatch(path.stem)
    if not match:
        return path, 0
    series = (match[1] or "GP").upper()  # GOPR0042 is followed by GP010042
    return path.with_name(f"G{match[3]}{series}"), int(match[2] or 0)


def _in_recording_order(sources: list[Source]) -> list[Source]:
    """Order takes by date, then by name. File times count only beside real dates."""
    dated = any(source.recorded for source in sources)
    began: dict[Path, float] = {}
    for source in sorted(sources, key=lambda source: _chapter(source.path)[1]):
        began.setdefault(_chapter(source.path)[0], _began(source) if dated else 0.0)

    def order(source: Source) -> tuple[float, list[tuple[str, int]], int]:
        take, chapter = _chapter(source.path)
        return began[take], _natural(take), chapter

    return sorted(sources, key=order)


def _began(source: Source) -> float:
    if not source.recorded:
        return source.path.stat().st_mtime - source.duration
    moment = datetime.fromisoformat(source.recorded)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _numbered(sources: list[Source]) -> Iterator[Source]:
    offset, before = 0.0, None
    for number, source in enumerate(sources):
        take, chapter = _chapter(source.path)
        for after in sources[number + 1 : number + 2]:  # a mark is pressed after its moment
            if _chapter(after.path) == (take, chapter + 1):
                marks = [source.duration + mark for mark in after.highlights if mark < 5]
                source = replace(source, highlights=(*source.highlights, *marks))
        yield replace(source, number=number, offset=offset, continues=before == (take, chapter - 1))
        offset, before = offset + source.duration, (take, chapter)
