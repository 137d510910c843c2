"""Every segment of some footage, and which of them are in."""

from dataclasses import dataclass, field
from pathlib import Path

from vsum.model.ranges import takes
from vsum.model.segment import Segment
from vsum.model.source import Source
from vsum.model.timeline import Timeline


@dataclass(frozen=True)
class CutList:
    """What a summary consists of."""

    sources: tuple[Source, ...]
    length: float
    """The budget, in seconds."""
    segments: tuple[Segment, ...]
    """Rejected ones too. The summary plays the included ones in this order."""
    other_inputs: tuple[Path, ...] = ()
    """What the run was given besides the sources: folders, a cut list, pictures, plugin files."""
    timeline: Timeline | None = field(default=None, kw_only=True)
    """How the picks make a film; None if they are plainly cut."""
    only_events: bool = field(default=False, kw_only=True)
    """Whether the picks are a fixed camera's events, so that having none is no fault."""

    @property
    def picks(self) -> list[Segment]:
        return [segment for segment in self.segments if segment.included]

    @property
    def takes(self) -> list[list[Segment]]:
        """The picks, in runs that play without a cut. A run may go on into the next file."""
        return takes(self.picks)

    @property
    def event_count(self) -> int:
        """How many of a fixed camera's events are shown."""
        return len({pick.event for pick in self.picks} - {0})

    @property
    def duration(self) -> float:
        return sum(segment.duration for segment in self.picks)

    @property
    def protected(self) -> list[Path]:
        """The files, and the folders of recordings, that no output may replace."""
        music = [one.path for one in self.timeline.music] if self.timeline else []
        return [*(source.path for source in self.sources), *self.other_inputs, *music]
