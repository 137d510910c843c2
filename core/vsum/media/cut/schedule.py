"""When each frame of the summary is decoded and shown, in whole ticks."""

import heapq
import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

import numpy as np

from vsum.media.cut.plan import Copy, PlannedPick
from vsum.media.probing.reordering import depth

COARSEST_CLOCK, FINEST_CLOCK, COMMON_CLOCK = 10_000, 1_000_000, 360_000  # ticks a second


class FrameSchedule:
    def __init__(self, picks: Sequence[PlannedPick], reordering: int) -> None:
        """`reordering` is how many frames the encoder may hold back."""
        self.picks = picks
        clock = math.lcm(*(pick.source.index.time_base.denominator for pick in picks))
        clock = COMMON_CLOCK if clock > FINEST_CLOCK else clock * -(-COARSEST_CLOCK // clock)
        self.time_base = Fraction(1, clock)
        self._scales = [float(pick.source.index.time_base * clock) for pick in picks]
        lengths = (
            max(round((pick.end - int(pick.ticks[0])) * scale), 1)
            for pick, scale in zip(picks, self._scales, strict=True)
        )
        self.edges = list(accumulate(lengths, initial=0))
        """Where each pick starts, and then where the last ends."""
        self.seconds = float(self.edges[-1] * self.time_base)
        shown = (
            edge + np.rint((pick.ticks - pick.ticks[0]) * scale).astype(np.int64)
            for pick, scale, edge in zip(picks, self._scales, self.edges, strict=False)
        )
        self._shown = np.concatenate([*shown, self.edges[-1:]])
        # The nth packet is decoded when the frame `delay` before it is shown; never two at once.
        copies = (run for pick in picks for run in pick.runs if isinstance(run, Copy))
        orders = (run.ticks.argsort(kind="stable") for run in copies)
        delay = max([reordering, *(depth(order.argsort()) for order in orders)])
        self._delay, self._waiting, self._turn = delay, list[int](), -1
        step = max(int(np.median(np.diff(self._shown))), 1)
        decoded = np.concatenate([np.arange(-delay, 0) * step, self._shown])
        places = np.arange(len(decoded))
        self._decoded = np.minimum.accumulate((decoded - places)[::-1])[::-1] + places

    def shown(self, pick: int, tick: int) -> tuple[int, int]:
        """Return when a frame of a pick is shown, and for how long."""
        first = int(self.picks[pick].ticks[0])
        time = self.edges[pick] + round((tick - first) * self._scales[pick])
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
