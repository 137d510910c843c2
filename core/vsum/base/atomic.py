"""Replacing a file so that readers, and a crash, see either all of the old or all of the new."""

import errno
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

LARGE = 32 * 2**20


def new_partial(path: Path) -> Path:
    """Return a hidden, unused name beside `path`. It is private if it will replace a file."""
    partial = path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.part")
    if path.exists():
        partial.touch(0o600, exist_ok=False)
        os.utime(partial, (0, 0))  # tells `flush_to_disk` that nothing has been written yet
    return partial


def flush_to_disk(path: Path) -> None:
    if not path.stat().st_mtime:
        raise FileNotFoundError(errno.ENOENT, "nothing was written")
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def write_behind(path: Path) -> None:
    """Have the disk start on a large file that is still growing, and free its memory."""
    with suppress(OSError, AttributeError), path.open("rb", buffering=0) as file:  # Linux only
        if os.fstat(file.fileno()).st_size > LARGE:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def put_in_place(partial: Path, path: Path) -> Path:
    """Rename a finished file. Those who could read the file that it replaces can read it."""
    with suppress(OSError):  # there is none, or the file system has no permissions
        old = path.stat()
        mode = stat.S_IMODE(old.st_mode)
        try:
            if partial.stat().st_gid != old.st_gid:
                os.chown(partial, -1, old.st_gid)
        except OSError:
            mode &= ~stat.S_IRWXG
        partial.chmod(mode)
    return partial.replace(path)


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a name to write to, which becomes `path` if the block ends well."""
    partial = new_partial(path)
    try:
        yield partial
        if durable:
            flush_to_disk(partial)
        put_in_place(partial, path)
    finally:
        partial.unlink(missing_ok=True)
