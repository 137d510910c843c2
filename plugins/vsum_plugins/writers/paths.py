"""Naming footage for another program, perhaps on another machine."""

import os
import re
import unicodedata
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from urllib.parse import quote

import vsum

_WINDOWS = re.compile(r"[A-Za-z]:(?:[\\/]|$)|\\\\")


def media_paths(summary: vsum.Summary, media_root: str | None) -> list[PurePath]:
    """Return each source's path as the reader will find it, by `Source.number`.

    `media_root` is `THERE`, which stands for the deepest folder that holds all the footage, or
    `HERE=THERE`.
    """
    paths = [_plain(source.path) for source in summary.sources]
    if not media_root:
        return list(paths)
    here, there = Path(os.path.commonpath([path.parent for path in paths])), media_root
    for equals in re.finditer("=", media_root):
        before = os.path.expanduser(media_root[: equals.start()])  # noqa: PTH111 (it never raises)
        if os.path.isdir(before):  # noqa: PTH112
            here, there = _plain(Path(before)), media_root[equals.end() :]
            break
    if there.startswith("~") or re.match(r"\w\w+://", there):
        raise vsum.UsageError(f"--media-root {there}: write the folder's full path")
    root = PureWindowsPath(there + "\\") if _WINDOWS.match(there) else PurePosixPath(there)
    return [root.joinpath(*_below(path, here).parts) for path in paths]


def _plain(path: Path) -> Path:
    """Keep the links that the user typed, unless `..` has to be taken out."""
    return path.parent.resolve() / path.name if ".." in path.parts else path.absolute()


def _below(path: Path, folder: Path) -> Path:
    for one, other in ((path, folder), (path.parent.resolve() / path.name, folder.resolve())):
        if one.is_relative_to(other):
            return one.relative_to(other)
    raise vsum.UsageError(f"--media-root: {path} is not inside {folder}")


def url(path: PurePath) -> str:
    text = quote(os.fsencode(path.as_posix()))
    if not path.is_absolute():
        return f"./{text}"
    if text.startswith("//"):  # a Windows share
        return f"file:{text}"
    return f"file:///{text.replace('%3A', ':', 1)}" if path.drive else f"file://{text}"


def one_line(name: object) -> str:
    """Replace what would end a line, or cannot be stored in UTF-8 or XML."""
    return "".join(
        "_"
        if unicodedata.category(one) in ("Cc", "Cs", "Zl", "Zp") or one in "\ufffe\uffff"
        else one
        for one in str(name)
    )


def write_text(output: vsum.Output, text: str, name: str | None = None) -> None:
    """Write UTF-8 with the line ends given. A file name that is not UTF-8 keeps its bytes."""
    data = text.encode(errors="surrogateescape")
    if output.stream:
        output.stream.write(data)
    else:
        output.file(name).write_bytes(data)
