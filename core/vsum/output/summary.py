"""A finished summary: a cut list that can write itself."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from vsum.base.monitor import Monitor
from vsum.engine import Engine
from vsum.model.cut_list import CutList
from vsum.model.settings import WriteSettings
from vsum.output.writing import Written, write


@dataclass(frozen=True)
class Summary(CutList):
    """A `CutList` that can be written with the plugins of the run that made it."""

    engine: Engine | None = field(default=None, repr=False, compare=False)

    def write(
        self,
        target: str | os.PathLike[str] | BinaryIO,
        *,
        monitor: Monitor | None = None,
        **settings: Any,
    ) -> Written:
        """Write to a path, atomically, or to a stream. `settings` are those of `WriteSettings`."""
        if isinstance(target, str | os.PathLike):
            target = Path(target)
        engine = self.engine or Engine()
        return write(self, target, WriteSettings(**settings), engine, monitor or Monitor())
