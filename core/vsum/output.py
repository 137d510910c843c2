"""Where a writer writes: to names that take the place of the real ones only when all is whole."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from vsum.atomic import flush_to_disk, partial_name
from vsum.errors import VsumError
from vsum.settings import WriteSettings


@dataclass(frozen=True)
class Format:
    """A kind of output."""

    name: str
    """What `--format` takes."""
    extensions: tuple[str, ...]
    """In lower case, with the dot. Where two formats claim one, the first loaded has it."""
    description: str
    streams: bool = False
    """Whether the writer can write to a pipe as it goes."""
    links: bool = False
    """Whether it is text that names the footage by path, as a timeline does."""
    several: bool = False
    """Whether it makes several files, named after the output, and none under that name itself."""


def guard(path: Path, inputs: Sequence[Path], *, overwrite: bool) -> None:
    """Refuse a path that cannot, or must not, be written."""
    try:
        exists = path.exists()
    except OSError as error:
        raise VsumError(f"{path}: {error.strerror}") from error
    if exists:
        if any(one.exists() and path.samefile(one) for one in inputs):
            raise VsumError(f"{path}: is an input, and an input is never replaced")
        if not path.is_file():
            raise VsumError(f"{path}: is {'a folder' if path.is_dir() else 'not a regular file'}")
        if not overwrite:
            raise VsumError(f"{path}: exists; pass -y to replace it")
    elif not path.parent.is_dir():
        raise VsumError(f"{path}: the folder {path.parent} does not exist")


class Output:
    """One destination, as `vsum_write` sees it."""

    def __init__(
        self,
        path: Path,
        format: Format,
        settings: WriteSettings,
        inputs: Sequence[Path],
        stream: BinaryIO | None = None,
    ) -> None:
        self.path = path
        """The name that the user asked for. Use it to make other names; do not open it."""
        self.format = format
        self.settings = settings
        self.stream = stream
        """Set, for a format that `streams`, when the output is a pipe."""
        self._inputs = inputs
        self._partials: dict[Path, Path] = {}

    def file(self, name: str | None = None) -> Path:
        """Return the path to write to, for the output or for a file called `name` beside it."""
        final = self.path.with_name(name) if name else self.path
        if final not in self._partials:
            guard(final, self._inputs, overwrite=self.settings.overwrite)
            self._partials[final] = partial_name(final.resolve())
        return self._partials[final]

    def commit(self) -> list[Path]:
        """Move every file into place. Called by vsum, not by the writer."""
        for final, partial in self._partials.items():
            flush_to_disk(partial)
            guard(final, self._inputs, overwrite=self.settings.overwrite)
        for final, partial in self._partials.items():
            with suppress(OSError):  # a private file stays private
                shutil.copymode(final, partial)
            partial.replace(final.resolve())
        return list(self._partials)

    def discard(self) -> None:
        for partial in self._partials.values():
            partial.unlink(missing_ok=True)
