"""From the files and folders that a user names to sources, in playing order."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from vsum.cameras import PHOTO_EXTENSIONS, UNSTITCHED_EXTENSIONS, chapter_of, is_proxy, name_order
from vsum.chronology import in_recording_order
from vsum.errors import Cancelled, VsumError
from vsum.monitor import Monitor

if TYPE_CHECKING:
    from vsum.source import Source

_EXTENSIONS = """
    .264 .265 .3g2 .3gp .asf .avi .dav .divx .dv .f4v .flv .h264 .h265 .hevc .ivf .m2t .m2ts .m2v
    .m4v .mkv .mod .mov .mp4 .mpeg .mpg .mts .mxf .nut .obu .ogv .qt .rm .rmvb .tod .ts .vob .webm
    .wmv .wtv .y4m
"""
VIDEO_EXTENSIONS = frozenset(_EXTENSIONS.split())
LIST_EXTENSIONS = (".json", ".csv", ".tsv")
SUMMARY_MARK = "Summarized by vsum"
"""In the header of every video that vsum writes, within its first `HEADER_BYTES`."""
HEADER_BYTES = 16384
NAMES_IN_NOTICE = 3
STITCHING = "stitch in Insta360's app first"

# Hidden files, and folders of thumbnails or of what was deleted.
_IGNORED = re.compile(r"\..*|@eaDir|\$RECYCLE\.BIN|#recycle|THMBNL", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class _Contents:
    """What one input holds."""

    footage: list[Path]
    others: list[Path]
    is_folder: bool


def footage_files(inputs: Sequence[Path]) -> list[Path]:
    """Expand folders into the videos in them, by name. Files given by name stay as they are."""
    return [file for given in inputs for file in _contents(given).footage]


def open_inputs(
    inputs: Sequence[Path], probe: Callable[[Path], Source], jobs: int, monitor: Monitor
) -> list[Source]:
    """Probe every input. A bad file in a folder is named and skipped; one given by name fails."""
    groups = [_contents(given) for given in inputs]
    _name_skipped(
        [path for group in groups for path in group.others if path not in inputs], monitor
    )
    advance = monitor.meter("Opening", sum(len(group.footage) for group in groups))

    def attempt(path: Path) -> Source | VsumError:
        monitor.check()
        try:
            if path.suffix.lower() in PHOTO_EXTENSIONS and os.path.isfile(path):  # noqa: PTH113
                raise VsumError(f"{path}: is a photo; vsum reads only video")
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
        pending = [pool.map(attempt, group.footage) for group in groups]
        for given, group, results in zip(inputs, groups, pending, strict=True):
            sources += in_recording_order(_readable(given, group.is_folder, results, monitor))
    finally:
        pool.shutdown(cancel_futures=True)
    for source in sources:
        if source.path.suffix.lower() in UNSTITCHED_EXTENSIONS:
            monitor.notice(f"{source.path}: is unstitched 360° video, used as it is; {STITCHING}")
        for damage in source.damage:
            monitor.notice(f"{source.path}: {damage}")
    return list(_numbered(sources))


def _contents(given: Path) -> _Contents:
    if not os.path.isdir(given):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        return _Contents([given], [], is_folder=False)
    videos, others, unreadable = list[Path](), list[Path](), list[OSError]()
    for folder, subfolders, names in os.walk(given, onerror=unreadable.append):
        subfolders[:] = sorted(name for name in subfolders if not _IGNORED.fullmatch(name))
        for path in (Path(folder, name) for name in sorted(names) if not _IGNORED.fullmatch(name)):
            if path.suffix.lower() not in VIDEO_EXTENSIONS:
                others.append(path)
            elif not _is_summary(path):
                videos.append(path)
    files: dict[str, Path] = {}
    for path in [path for path in videos if not is_proxy(path, given)] or videos:
        files.setdefault(os.path.realpath(path), path)  # a link is no second take
    folders = [Path(error.filename) for error in unreadable]  # listed, so that probing names them
    return _Contents(sorted([*files.values(), *folders], key=name_order), others, is_folder=True)


def _name_skipped(paths: list[Path], monitor: Monitor) -> None:
    """Name what someone may well have expected in the summary, in one notice for each kind."""
    for extensions, kind, reason in (
        (PHOTO_EXTENSIONS, "photo", "vsum reads only video"),
        (UNSTITCHED_EXTENSIONS, "unstitched 360° video", STITCHING),
    ):
        found = sorted(
            {path for path in paths if path.suffix.lower() in extensions}, key=name_order
        )
        if found:
            names = ", ".join(path.name for path in found[:NAMES_IN_NOTICE])
            more = f" and {rest} more" if (rest := len(found[NAMES_IN_NOTICE:])) else ""
            kinds = kind if len(found) == 1 else f"{kind}s"
            monitor.notice(f"skipped {len(found)} {kinds} ({names}{more}); {reason}")


def _is_summary(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb", buffering=0) as file:
            return SUMMARY_MARK.encode() in file.read(HEADER_BYTES)
    except OSError:
        return False  # probing will say why


def _readable(
    given: Path, is_folder: bool, results: Iterator[Source | VsumError], monitor: Monitor
) -> list[Source]:
    sources = []
    for result in results:
        if not isinstance(result, VsumError):
            sources.append(result)
        elif is_folder:
            monitor.notice(f"{result}; skipped")
        else:
            raise result
    if not sources:
        raise VsumError(f"{given}: the folder holds no footage that can be read")
    return sources


def _numbered(sources: list[Source]) -> Iterator[Source]:
    offset, before = 0.0, None
    for number, source in enumerate(sources):
        take, chapter = chapter_of(source.path)
        for after in sources[number + 1 : number + 2]:  # a mark is pressed after its moment
            if chapter_of(after.path) == (take, chapter + 1):
                marks = [source.duration + mark for mark in after.highlights if mark < 5]
                source = replace(source, highlights=(*source.highlights, *marks))
        yield replace(source, number=number, offset=offset, continues=before == (take, chapter - 1))
        offset, before = offset + source.duration, (take, chapter)
