"""Choosing a gain for each clip and each piece of music."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

import vsum
from vsum.media import SILENT_LUFS, integrated_loudness, lufs
from vsum_plugins.film.listening import Steps, music_at, steps_of
from vsum_plugins.film.voicing import background

# In LU from the film's loudness, at which voices and music are.
OTHER_SOUND, BESIDE_VOICES, LOUDEST_CLIP = -4.0, 2.0, 5.0
UNDER_MUSIC, BESIDE_VOICES_UNDER_MUSIC, QUIETEST_MUSIC = -10.0, -4.0, -12.0
# In dB.
MOST_RAISED, MOST_YIELDED = 36.0, 8.0
STEADY_LIFT = (-45, -35), (12, 15)
"""How much a steady sound may be raised, by its own loudness."""
FLUTTER, MOST_FOR_EVENTS = 4.0, 15.0
"""A sound that stands out from its background by more than the first may be raised further."""
FAINT_FILM = (-14, -4), (0, 4)
"""The last gain of a film that has only held sound, by how far it is from its loudness."""


class Scene(NamedTuple):
    """Clips that touch, and so keep one gain."""

    loudness: float
    """Of its voices if it has any, as recorded."""
    gain: float
    is_held: bool = False
    """Whether it stays quieter than other sound, since it would be a roar."""


def levelled(timeline: vsum.Timeline, target: float, services: vsum.Services) -> vsum.Timeline:
    steps = steps_of(timeline, services)
    pieces = _levelled_music(timeline.music, steps, target, services)
    music = music_at(steps.times, pieces, services)
    voiced = steps.speech | steps.cheers
    cuts = [not clip.pick.touches(before.pick) for before, clip in pairwise(timeline.clips)]
    scene_of = np.cumsum([0, *cuts])
    divisions = np.flatnonzero(np.diff(scene_of[steps.clips])) + 1
    parts = (np.split(one, divisions) for one in (steps.powers, voiced, music))
    scenes = [
        _scene(powers, voices, under, target) for powers, voices, under in zip(*parts, strict=True)
    ]
    own, gains, held = (np.array(column)[scene_of] for column in zip(*scenes, strict=True))
    is_heard = own > SILENT_LUFS
    if not is_heard.any() and not music.any():
        return timeline

    def shortfall() -> float:
        return target - integrated_loudness(steps.gained(gains) + np.where(voiced, 0, music))

    last = shortfall()
    if held[is_heard].all() and not music.any():
        last = float(np.interp(-last, *FAINT_FILM))
        target += last - shortfall()
    # Much faint sound would pull the measure down, and so push the rest too high. Fainter still,
    # it counts as a pause.
    for _ in range(int(MOST_RAISED)):
        if (own + gains)[is_heard].max(initial=SILENT_LUFS) + last <= target + LOUDEST_CLIP:
            break
        if not held.any() or held[is_heard].all():
            break
        gains[held] -= 1
        last = shortfall()
    clips = (
        replace(clip, gain=round(clip.gain + float(gain + last) * bool(counts), 1))
        for clip, gain, counts in zip(timeline.clips, gains, is_heard, strict=True)
    )
    pieces = [one._replace(gain=round(one.gain + last, 1)) for one in pieces]
    return replace(timeline, clips=tuple(clips), music=tuple(pieces), loudness=round(target, 1))


def _levelled_music(
    music: tuple[vsum.Music, ...], steps: Steps, target: float, services: vsum.Services
) -> list[vsum.Music]:
    """Give each file one gain, by the parts of it that are played."""
    gains = {}
    for path in {one.path for one in music}:
        played = [one._replace(gain=0) for one in music if one.path == path]
        own = integrated_loudness(music_at(steps.times, played, services))
        gains[path] = min(target - own, MOST_RAISED) if own > SILENT_LUFS else 0
    return [one._replace(gain=one.gain + gains[one.path]) for one in music]


def _scene(powers: vsum.Floats, voiced: vsum.Mask, music: vsum.Floats, target: float) -> Scene:
    has_music = bool(music.any())
    if (voice := integrated_loudness(powers[voiced])) > SILENT_LUFS:
        gain = min(target - voice, MOST_RAISED)
        loudest_rest = target + (BESIDE_VOICES_UNDER_MUSIC if has_music else BESIDE_VOICES)
        excess = integrated_loudness(powers * ~voiced) + gain - loudest_rest
        return Scene(voice, gain - float(np.clip(excess, 0, MOST_YIELDED)))
    own, aim = integrated_loudness(powers), target + OTHER_SOUND
    if has_music:
        aim = float(np.clip(lufs(music.mean()) - target, QUIETEST_MUSIC, 0)) + target + UNDER_MUSIC
    prominence = own - background(powers)
    lift = np.interp(own, *STEADY_LIFT) + np.clip(prominence - FLUTTER, 0, MOST_FOR_EVENTS)
    return Scene(own, float(min(aim - own, lift)), bool(lift < aim - own))
