"""A summary: every segment of the footage, and which of them are in."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from vsum.monitor import Monitor
from vsum.registry import Registry
from vsum.segment import Segment
from vsum.settings import Settings, WriteSettings
from vsum.source import Source
from vsum.writing import Written, write


@dataclass(frozen=True)
class Summary:
    sources: tuple[Source, ...]
    length: float
    """The budget, in seconds."""
    segments: tuple[Segment, ...]
    """Rejected ones too. The summary plays the included ones in this order."""
    other_inputs: tuple[Path, ...] = ()
    """What the run was given besides the sources: folders, a cut list, pictures, plugin files."""
    registry: Registry | None = field(default=None, repr=False, compare=False)

    @property
    def picks(self) -> list[Segment]:
        return [segment for segment in self.segments if segment.included]

    @property
    def duration(self) -> float:
        return sum(segment.duration for segment in self.picks)

    @property
    def protected(self) -> list[Path]:
        """The files, and the folders of recordings, that no output may replace."""
        return [*(source.path for source in self.sources), *self.other_inputs]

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
        registry = self.registry or Registry(Settings())
        return write(self, target, WriteSettings(**settings), registry, monitor or Monitor())
