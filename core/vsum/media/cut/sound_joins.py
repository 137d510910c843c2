"""Putting the picks' sound end to end by sample, with their gains, fades and dissolves."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vsum.base.arrays import Floats
from vsum.media.cut.video_plan import VideoPlan
from vsum.media.decode.pool import ReaderPool
from vsum.media.decode.reader import Reader
from vsum.media.decode.sound import Sound
from vsum.model.sound_fades import clip_fades, film_fades

CLICK = 0.003  # seconds of fade on each side of a plain cut
LONGEST_MIRROR = 0.15  # seconds: more of a sound played backwards would be noticed
TURN = 96  # samples at a pick's end, among which its mirror image begins

Read = Callable[[Reader, float, int], Iterator[Sound]]
"""Yields a count of samples, from a time on."""


class Join(NamedTuple):
    """In samples."""

    fall: int = 0
    """Of the pick before it."""
    rise: int = 0
    """Of the pick after it."""
    overlap: int = 0
    """On each side of the cut, where both are heard."""


def sample_edges(plan: VideoPlan, rate: int) -> list[int]:
    return [round(tick * plan.schedule.time_base * rate) for tick in plan.schedule.edges]


def joined(plan: VideoPlan, readers: ReaderPool, read: Read, rate: int) -> Iterator[Sound]:
    """Yield the sound of all the picks, against the picture's clock."""
    fades = film_fades(plan.played)
    count, at = sample_edges(plan, rate)[-1], 0
    for samples in _end_to_end(plan, readers, read, rate):
        fade(samples, at, count, round(fades.rise * rate), round(fades.fall * rate))
        at += samples.shape[1]
        yield samples


def _end_to_end(plan: VideoPlan, readers: ReaderPool, read: Read, rate: int) -> Iterator[Sound]:
    counts = np.diff(sample_edges(plan, rate)).tolist()
    joins = pairwise(_joins(plan, counts, rate))
    held: list[Sound] = []  # an end, which waits for the start of the next pick
    for pick, clip, count, (before, after) in zip(
        plan.schedule.picks, plan.clips, counts, joins, strict=True
    ):
        with readers.borrow(pick.source) as reader:
            at, overlap = 0, before.overlap
            for samples in read(reader, int(pick.ticks[0]) * reader.tick, count):
                samples *= np.float32(10 ** (clip.gain / 20))
                fade(samples, at, count, before.rise, after.fall)
                at += samples.shape[1]
                held = [sound := np.concatenate([*held, samples], axis=1)]
                if overlap and at >= overlap:
                    _dissolve(sound[:, : 2 * overlap])
                    overlap = 0
                if not overlap and (ready := sound.shape[1] - after.overlap) > 0:
                    held = [sound[:, ready:]]
                    yield sound[:, :ready]


def _joins(plan: VideoPlan, counts: list[int], rate: int) -> Iterator[Join]:
    """Yield one for the start, for each cut, and for the end."""
    picks, clips, click = plan.schedule.picks, plan.clips, round(CLICK * rate)
    fades = clip_fades(plan.played)
    is_film = bool(plan.timeline.parts)
    yield Join(rise=click)
    for before, after in pairwise(range(len(clips))):
        fall, rise = round(fades[before].fall * rate), round(fades[after].rise * rate)
        overlap = min(
            fall, rise, round(LONGEST_MIRROR * rate), min(counts[before : after + 1]) // 2
        )
        one, other = picks[before], picks[after]
        is_reframed = is_film and one.source == other.source and one.end == other.ticks[0]
        carries_on = is_reframed or other.carries_on(one)
        if clips[after].transition.kind == "dissolve" and overlap > TURN:
            yield Join(overlap=overlap)
        elif carries_on and not rise and clips[after].gain == clips[before].gain:
            yield Join()
        else:
            yield Join(max(fall, click), max(rise, click))
    yield Join(fall=click)


def _dissolve(sound: Sound) -> None:
    """Fade one half into the other. Nothing outside a pick is heard, so each runs on mirrored."""
    before, after = np.split(sound, 2, axis=1)
    leaving, coming = _mirrored(before), _mirrored(after[:, ::-1])[:, ::-1]
    angles = np.linspace(0, np.pi / 2, sound.shape[1])
    sound[:] = leaving * np.cos(angles) + coming * np.sin(angles)


def _mirrored(sound: Sound) -> Sound:
    """Double its length. It turns where the wave is flattest, or there would be a click."""
    slopes = np.abs(sound[:, -TURN + 2 :] - sound[:, -TURN:-2]).sum(axis=0)
    kept = sound.shape[1] - TURN + 2 + int(slopes.argmin())
    return np.pad(sound[:, :kept], [(0, 0), (0, 2 * sound.shape[1] - kept)], "reflect")


def fade(samples: Sound, at: int, count: int, rise: int, fall: int) -> None:
    """Fade the ends of `count` samples, of which these begin at `at`."""
    if at < rise or at + samples.shape[1] > count - fall:
        shares = faded(np.arange(at, at + samples.shape[1]) + 0.5, count, rise, fall)
        near = shares < 1
        samples[:, near] *= np.sin(np.pi / 2 * shares[near]) ** 2


def faded(places: Floats, length: float, rise: float, fall: float) -> Floats:
    """Return how far each place is through the nearer fade: from 0 at an end, to 1."""
    rising = places / rise if rise else np.ones_like(places)
    shares: Floats = np.minimum(rising, (length - places) / fall if fall else 1).clip(0, 1)
    return shares
