"""Footage on standard input. Sampling needs to seek, so it is kept in a file while vsum runs."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from vsum.base.errors import UsageError, VsumError

DASH = Path("-")


@contextmanager
def spooled(inputs: Sequence[Path]) -> Iterator[list[Path]]:
    """Yield the inputs, with `-` replaced by a temporary copy of standard input."""
    if DASH not in inputs:
        yield list(inputs)
        return
    if inputs.count(DASH) > 1 or sys.stdin.isatty():
        raise UsageError("- reads footage from a pipe or a redirected file, and only once")
    with tempfile.TemporaryDirectory(prefix="vsum-") as folder:
        copy = Path(folder, "stdin")
        try:
            with copy.open("wb") as file:
                shutil.copyfileobj(sys.stdin.buffer, file, 2**20)
        except OSError as error:
            advice = "set TMPDIR to a folder with room for it"
            raise VsumError(f"standard input: {error.strerror}; {advice}") from error
        try:
            yield [copy if path == DASH else path for path in inputs]
        except VsumError as error:
            raise type(error)(str(error).replace(str(copy), "standard input")) from error
