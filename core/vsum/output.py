"""Where a writer writes: to names that take the place of the real ones only when all is whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from vsum.atomic import flush_to_disk, new_partial, put_in_place
from vsum.protection import guard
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
        self.seconds_short = 0.0
        """For the writer to set, if what it wrote is shorter than the picks."""
        self._inputs = inputs
        self._partials: dict[Path, Path] = {}

    def file(self, name: str | None = None) -> Path:
        """Return the path to write to, for the output or for a file called `name` beside it."""
        final = self.path.with_name(name) if name else self.path
        if final not in self._partials:
            guard(final, self._inputs, overwrite=self.settings.overwrite)
            self._partials[final] = new_partial(final.resolve())
        return self._partials[final]

    def commit(self) -> list[Path]:
        """Move every file into place. Called by vsum, not by the writer."""
        for final, partial in self._partials.items():
            flush_to_disk(partial)
            guard(final, self._inputs, overwrite=self.settings.overwrite)
        for final, partial in self._partials.items():
            put_in_place(partial, final.resolve())
        return list(self._partials)

    def discard(self) -> None:
        for partial in self._partials.values():
            partial.unlink(missing_ok=True)
