"""Laying a film's music under its footage, as one stereo sound."""

from collections.abc import Iterator
from contextlib import ExitStack, closing

import numpy as np

from vsum.base.arrays import Floats
from vsum.media.cut.sound_joins import CLICK, faded, joined, sample_edges
from vsum.media.cut.video_plan import VideoPlan
from vsum.media.decode.music import music_batches
from vsum.media.decode.pool import ReaderPool
from vsum.media.decode.sound import Sound
from vsum.media.decode.stereo import RATE, stereo_batches
from vsum.model.timeline import Music


def mixed(plan: VideoPlan, readers: ReaderPool) -> Iterator[Sound]:
    edges, timeline = np.array(sample_edges(plan, RATE)) / RATE, plan.timeline
    times, ducking = np.array(timeline.ducking or [(0.0, 0.0)]).T
    # A pick lasts whole frames, so its words may come a little before or after their listed time.
    times = np.interp(times, plan.played.edges, edges)
    ends = edges[-1], max(timeline.fade_in, CLICK), max(timeline.fade_out, CLICK)
    with ExitStack() as stack:
        stretches, at = [stack.enter_context(closing(_Stretch(one))) for one in timeline.music], 0
        for sound in joined(plan, readers, stereo_batches, RATE):
            for stretch in stretches:
                first, music = stretch.until(at + sound.shape[1])
                if music.size:
                    when = (first + np.arange(music.shape[1])) / RATE
                    gains = np.minimum(stretch.fades(when), _eased(faded(when, *ends)) ** 2)
                    gains *= amplitude(stretch.music.gain + np.interp(when, times, ducking))
                    sound[:, first - at :][:, : len(when)] += music * gains.astype(np.float32)
            at += sound.shape[1]
            yield sound


def amplitude(decibels: Floats) -> Floats:
    return 10 ** (decibels / 20)


def _eased(shares: Floats) -> Floats:
    """Two stretches that cross by this curve keep their loudness."""
    eased: Floats = np.sin(np.pi / 2 * shares)
    return eased


class _Stretch:
    """Hands out a stretch of music in order. Its file is open only while it plays."""

    def __init__(self, music: Music) -> None:
        self.music, self._next = music, round(music.start * RATE)
        end = music.offset + music.duration
        self._batches = music_batches(music.path, music.offset, end, RATE, "stereo")
        self._read = np.zeros((2, 0), np.float32)

    def close(self) -> None:
        self._batches.close()

    def until(self, end: int) -> tuple[int, Sound]:
        """Return what is left of it before a sample of the film, and the sample where that is."""
        first, count = self._next, max(end - self._next, 0)
        while self._read.shape[1] < count and (more := next(self._batches, None)) is not None:
            self._read = np.concatenate([self._read, more], axis=1)
        taken, self._read = self._read[:, :count], self._read[:, count:].copy()
        self._next += count
        return first, taken

    def fades(self, times: Floats) -> Floats:
        music = self.music
        rise, fall = max(music.fade_in, CLICK), max(music.fade_out, CLICK)
        return _eased(faded(times - music.start, music.duration, rise, fall))
