"""Replacing a file so that readers, and a crash, see either all of the old or all of the new."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def partial_name(path: Path) -> Path:
    """Return a hidden, unused name in the same folder, and so on the same file system."""
    return path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.part")


def flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a name to write to, which becomes `path` if the block ends well."""
    partial = partial_name(path)
    try:
        yield partial
        if durable:
            flush_to_disk(partial)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
