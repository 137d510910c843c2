"""A film's music as an editor holds it: clips on tracks, in frames of the timeline."""

from fractions import Fraction
from pathlib import PurePath
from typing import NamedTuple

import vsum
from vsum_plugins.writers.finishing import Fades, fades_within
from vsum_plugins.writers.paths import music_paths

SAMPLE_RATE = 48000


class MusicFile(NamedTuple):
    number: int
    path: PurePath
    samples: int


class MusicClip(NamedTuple):
    file: MusicFile
    frames: range
    """Of the timeline, counted from 0."""
    offset: int
    """Samples into the file."""
    fades: Fades
    gains: list[tuple[int, float]]
    """Frames of the clip, each with its gain in dB. There is only one unless the music dips."""


def music_tracks(
    summary: vsum.Summary, output: vsum.Output, rate: Fraction, length: int, monitor: vsum.Monitor
) -> list[list[MusicClip]]:
    """Return tracks of at most `length` frames. Clips that overlap are on different ones."""
    if not (film := summary.timeline) or not film.music:
        return []
    from vsum.media import music_batches

    files, tracks = {}, list[list[MusicClip]]()
    for number, (path, linked) in enumerate(music_paths(summary, output, monitor).items()):
        samples = sum(batch.shape[1] for batch in music_batches(path, rate=SAMPLE_RATE))
        files[path] = MusicFile(number, linked, samples)
    for music in sorted(film.music, key=lambda one: one.start):
        if (clip := _clip(music, files[music.path], film, rate, length)).frames:
            free = (track for track in tracks if track[-1].frames.stop <= clip.frames.start)
            if (track := next(free, None)) is None:
                tracks.append(track := [])
            track.append(clip)
    return tracks


def _clip(
    music: vsum.Music, file: MusicFile, film: vsum.Timeline, rate: Fraction, length: int
) -> MusicClip:
    import numpy as np

    first = round(music.start * rate)
    offset = max(round((music.offset + first / rate - music.start) * SAMPLE_RATE), 0)
    room = int((file.samples - offset) * rate / SAMPLE_RATE)
    frames = range(first, min(round((music.start + music.duration) * rate), first + room, length))
    rise = max(music.fade_in, film.fade_in - music.start)
    fall = max(music.fade_out, film.fade_out - float((length - frames.stop) / rate))
    points = {round(time * rate) - first: gain for time, gain in film.ducking} or {0: 0.0}
    places = sorted({0, len(frames) - 1, *(at for at in points if 0 < at < len(frames))})
    levels = (music.gain + np.interp(places, [*points], [*points.values()])).round(1).tolist()
    gains = list(zip(places, levels, strict=True))[: 1 if len(set(levels)) == 1 else None]
    return MusicClip(file, frames, offset, fades_within(len(frames), rate, rise, fall), gains)
