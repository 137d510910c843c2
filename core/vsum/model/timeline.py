"""A finished film: the picks as clips with crop, gain and transition, plus titles and music."""

from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from vsum.model.segment import Segment
from vsum.model.settings import Options

FILLS, TRANSITIONS, PLACES = ("bars", "blur"), ("cut", "dissolve", "fade"), ("centre", "corner")
ANY_SIZE = 0


class Crop(NamedTuple):
    """What is shown of the upright picture at a time of its source, as shares from 0 to 1."""

    time: float
    left: float
    top: float
    right: float
    bottom: float


class Transition(NamedTuple):
    """It is centred on the cut, takes no time of its own, and shows nothing outside the picks."""

    kind: str = "cut"
    """`cut`, `dissolve`, or `fade`, which goes through black."""
    seconds: float = 0.0


@dataclass(frozen=True)
class Clip:
    pick: Segment
    crop: tuple[Crop, ...] = ()
    """In order of time, and all of one shape. The crop moves evenly from each to the next."""
    fill: str = "bars"
    """`bars` or `blur`: what is beside a picture, or a crop, of another shape than the film."""
    gain: float = 0.0
    """In dB."""
    transition: Transition = field(default_factory=Transition)
    """From the clip before."""

    def crop_at(self, time: float) -> Crop:
        keys = self.crop or (Crop(time, 0, 0, 1, 1),)
        for one, other in pairwise(keys):
            if one.time <= time < other.time:
                share = (time - one.time) / (other.time - one.time)
                return Crop(*(a + share * (b - a) for a, b in zip(one, other, strict=True)))
        return keys[0] if time < keys[0].time else keys[-1]


class Title(NamedTuple):
    """Text over the picture. Its times are seconds of the film."""

    text: str
    start: float
    end: float
    place: str = "centre"
    """`centre`, where it is large, in the lower half, and fades in and out; or `corner`."""
    clock: str = ""
    """A time in ISO 8601. If given, a running clock follows the text, and shows this at `start`."""


class Music(NamedTuple):
    """A stretch of an audio file, under the picks. Stretches may overlap."""

    path: Path
    start: float
    """Seconds into the film."""
    offset: float
    """Seconds into the file."""
    duration: float
    gain: float = 0.0
    """In dB."""
    fade_in: float = 0.0
    fade_out: float = 0.0


class Gain(NamedTuple):
    time: float
    """Seconds into the film."""
    decibels: float


@dataclass(frozen=True)
class Timeline:
    """What `vsum_compose` builds. Whatever it leaves plain is still copied."""

    clips: tuple[Clip, ...]
    """One for each pick, in order. They play end to end."""
    aspect: Fraction | None = None
    """Width over height; if None, that of most of the footage."""
    fade_in: float = 0.0
    """Seconds, of picture and sound."""
    fade_out: float = 0.0
    titles: tuple[Title, ...] = ()
    music: tuple[Music, ...] = ()
    ducking: tuple[Gain, ...] = ()
    """A further gain of all the music, in order of time. It moves evenly from each to the next."""
    loudness: float | None = None
    """In LUFS. If given, the whole mix is brought to it, and its peaks are limited."""
    share: int | None = None
    """If given, the video plays on any phone, and has fewer bytes than this, unless it is 0."""
    spoken: tuple[tuple[float, float], ...] = ()
    """From when to when someone speaks, in seconds of the film. No fade swallows their words."""
    choices: Options = field(default_factory=dict)
    """The options that it was built with. vsum fills this in, to build it again after an edit."""

    @property
    def edges(self) -> list[float]:
        """When each clip starts in the film, and then when the last ends."""
        return list(accumulate((clip.pick.duration for clip in self.clips), initial=0.0))

    @property
    def parts(self) -> list[str]:
        """What it has beyond plain cuts, by the names that `Format.carries` uses."""
        clips = self.clips
        present = {
            "music": self.music,
            "ducking": self.ducking,
            "transitions": any(clip.transition.kind != "cut" for clip in clips[1:]),
            "fades": self.fade_in or self.fade_out,
            "levels": self.loudness is not None or any(clip.gain for clip in clips),
            "framing": self.aspect or any(clip.crop or clip.fill != "bars" for clip in clips),
            "titles": self.titles,
            "share": self.share is not None,
        }
        return [name for name, is_present in present.items() if is_present]


PARTS = ("music", "ducking", "transitions", "fades", "levels", "framing", "titles", "share")
