"""When a film changes the frames of each clip: dissolves, fades and titles."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from vsum.model.timeline import Clip, Timeline, Title


class Fade(NamedTuple):
    """Its times are seconds of the film, in either order."""

    black: float
    bright: float


@dataclass(frozen=True)
class Shot:
    """A clip in its place in the film."""

    clip: Clip
    at: float = 0.0
    """When it starts there."""
    dissolve_in: float = 0.0
    """How many of its seconds belong to a dissolve from the clip before."""
    dissolve_out: float = 0.0
    fades: Sequence[Fade] = ()
    titles: Sequence[Title] = ()

    @property
    def undissolved(self) -> tuple[float, float]:
        """The times of its source between the two dissolves."""
        return self.clip.pick.start + self.dissolve_in, self.clip.pick.end - self.dissolve_out

    @property
    def changed(self) -> list[tuple[float, float]]:
        """The times of its source that cannot be copied."""
        pick = self.clip.pick
        return [(pick.start, pick.end)] if self.clip.crop else self._spans(self.titles)

    @property
    def animated(self) -> list[tuple[float, float]]:
        """The times of its source at which the picture changes, even if the footage does not."""
        return self._spans([one for one in self.titles if one.place == "centre"])

    def _spans(self, titles: Sequence[Title]) -> list[tuple[float, float]]:
        pick, (first, last) = self.clip.pick, self.undissolved
        spans = [*map(sorted, self.fades), *((one.start, one.end) for one in titles)]
        shift = pick.start - self.at
        return [(pick.start, first), (last, pick.end), *((a + shift, b + shift) for a, b in spans)]

    def film_time(self, time: float) -> float:
        return self.at + time - self.clip.pick.start

    def brightness(self, time: float) -> float:
        """Return how much of the picture is left by the fades, at a time of the film."""
        shares = [(time - fade.black) / (fade.bright - fade.black) for fade in self.fades]
        return eased(min([1.0, *shares]))


def shots_of(timeline: Timeline, clips: Sequence[Clip]) -> list[Shot]:
    """`clips` are the timeline's, though some may have been joined."""
    edges = replace(timeline, clips=tuple(clips)).edges
    halves = [
        min(b.transition.seconds, a.pick.duration, b.pick.duration) / 2 for a, b in pairwise(clips)
    ]
    kinds = [clip.transition.kind for clip in clips[1:]]
    dissolves, dips = (
        [0.0, *(half * (kind == wanted) for half, kind in zip(halves, kinds, strict=True)), 0.0]
        for wanted in ("dissolve", "fade")
    )
    ends = [Fade(0, timeline.fade_in), Fade(edges[-1], edges[-1] - timeline.fade_out)]
    shots = []
    for number, (clip, (start, end)) in enumerate(zip(clips, pairwise(edges), strict=True)):
        fades = [Fade(start, start + dips[number]), Fade(end, end - dips[number + 1]), *ends]
        fades = [one for one in fades if max(min(one), start) < min(max(one), end)]
        titles = [one for one in timeline.titles if one.start < end and start < one.end]
        shots.append(Shot(clip, start, dissolves[number], dissolves[number + 1], fades, titles))
    return shots


def eased(share: float) -> float:
    """Go from 0 to 1, gently at both ends."""
    share = min(max(share, 0), 1)
    return share * share * (3 - 2 * share)
