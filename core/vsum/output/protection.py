"""Which files no output may replace. Every way of writing asks here."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from vsum.base.errors import VsumError
from vsum.model.file_kinds import RECORDING_EXTENSIONS, is_summary


def recordings_in(folder: Path) -> Iterator[Path]:
    """Yield all that a camera may have recorded there, even what vsum skips or cannot read."""
    for parent, _, names in os.walk(folder):
        paths = (Path(parent, name) for name in names)
        yield from (path for path in paths if path.suffix.lower() in RECORDING_EXTENSIONS)


def is_protected(path: Path, inputs: Iterable[Path]) -> bool:
    """Whether a file is one of the inputs, under any name, or a recording in a folder of them."""
    status, is_own = path.stat(), is_summary(path)
    for given in inputs:
        for file in [given, *(() if is_own else recordings_in(given))]:
            with suppress(OSError, ValueError):
                if os.path.samestat(status, file.stat()):
                    return True
    return False


def guard(path: Path, inputs: Iterable[Path], *, overwrite: bool) -> None:
    """Refuse a path that cannot, or must not, be written."""
    try:
        mode = path.stat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        if not path.parent.is_dir():
            raise VsumError(f"{path}: the folder {path.parent} does not exist") from None
        return
    except OSError as error:
        raise VsumError(f"{path}: {error.strerror}") from error
    if is_protected(path, inputs):
        raise VsumError(f"{path}: is an input, and an input is never replaced")
    if not stat.S_ISREG(mode):
        raise VsumError(f"{path}: is {'a folder' if stat.S_ISDIR(mode) else 'not a regular file'}")
    if not overwrite:
        raise VsumError(f"{path}: exists; pass -y to replace it")
