"""A summary as an editor holds it: clips of media, end to end, at one standard frame rate."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from pathlib import PurePath

import vsum
from vsum_plugins.writers.paths import media_paths, one_line
from vsum_plugins.writers.rates import STANDARD_RATES, fps, is_ntsc, standard_rate
from vsum_plugins.writers.subclips import Subclip, subclips_of
from vsum_plugins.writers.timecode import TimecodeFormat

ZERO, HALF = Fraction(0), Fraction(1, 2)
TIMESTAMP_ROUNDING = 0.001
"""Seconds by which a file of whole frames may seem too short: Matroska counts milliseconds."""


@dataclass(frozen=True)
class Media:
    """A source as the editor is told of it."""

    source: vsum.Source
    path: PurePath
    rate: Fraction
    """Its own if that is standard, or else the sequence's."""

    @property
    def timecode(self) -> TimecodeFormat:
        return TimecodeFormat.of(self.source)

    @property
    def first_frame(self) -> int:
        """Counted from midnight by its own timecode."""
        return self.timecode.parse(self.source.timecode or "00:00:00:00")

    @property
    def start(self) -> Fraction:
        """The same in seconds."""
        return self.first_frame / self.timecode.rate

    @property
    def duration(self) -> Fraction:
        """Exact seconds, rounded down where the last frame is not whole."""
        seconds, rate = self.source.duration, self.source.rate
        whole = round(seconds * rate) / rate
        if abs(whole - seconds) <= TIMESTAMP_ROUNDING:
            return whole
        return max(math.floor(seconds * self.rate), 1) / self.rate

    def length(self, rate: Fraction, shift: Fraction = ZERO) -> int:
        """Return how many whole frames it fills at some rate, if its first is at `shift`."""
        return max(math.floor(self.duration * rate) + round(shift * rate), 1)


@dataclass(frozen=True)
class Clip:
    media: Media
    start: Fraction
    """Seconds into the media."""
    end: Fraction

    def frames(self, rate: Fraction, shift: Fraction = ZERO) -> range:
        """Return the nearest frames at some rate: at least one, and none outside the media.

        `shift` is when the media's first frame is shown, for a reader that counts from elsewhere.
        """
        start, end = (self.start + shift) * rate, (self.end + shift) * rate
        length = self.media.length(rate, shift)
        # A tie goes inwards, since what lies just outside a pick may be a fault or another shot.
        first = min(max(math.floor(start + HALF), 0), length - 1)
        return range(first, min(max(math.ceil(end - HALF), first + 1), length))

    def length_from(self, start: Fraction, rate: Fraction) -> int:
        """The same as a count, for a format in which a clip may start between those frames."""
        room = math.floor((self.media.duration - start) * rate)
        return max(min(math.ceil((self.end - start) * rate - HALF), room), 1)


@dataclass(frozen=True)
class Sequence:
    name: str
    timecode: TimecodeFormat
    width: int
    height: int
    clips: list[Clip]

    @property
    def rate(self) -> Fraction:
        return self.timecode.rate

    @property
    def first_frame(self) -> int:
        """By custom, at one hour."""
        return self.timecode.frame((1, 0, 0, 0))

    @property
    def media(self) -> list[Media]:
        return list({clip.media.source.number: clip.media for clip in self.clips}.values())


def sequence_of(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> Sequence:
    subclips = subclips_of(summary, monitor)
    paths, leader = media_paths(summary, output.settings.media_root), leading_source(subclips)
    rate, clips = standard_rate(leader.rate), []
    for subclip in subclips:
        source = subclip.source
        is_standard = source.rate in STANDARD_RATES
        media = Media(source, paths[source.number], source.rate if is_standard else rate)
        clips.append(Clip(media, subclip.start, subclip.end))
        nearest = f"cuts are on the nearest frame at {fps(media.rate)}"
        if not is_standard:
            monitor.notice(f"{source.path}: editors have no {fps(source.rate)}; {nearest}")
        elif subclip.count != max(round(subclip.duration * source.rate), 1):
            monitor.notice(
                f"{source.path}: its frame rate varies, and a timeline's cannot; {nearest}"
            )
    timecode = TimecodeFormat(rate, TimecodeFormat.of(leader).drop and is_ntsc(rate))
    return Sequence(one_line(output.path.stem), timecode, leader.width, leader.height, clips)


def leading_source(subclips: list[Subclip]) -> vsum.Source:
    """Return a source at the standard rate that suits most of the summary."""
    rates = [standard_rate(subclip.source.rate) for subclip in subclips]
    milliseconds = Counter[Fraction]()
    for rate, subclip in zip(rates, subclips, strict=True):
        milliseconds[rate] += round(1000 * subclip.duration)
    return subclips[rates.index(milliseconds.most_common(1)[0][0])].source
