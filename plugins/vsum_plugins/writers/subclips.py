"""Picks snapped to frame boundaries, so that another tool cuts where vsum would."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby

import vsum


@dataclass(frozen=True)
class Subclip:
    source: vsum.Source
    start: Fraction
    """When its first frame is shown."""
    end: Fraction
    """When its last frame stops being shown."""
    count: int
    """How many frames it holds."""

    @property
    def duration(self) -> Fraction:
        return self.end - self.start

    @property
    def timestamp(self) -> Fraction:
        """The start by the file's own timestamps, which need not begin at zero."""
        return self.start + self.source.index.origin * self.source.index.time_base


def picks_of(summary: vsum.Summary) -> list[vsum.Segment]:
    if not summary.picks:
        raise vsum.VsumError("no segment is included, so there is nothing to write")
    return summary.picks


def subclips_of(summary: vsum.Summary, monitor: vsum.Monitor) -> list[Subclip]:
    from vsum.media import Reader

    subclips = []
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
                subclips.append(Subclip(source, start, max(end, start + tick), len(times)))
    return subclips


def videos_of(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> list[Subclip]:
    """Return the subclips for a format that cannot hold a still picture, and name the rest."""
    subclips, cause = subclips_of(summary, monitor), "cannot show photos"
    photos = [subclip for subclip in subclips if subclip.source.is_photo]
    if len(photos) == len(subclips):
        raise vsum.VsumError(
            f"{output.path}: this format {cause}, and the summary has nothing else"
        )
    monitor.skipped(
        [photo.source.path for photo in photos], "photo", f"{output.format.name} {cause}"
    )
    output.seconds_short += float(sum(photo.duration for photo in photos))
    return [subclip for subclip in subclips if not subclip.source.is_photo]
