"""Naming footage for another program, perhaps on another machine."""

import os
import re
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from urllib.parse import quote

import vsum

_WINDOWS = re.compile(r"[A-Za-z]:(?:[\\/]|$)|\\\\")


def media_paths(summary: vsum.Summary, output: vsum.Output) -> list[PurePath]:
    """Return each source's path as the other program will find it, by `Source.number`.

    `--media-root` is `HERE=THERE`, or just `THERE` for the deepest folder with all the footage.
    """
    paths = [_plain(source.path) for source in summary.sources]
    if not output.settings.media_root:
        return list(paths)
    here, there = _roots(summary, output.settings.media_root)
    if outside := [path for path in paths if _below(path, here) is None]:
        raise vsum.UsageError(f"--media-root: {outside[0]} is not inside {here}")
    return [there.joinpath(*_below(path, here) or ()) for path in paths]


def music_paths(
    summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor
) -> dict[Path, PurePath]:
    """Return the same for each file of music. One that is kept elsewhere keeps its path."""
    music = summary.timeline.music if summary.timeline else ()
    paths: dict[Path, PurePath] = {one.path: _plain(one.path) for one in music}
    if output.settings.media_root:
        here, there = _roots(summary, output.settings.media_root)
        for path in paths:
            if parts := _below(_plain(path), here):
                paths[path] = there.joinpath(*parts)
            else:
                monitor.notice(f"{path}: is not inside {here}, so --media-root leaves its path")
    return paths


def _roots(summary: vsum.Summary, media_root: str) -> tuple[Path, PurePath]:
    folders = [_plain(source.path).parent for source in summary.sources]
    here, there = Path(os.path.commonpath(folders)), media_root
    for equals in re.finditer("=", media_root):
        before = os.path.expanduser(media_root[: equals.start()])  # noqa: PTH111 (it never raises)
        if os.path.isdir(before):  # noqa: PTH112
            here, there = _plain(Path(before)), media_root[equals.end() :]
            break
    if there.startswith("~") or re.match(r"\w\w+://", there):
        raise vsum.UsageError(f"--media-root {there}: write the folder's full path")
    return here, PureWindowsPath(there + "\\") if _WINDOWS.match(there) else PurePosixPath(there)


def _plain(path: Path) -> Path:
    """Make a path absolute, and resolve symbolic links only if `..` has to be taken out."""
    return path.parent.resolve() / path.name if ".." in path.parts else path.absolute()


def _below(path: Path, folder: Path) -> tuple[str, ...] | None:
    for one, other in ((path, folder), (path.parent.resolve() / path.name, folder.resolve())):
        if one.is_relative_to(other):
            return one.relative_to(other).parts
    return None


def url(path: PurePath) -> str:
    text = quote(os.fsencode(path.as_posix()))
    if not path.is_absolute():
        return f"./{text}"
    if text.startswith("//"):  # a Windows share
        return f"file:{text}"
    return f"file:///{text.replace('%3A', ':', 1)}" if path.drive else f"file://{text}"
