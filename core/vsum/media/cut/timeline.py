"""Where each frame falls in the summary. Every time is a whole number of ticks."""

from __future__ import annotations

import heapq
import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

import numpy as np

from vsum.media.cut.plan import Clip, Copy

COARSEST_CLOCK, FINEST_CLOCK, COMMON_CLOCK = 10_000, 1_000_000, 360_000  # ticks a second


class Timeline:
    def __init__(self, clips: Sequence[Clip], reordering: int) -> None:
        """`reordering` is how many frames the encoder may hold back."""
        self.clips = clips
        clock = math.lcm(*(clip.source.index.time_base.denominator for clip in clips))
        clock = COMMON_CLOCK if clock > FINEST_CLOCK else clock * -(-COARSEST_CLOCK // clock)
        self.time_base = Fraction(1, clock)
        self._scales = [float(clip.source.index.time_base * clock) for clip in clips]
        lengths = (
            max(round((clip.end - int(clip.ticks[0])) * scale), 1)
            for clip, scale in zip(clips, self._scales, strict=True)
        )
        self.edges = list(accumulate(lengths, initial=0))
        """Where each clip starts, and then where the last ends."""
        shown = np.concatenate(
            [
                edge + np.rint((clip.ticks - clip.ticks[0]) * scale).astype(np.int64)
                for clip, scale, edge in zip(clips, self._scales, self.edges, strict=False)
            ]
        )
        self._shown = np.append(shown, self.edges[-1])
        # The nth packet is decoded when the frame `delay` before it is shown; never two at once.
        delay = max([reordering, *(_delay(run) for clip in clips for run in clip.runs)])
        self._delay, self._waiting, self._turn = delay, list[int](), -1
        step = max(int(np.median(np.diff(self._shown))), 1)
        decoded = np.concatenate([np.arange(-delay, 0) * step, self._shown])
        places = np.arange(len(decoded))
        self._decoded = np.minimum.accumulate((decoded - places)[::-1])[::-1] + places

    @property
    def seconds(self) -> float:
        return float(self.edges[-1] * self.time_base)

    def shown(self, clip: int, tick: int) -> tuple[int, int]:
        """Return when a frame of a clip is shown, and for how long."""
        first = int(self.clips[clip].ticks[0])
        time = self.edges[clip] + round((tick - first) * self._scales[clip])
        after = min(int(self._shown.searchsorted(time, "right")), len(self._shown) - 1)
        return time, max(int(self._shown[after]) - time, 1)

    def next_decoded(self, shown: int) -> int:
        """Return when the summary's next packet is decoded, given when it is shown."""
        heapq.heappush(self._waiting, shown)
        self._turn += 1
        if len(self._waiting) > self._delay:  # skip the turns of any frames that were lost
            place = int(self._shown.searchsorted(heapq.heappop(self._waiting)))
            self._turn = max(self._turn, place + self._delay)
        listed = min(self._turn, len(self._decoded) - 1)
        return int(self._decoded[listed]) + self._turn - listed


def _delay(run: object) -> int:
    if not isinstance(run, Copy):
        return 0
    order = np.argsort(run.ticks, kind="stable")
    return int((order - np.arange(len(order))).max())
