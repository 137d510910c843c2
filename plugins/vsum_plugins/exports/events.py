"""Picks moved onto the frames that they hold, so that another tool cuts where vsum would."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby

import vsum
from vsum_plugins.exports.timecode import Clock, first_frame


@dataclass(frozen=True)
class Event:
    source: vsum.Source
    start: Fraction
    """When its first frame is shown."""
    end: Fraction
    """When its last frame stops being shown."""
    count: int
    """The frames that it really holds."""

    @property
    def duration(self) -> Fraction:
        return self.end - self.start

    @property
    def stamp(self) -> Fraction:
        """The start by the file's own timestamps, which need not begin at zero."""
        return self.start + self.source.index.origin * self.source.index.time_base

    @property
    def source_in(self) -> int:
        """The first frame, numbered by the source's timecode."""
        return first_frame(self.source) + round(self.start * self.source.rate)

    def frames(self, rate: Fraction) -> int:
        """Return its length at a steady rate."""
        return max(round(self.end * rate) - round(self.start * rate), 1)


def picks_of(summary: vsum.Summary) -> list[vsum.Segment]:
    if not summary.picks:
        raise vsum.VsumError("no segment is included, so there is nothing to write")
    return summary.picks


def events_of(summary: vsum.Summary, monitor: vsum.Monitor) -> list[Event]:
    from vsum.media import Reader

    events = []
    for _, group in groupby(picks_of(summary), lambda pick: pick.source.number):
        picks = list(group)
        source, tick = picks[0].source, picks[0].source.index.time_base
        with Reader(source) as reader:
            for pick in picks:
                monitor.check()
                times = reader.frame_times(pick.start, pick.end)[0]
                if not len(times):
                    place = f"{vsum.format_time(pick.start, 3)} to {vsum.format_time(pick.end, 3)}"
                    raise vsum.VsumError(f"{source.path}: there is no frame from {place}")
                later = reader.frame_times(pick.end, pick.end + 2 / float(source.rate))[0]
                ends = float(times[0]), float(later[0]) if len(later) else pick.end
                if not len(later) and source.duration - pick.end < 1 / source.rate:
                    ends = ends[0], source.duration
                start, end = (round(Fraction(time) / tick) * tick for time in ends)
                events.append(Event(source, start, max(end, start + tick), len(times)))
    return events


def leading_source(events: list[Event]) -> vsum.Source:
    """Return a source at the rate that most of the summary has. A timeline takes after it."""
    seconds = Counter[Fraction]()
    for event in events:
        seconds[event.source.rate] += round(1000 * event.duration)
    rate = seconds.most_common(1)[0][0]
    return next(event.source for event in events if event.source.rate == rate)


def record_clock(events: list[Event], monitor: vsum.Monitor) -> tuple[Clock, int]:
    """Return a timeline's clock and its first frame, which by custom is at one hour."""
    for event in events:
        if event.count != event.frames(event.source.rate):
            monitor.notice(
                f"{event.source.path}: its frame rate varies, and a timeline's cannot; "
                f"cuts are on the nearest frame at {float(event.source.rate):.5g} fps"
            )
    clock = Clock.of(leading_source(events))
    return clock, clock.frame((1, 0, 0, 0))


def source_frames(source: vsum.Source) -> int:
    return max(round(source.duration * source.rate), 1)
