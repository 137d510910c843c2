"""A summary as an editor holds it: clips of media, end to end, at one standard frame rate."""

import math
from collections import Counter
from fractions import Fraction
from pathlib import PurePath
from typing import NamedTuple

import vsum
from vsum_plugins.writers.paths import media_paths
from vsum_plugins.writers.rates import STANDARD_RATES, fps, is_ntsc, standard_rate
from vsum_plugins.writers.subclips import Subclip, subclips_of
from vsum_plugins.writers.text import one_line
from vsum_plugins.writers.timecode import TimecodeFormat

ZERO, HALF = Fraction(0), Fraction(1, 2)
TIMESTAMP_ROUNDING = 0.001
"""Seconds by which a file of whole frames may seem too short: Matroska counts milliseconds."""
PHOTO_HANDLE = 10
"""Seconds that a photo is said to last before its pick and after it, so that it can dissolve."""


class Media:
    """A source as a timeline describes it."""

    def __init__(self, source: vsum.Source, path: PurePath, sequence_rate: Fraction) -> None:
        self.source, self.path, self.name = source, path, one_line(path.name)
        has_own_rate = source.rate in STANDARD_RATES and not source.is_photo
        self.rate = source.rate if has_own_rate else sequence_rate
        self.timecode = TimecodeFormat.of(source)
        self.first_frame = self.timecode.parse(source.timecode or "00:00:00:00")
        """Counted from midnight by its own timecode. `start` is the same in seconds."""
        self.start = self.first_frame / self.timecode.rate
        self.duration = round(source.duration * source.rate) / source.rate
        """Exact seconds, rounded down where the last frame is not whole."""
        if abs(self.duration - source.duration) > TIMESTAMP_ROUNDING:
            self.duration = max(math.floor(source.duration * self.rate), 1) / self.rate
        self.handle = PHOTO_HANDLE if source.is_photo else 0
        self.duration += 2 * self.handle

    def clip(self, subclip: Subclip) -> "Clip":
        return Clip(self, self.handle + subclip.start, self.handle + subclip.end)

    def length(self, rate: Fraction, shift: Fraction = ZERO) -> int:
        """Return how many whole frames it fills at some rate, if its first is at `shift`."""
        return max(math.floor(self.duration * rate) + round(shift * rate), 1)


class Clip(NamedTuple):
    media: Media
    start: Fraction
    """Seconds into the media."""
    end: Fraction

    def frames(self, rate: Fraction, shift: Fraction = ZERO) -> range:
        """Return the nearest frames at some rate: at least one, and none outside the media.

        `shift` is when the media's first frame is shown, for a program with another zero.
        """
        start, end = (self.start + shift) * rate, (self.end + shift) * rate
        length = self.media.length(rate, shift)
        # A tie goes inwards, since what lies just outside a pick may be a fault or another shot.
        first = min(max(math.floor(start + HALF), 0), length - 1)
        return range(first, min(max(math.ceil(end - HALF), first + 1), length))

    def length_from(self, start: Fraction, rate: Fraction) -> int:
        """Return a length in frames, for a format in which a clip may start between frames."""
        room = math.floor((self.media.duration - start) * rate)
        return max(min(math.ceil((self.end - start) * rate - HALF), room), 1)


class Sequence:
    def __init__(self, summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> None:
        subclips = subclips_of(summary, monitor)
        paths, main = media_paths(summary, output), main_source(subclips)
        self.name, self.width, self.height = one_line(output.path.stem), main.width, main.height
        self.rate = rate = standard_rate(main.rate)
        self.timecode = TimecodeFormat(rate, TimecodeFormat.of(main).drop and is_ntsc(rate))
        self.first_frame = self.timecode.frame((1, 0, 0, 0))  # timelines customarily start at 1 h
        sources = {subclip.source.number: subclip.source for subclip in subclips}
        media = {number: Media(one, paths[number], rate) for number, one in sources.items()}
        self.media = list(media.values())
        self.clips = [media[one.source.number].clip(one) for one in subclips]
        for subclip in subclips:
            source = subclip.source
            nearest = f"cuts are on the nearest frame at {fps(media[source.number].rate)}"
            if source.codec == "heif":
                monitor.notice(f"{self.name}: links to HEIC photos, which some editors cannot open")
            elif source.rate not in STANDARD_RATES:
                monitor.notice(f"{source.path}: editors have no {fps(source.rate)}; {nearest}")
            elif subclip.count != max(round(subclip.duration * source.rate), 1):
                cause = "its frame rate varies, and a timeline's cannot"
                monitor.notice(f"{source.path}: {cause}; {nearest}")


def main_source(subclips: list[Subclip]) -> vsum.Source:
    """Return a source at the standard rate that suits most of the summary's video."""
    subclips = [subclip for subclip in subclips if not subclip.source.is_photo] or subclips
    rates = [standard_rate(subclip.source.rate) for subclip in subclips]
    milliseconds = Counter[Fraction]()
    for rate, subclip in zip(rates, subclips, strict=True):
        milliseconds[rate] += round(1000 * subclip.duration)
    return subclips[rates.index(milliseconds.most_common(1)[0][0])].source
