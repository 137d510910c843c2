"""Moving the ends of a segment, or a point within it, from frame to frame."""

import numpy as np

from vsum.base.arrays import Floats, Mask
from vsum.model.segment import Segment
from vsum.model.source import EDGE

REACH = 30.0
"""How many seconds beyond the segment a handle can go in one edit."""


class Handles:
    """Cuts between frames: a segment's two ends or, for a split, one point inside it."""

    def __init__(self, segment: Segment, times: Floats, keys: Mask, *, split: bool) -> None:
        """`times` and `keys` describe the frames up to `REACH` seconds around the segment."""
        self.segment, self.active = segment, 0
        if segment.end + REACH >= segment.source.duration:
            times, keys = np.append(times, segment.source.duration), np.append(keys, True)
        self._times, self._keys = times, keys
        ends = np.searchsorted(times, [segment.start - EDGE, segment.end - EDGE]).tolist()
        self._first, self._last = (min(end, len(times) - 1) for end in ends)
        self._limits = (self._first + 1, self._last - 1) if split else (0, len(times) - 1)
        self._at = [self._middle()] if split else [self._first, self._last]

    @property
    def can_move(self) -> bool:
        return self._limits[0] <= self._limits[1] and len(self._times) > 1

    @property
    def times(self) -> list[float]:
        """Where each handle cuts. An end that has not moved is exactly where it was."""
        unmoved = {self._first: self.segment.start, self._last: self.segment.end}
        return [unmoved.get(at, float(self._times[at])) for at in self._at]

    @property
    def on_keyframes(self) -> list[bool]:
        return [bool(self._keys[at]) for at in self._at]

    @property
    def frames(self) -> tuple[float, float]:
        """The first and last frame that is kept or, for a split, those on either side of it."""
        at = self._at
        one, other = (at[0], at[1] - 1) if len(at) == 2 else (at[0] - 1, at[0])
        return float(self._times[one]), float(self._times[max(other, 0)])

    def keyframes(self, start: float, end: float) -> Floats:
        return self._times[self._keys & (self._times >= start) & (self._times <= end)]

    def move(self, step: int, *, to_keyframe: bool = False) -> bool:
        """Move the active handle back (-1) or on (1). Return whether there was room."""
        (low, high), at = self._room(), self._at[self.active]
        ahead = np.arange(at + 1, high + 1) if step > 0 else np.arange(at - 1, low - 1, -1)
        ahead = ahead[self._keys[ahead]] if to_keyframe else ahead
        if len(ahead):
            self._at[self.active] = int(ahead[0])
        return bool(len(ahead))

    def move_to(self, time: float) -> bool:
        """Move the active handle to the cut that is nearest to a time, if there is room."""
        (low, high), at = self._room(), int(abs(self._times - time).argmin())
        is_in_reach = bool(self._times[0] - EDGE <= time <= self._times[-1] + EDGE)
        if has_room := is_in_reach and low <= at <= high:
            self._at[self.active] = at
        return has_room

    def _room(self) -> tuple[int, int]:
        low, high = self._limits
        if len(self._at) == 2:
            return (self._at[0] + 1, high) if self.active else (low, self._at[1] - 1)
        return low, high

    def _middle(self) -> int:
        """Start a split on the most central keyframe, so that both parts can be copied."""
        middle = (self._first + self._last) // 2
        inner = [at for at in range(self._first + 1, self._last) if self._keys[at]]
        return min(inner, key=lambda at: abs(at - middle), default=middle)
