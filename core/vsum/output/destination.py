"""Where a writer writes: to names that take the place of the real ones only when all is whole."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from vsum.base.atomic import flush_to_disk, new_partial, put_in_place
from vsum.model.formats import Format
from vsum.model.settings import WriteSettings
from vsum.output.protection import guard


@dataclass
class Destination:
    """What a writer is given as its `vsum.Output`."""

    path: Path
    format: Format
    settings: WriteSettings
    _inputs: Sequence[Path]
    stream: BinaryIO | None = None
    seconds_short: float = 0.0
    _partials: dict[Path, Path] = field(default_factory=dict)

    def file(self, name: str | None = None) -> Path:
        final = self.path.with_name(name) if name else self.path
        if final not in self._partials:
            guard(final, self._inputs, overwrite=self.settings.overwrite)
            self._partials[final] = new_partial(final.resolve())
        return self._partials[final]

    def commit(self) -> list[Path]:
        """Move every file into place."""
        for final, partial in self._partials.items():
            flush_to_disk(partial)
            guard(final, self._inputs, overwrite=self.settings.overwrite)
        for final, partial in self._partials.items():
            put_in_place(partial, final.resolve())
        return list(self._partials)

    def discard(self) -> None:
        for partial in self._partials.values():
            partial.unlink(missing_ok=True)
