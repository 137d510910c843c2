"""A film's transitions, fades and gains as an editor holds them, in frames of the timeline."""

import math
from collections.abc import Collection
from fractions import Fraction
from typing import NamedTuple

import vsum
from vsum_plugins.writers.sequence import Clip, Sequence

FINISHED = "music", "ducking", "transitions", "fades", "levels"
"""The parts of a film that an editor with effects can carry."""


class Overlap(NamedTuple):
    """The frames on each side of a cut in which both clips are shown."""

    before: int = 0
    after: int = 0


class Fades(NamedTuple):
    rise: int = 0
    fall: int = 0


class Finish(NamedTuple):
    """Of one clip."""

    overlap: Overlap = Overlap()
    """With the clip before."""
    picture: Fades = Fades()
    sound: Fades = Fades()
    gain: float = 0.0


def finishes_of(
    summary: vsum.Summary,
    sequence: Sequence,
    monitor: vsum.Monitor,
    overlapping: Collection[str] = ("dissolve",),
) -> list[Finish]:
    """Return one for each clip. Transitions that are not `overlapping` become fades."""
    if not (film := summary.timeline):
        return [Finish()] * len(sequence.clips)
    rate, count = sequence.rate, len(film.clips)
    lengths = [len(clip.frames(rate)) for clip in sequence.clips]
    finishes, dips, lost = [], [0.0] * (count + 1), 0
    for number, clip in enumerate(film.clips):
        kind, overlap = clip.transition.kind if number else "cut", Overlap()
        frames = min(round(clip.transition.seconds * rate), *lengths[max(number - 1, 0) :][:2])
        if kind in overlapping and frames > 1:
            before = _handles(summary, sequence.clips[number], rate)[0]
            after = _handles(summary, sequence.clips[number - 1], rate)[1]
            # No overlap reaches the middle of a clip, so that two never meet.
            room = Overlap(*((length - 1) // 2 for length in lengths[number - 1 : number + 1]))
            overlap = _overlap(frames, Overlap(min(before, room.before), min(after, room.after)))
            lost += not any(overlap)
        elif kind == "fade":
            dips[number] = float(frames // 2 / rate)
        finishes.append(Finish(overlap, gain=clip.gain))
    if lost:
        which = "a transition is a plain cut" if lost == 1 else f"{lost} transitions are plain cuts"
        monitor.notice(f"in a timeline, {which}: an editor needs footage beyond the picks")
    spared, ends = vsum.clip_fades(film), vsum.film_fades(film)
    for number, length in enumerate(lengths):
        shown = dips[number : number + 2]
        heard = [min(pair) for pair in zip(shown, spared[number], strict=True)]
        if number == 0:
            shown[0], heard[0] = film.fade_in, ends.rise
        if number == count - 1:
            shown[1], heard[1] = film.fade_out, ends.fall
        picture, sound = (fades_within(length, rate, *seconds) for seconds in (shown, heard))
        finishes[number] = finishes[number]._replace(picture=picture, sound=sound)
    return finishes


def fades_within(length: int, rate: Fraction, rise: float, fall: float) -> Fades:
    first = min(round(rise * rate), length)
    return Fades(first, min(round(fall * rate), length - first))


def _overlap(frames: int, most: Overlap) -> Overlap:
    """Centre it on the cut if there is room, or else move it to one side, or shorten it."""
    before = min(max(frames // 2, frames - most.after), most.before)
    after = min(frames - before, most.after)
    return Overlap(before, after) if before + after > 1 else Overlap()


def _handles(summary: vsum.Summary, clip: Clip, rate: Fraction) -> tuple[int, int]:
    """Return the frames that may be shown before a clip and after it: none that were dropped."""
    first, last = 0.0, float(clip.media.duration)
    for one in summary.segments:
        if one.pinned and not one.included and one.source.number == clip.media.source.number:
            if one.start < clip.start:
                first = max(first, one.end)
            else:
                last = min(last, one.start)
    frames = clip.frames(rate)
    before = frames.start - math.ceil((first - vsum.EDGE) * rate)
    after = math.floor((last + vsum.EDGE) * rate) - frames.stop
    return max(before, 0), max(after, 0)
