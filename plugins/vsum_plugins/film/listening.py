"""What `level` and `voices` know of a film's sound, in steps of a tenth of a second."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import vsum
from vsum.media import LOUDNESS_STEP, footage_powers, music_powers
from vsum_plugins.film.voicing import runs_of, voices_in


class Steps(NamedTuple):
    """Each array has one entry for each step."""

    times: vsum.Floats
    """Of their middles, in the film."""
    clips: vsum.Ints
    powers: vsum.Floats
    """Of the footage, before any gain."""
    speech: vsum.Mask
    cheers: vsum.Mask
    """Laughter and applause."""

    def gained(self, gains: Sequence[float] | vsum.Floats) -> vsum.Floats:
        """Return the powers, given each clip's gain."""
        powers: vsum.Floats = self.powers * 10 ** (np.array(gains)[self.clips] / 10)
        return powers

    def spans(self, mask: vsum.Mask, pause: float) -> list[tuple[float, float]]:
        """Return when a mask is true, with pauses of up to some seconds."""
        half = LOUDNESS_STEP / 2
        return [
            (float(self.times[run.start]) - half, float(self.times[run.stop - 1]) + half)
            for run in runs_of(mask, pause)
        ]


def steps_of(timeline: vsum.Timeline, services: vsum.Services) -> Steps:
    def listen(number: int) -> tuple[vsum.Array, ...]:
        powers = _pick_powers(pick := timeline.clips[number].pick, services)
        times = edges[number] + (np.arange(len(powers)) + 0.5) * LOUDNESS_STEP
        return times, np.full(len(powers), number), powers, *voices_in(pick, powers)

    edges = timeline.edges
    each = services.map(listen, range(len(timeline.clips)))
    return Steps(*map(np.concatenate, zip(*each, strict=True)))


def _pick_powers(pick: vsum.Segment, services: vsum.Services) -> vsum.Floats:
    def measure() -> vsum.Columns:
        with services.reader(pick.source) as reader:
            return {"powers": footage_powers(reader, pick.start, pick.end)}

    powers = np.zeros(max(round(pick.duration / LOUDNESS_STEP), 1))
    if pick.source.has_sound:
        found = services.remember(["loudness", pick], measure, hold=True)["powers"][: len(powers)]
        powers[: len(found)] = found
    return powers


def music_at(
    times: vsum.Floats, music: Sequence[vsum.Music], services: vsum.Services
) -> vsum.Floats:
    """Return the power of some music, with its gains, at times of the film."""
    files, total = {}, np.zeros(len(times))
    for path in {one.path for one in music}:
        end = max(one.offset + one.duration for one in music if one.path == path)
        key = ["loudness", path, round(end, 3)]
        files[path] = services.remember(key, partial(_file_powers, path, end), hold=True)["powers"]
    for one in music:
        since, powers = times - one.start, files[one.path]
        steps = ((one.offset + since) / LOUDNESS_STEP).astype(int)
        plays = (since >= 0) & (since < one.duration) & (steps < len(powers))
        total[plays] += powers[steps[plays]] * 10 ** (one.gain / 10)
    return total


def _file_powers(path: Path, end: float) -> vsum.Columns:
    return {"powers": music_powers(path, end)}
