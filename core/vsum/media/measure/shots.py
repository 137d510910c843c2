"""Finding hard cuts to the frame, by comparing each frame with its neighbours."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from math import inf
from statistics import median

import numpy as np
from av.video.reformatter import VideoReformatter

from vsum.media.decode.reader import Reader
from vsum.media.measure.flashes import FLASH, Glimpse, glimpse, is_much_brighter, without_flashes
from vsum.media.measure.matching import mismatch
from vsum.media.measure.motion import overlap, shift_between
from vsum.model.source import EDGE

NEARBY = 3
"""Steps from frame to frame, on either side, from which a cut must stand out."""
LEAST_CHANGE, GREAT_CHANGE = 1.5, 12.0
"""Mean differences in grey levels: no cut is below the first, and any may be above the second."""
RELIT = 4.0
"""The median difference above which the light may have changed, and with it the shadows."""
JUMP, JUMP_IF_RELIT = 0.15, 0.4
"""The least mismatch of a cut within one scene."""
UNRELATED, MARGIN = 0.62, 0.2
"""The least mismatch of two different scenes, and by how much it must exceed that of the action."""


@dataclass
class _Step:
    """From one frame to the next."""

    before: Glimpse
    after: Glimpse

    @property
    def seconds(self) -> float:
        return self.after.time - self.before.time

    @cached_property
    def change(self) -> float:
        return float(np.abs(self.after.grey - self.before.grey).mean())

    @cached_property
    def mismatch(self) -> float:
        before, after = self.before.grey, self.after.grey
        if (unmoved := mismatch(before, after)) < JUMP_IF_RELIT:
            return unmoved
        # A jolt carries the whole picture further than a block is searched for.
        down, right = shift_between(before, after)[0].round().astype(int).tolist()
        if not (down or right):
            return unmoved
        return min(unmoved, mismatch(before[overlap(-down, -right)], after[overlap(down, right)]))


def find_cuts(
    reader: Reader, start: float, end: float, check: Callable[[], None]
) -> Iterator[float]:
    """Yield the first frame's time of each shot that begins after `start`, up to and at `end`.

    Decodes only as far as the caller reads, and holds only a few small frames.
    """
    scaler = VideoReformatter()

    def cuts_from(time: float) -> Iterator[_Step]:
        frames = reader.frames(time, inf, check)
        return _cuts(without_flashes(glimpse(scaler, one, reader.time(one)) for one in frames), end)

    cuts = cuts_from(start)
    if (first := next(cuts, None)) is None:
        return
    cuts = chain([first], cuts)
    if start and first.before.time < start + FLASH and is_much_brighter(first.before, first.after):
        # It may be the end of a flash. Only now are earlier frames worth the GOP that they cost.
        cuts = cuts_from(start - 2 * FLASH)
    yield from (step.after.time for step in cuts if step.after.time > start + EDGE)


def _cuts(frames: Iterable[Glimpse], end: float) -> Iterator[_Step]:
    window: deque[_Step | None] = deque([None] * 2 * NEARBY, maxlen=2 * NEARBY + 1)
    for newest in chain((_Step(*pair) for pair in pairwise(frames)), [None] * NEARBY):
        window.append(newest)
        if step := window[NEARBY]:
            earlier, later = [*window][:NEARBY], [*window][NEARBY + 1 :]
            if step.after.time > end + EDGE:
                return
            if _is_cut(step, [*filter(None, earlier)], [*filter(None, later)]):
                yield step


def _is_cut(step: _Step, earlier: list[_Step], later: list[_Step]) -> bool:
    nearby = earlier + later
    usual_change = median([other.change for other in nearby] or [0])
    if step.change < min(max(1.5 * usual_change, LEAST_CHANGE), GREAT_CHANGE):
        return False  # this spares most frames the matching
    is_relit = np.median(np.abs(step.after.grey - step.before.grey)) > RELIT
    if step.mismatch < (JUMP_IF_RELIT if is_relit else JUMP):
        return False
    # Across dropped frames or a flash, the action has gone further.
    usual_seconds = max((other.seconds for other in nearby), default=inf)
    further = max(step.seconds / max(usual_seconds, EDGE), 1) ** 0.7
    # The second largest, since the largest may be the other end of a brief shot.
    action = further * sorted([0.0, 0.0, *(other.mismatch for other in nearby)])[-2]
    if step.mismatch > min(JUMP + 2 * action, max(UNRELATED, action + MARGIN)):
        return True
    # No action goes from calm to unrecognisable in one step, however wild the other side is.
    sides = [max(one.mismatch for one in side) for side in (earlier, later) if len(side) == NEARBY]
    return bool(step.mismatch > UNRELATED + further * min(sides, default=1))
