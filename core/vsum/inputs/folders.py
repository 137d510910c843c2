"""Finding the videos in a folder, which may hold a recorder's hundred thousand."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from vsum.inputs.cameras import is_proxy, name_order
from vsum.model.file_kinds import VIDEO_EXTENSIONS, is_summary

# Hidden files, and folders of thumbnails or of what was deleted.
_IGNORED = re.compile(r"\..*|@eaDir|\$RECYCLE\.BIN|#recycle|THMBNL", re.IGNORECASE | re.DOTALL)


def contents(given: Path) -> tuple[list[Path], list[Path]]:
    """Return the videos in an input, summaries too, and the files in it that are no video."""
    if not os.path.isdir(given):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        return [given], []
    videos, proxies, others = dict[str, Path](), dict[str, Path](), list[Path]()
    unreadable = list[Path]()  # listed, so that probing names them
    for path, real in _walk(given, os.path.realpath(given), unreadable):
        if path.suffix.lower() not in VIDEO_EXTENSIONS:
            others.append(path)
        else:  # a link and its target count once
            (proxies if is_proxy(path, given) else videos).setdefault(real, path)
    if proxies and all(map(is_summary, videos.values())):
        videos = proxies
    return sorted([*videos.values(), *unreadable], key=name_order), others


def _walk(folder: Path, real: str, unreadable: list[Path]) -> Iterator[tuple[Path, str]]:
    """Yield each file with its real path. Only a link costs a question to the file system."""
    try:
        with os.scandir(folder) as found:
            entries = sorted(found, key=lambda one: (one.is_dir(follow_symlinks=False), one.name))
    except OSError:
        unreadable.append(folder)
        return
    for entry in (one for one in entries if not _IGNORED.fullmatch(one.name)):
        path, within = folder / entry.name, f"{real}{os.sep}{entry.name}"
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(path, within, unreadable)
        elif not entry.is_symlink():
            yield path, within
        elif not os.path.isdir(path):  # noqa: PTH112
            yield path, os.path.realpath(path)
