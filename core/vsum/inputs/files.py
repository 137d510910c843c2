"""From the files and folders that a user names to sources, in playing order."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from vsum.base.errors import Cancelled, VsumError
from vsum.base.monitor import Monitor
from vsum.base.threads import parallel_map
from vsum.inputs.cameras import is_proxy, name_order
from vsum.inputs.chronology import in_recording_order
from vsum.inputs.recordings import numbered, with_recordings_whole
from vsum.model.file_kinds import (
    PHOTO_EXTENSIONS,
    UNSTITCHED_EXTENSIONS,
    VIDEO_EXTENSIONS,
    is_summary,
)
from vsum.model.source import Source

NAMES_IN_NOTICE = 3
STITCHING = "stitch in Insta360's app first"

# Hidden files, and folders of thumbnails or of what was deleted.
_IGNORED = re.compile(r"\..*|@eaDir|\$RECYCLE\.BIN|#recycle|THMBNL", re.IGNORECASE | re.DOTALL)


def footage_files(inputs: Sequence[Path]) -> list[Path]:
    """Expand folders into the videos in them, by name. Files given by name stay as they are."""
    return [file for given in inputs for file in _contents(given)[0]]


def open_inputs(
    inputs: Sequence[Path], probe: Callable[[Path], Source], jobs: int, monitor: Monitor
) -> list[Source]:
    """Probe every input. A bad file in a folder is named and skipped; one given by name fails."""
    groups = [_contents(given) for given in inputs]
    paths = [path for footage, _ in groups for path in footage]
    _name_skipped({path for _, others in groups for path in others} - {*inputs}, monitor)
    named = {given for given in inputs if not os.path.isdir(given)}  # noqa: PTH112
    advance = monitor.meter("Opening", len(paths))

    def attempt(path: Path) -> Source | VsumError:
        monitor.check()
        try:
            if path.suffix.lower() in PHOTO_EXTENSIONS and os.path.isfile(path):  # noqa: PTH113
                raise VsumError(f"{path}: is a photo; vsum reads only video")
            return probe(path)
        except Cancelled:
            raise
        except VsumError as error:
            if path in named:
                raise
            return error
        finally:
            advance(1)

    results, sources = iter(parallel_map(attempt, paths, jobs, monitor)), list[Source]()
    for given, (footage, _) in zip(inputs, groups, strict=True):
        readable = _readable(given, islice(results, len(footage)), monitor)
        sources += with_recordings_whole(in_recording_order(readable))
    for source in sources:
        if source.path.suffix.lower() in UNSTITCHED_EXTENSIONS:
            monitor.notice(f"{source.path}: is unstitched 360° video, used as it is; {STITCHING}")
        for damage in source.damage:
            monitor.notice(f"{source.path}: {damage}")
    return numbered(sources)


def _contents(given: Path) -> tuple[list[Path], list[Path]]:
    """Return the footage in an input, and the files in it that are no video."""
    if not os.path.isdir(given):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        return [given], []
    videos, others, unreadable = list[Path](), list[Path](), list[OSError]()
    for folder, subfolders, names in os.walk(given, onerror=unreadable.append):
        subfolders[:] = sorted(name for name in subfolders if not _IGNORED.fullmatch(name))
        for path in (Path(folder, name) for name in sorted(names) if not _IGNORED.fullmatch(name)):
            if path.suffix.lower() not in VIDEO_EXTENSIONS:
                others.append(path)
            elif not is_summary(path):
                videos.append(path)
    files: dict[str, Path] = {}
    for path in [path for path in videos if not is_proxy(path, given)] or videos:
        files.setdefault(os.path.realpath(path), path)  # a link and its target count once
    folders = [Path(error.filename) for error in unreadable]  # listed, so that probing names them
    return sorted([*files.values(), *folders], key=name_order), others


def _name_skipped(paths: set[Path], monitor: Monitor) -> None:
    """Name what someone may well have expected in the summary, in one notice for each kind."""
    for extensions, kind, reason in (
        (PHOTO_EXTENSIONS, "photo", "vsum reads only video"),
        (UNSTITCHED_EXTENSIONS, "unstitched 360° video", STITCHING),
    ):
        if found := sorted((p for p in paths if p.suffix.lower() in extensions), key=name_order):
            names = ", ".join(path.name for path in found[:NAMES_IN_NOTICE])
            more = f" and {rest} more" if (rest := len(found[NAMES_IN_NOTICE:])) else ""
            kinds = kind if len(found) == 1 else f"{kind}s"
            monitor.notice(f"skipped {len(found)} {kinds} ({names}{more}); {reason}")


def _readable(
    folder: Path, results: Iterator[Source | VsumError], monitor: Monitor
) -> list[Source]:
    sources = []
    for result in results:
        if not isinstance(result, VsumError):
            sources.append(result)
        else:
            monitor.notice(f"{result}; skipped")
    if not sources:
        raise VsumError(f"{folder}: the folder holds no footage that can be read")
    return sources
