"""Finding the photos that were taken together of one thing, and the best of them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import vsum

HELD, RETAKEN = 1.0, 10.0
"""Seconds between photos with the shutter held down, and between tries at the same photo."""
ALIKE_IF_HELD, ALIKE_IF_RETAKEN = 0.5, 0.7
"""The likeness from which such photos are of one burst."""


class _Look(NamedTuple):
    layout: vsum.Floats
    palette: vsum.Floats
    sharpness: float

    @classmethod
    def of(cls, photo: vsum.Segment) -> Self:
        samples = photo.samples
        cells = samples["thumbnail"][0].reshape(6, 6, 8, 8).mean(axis=(1, 3)).ravel()
        layout, palette = map(vsum.unit_length, (cells - cells.mean(), samples["palette"][0]))
        return cls(layout, palette, float(samples["tenengrad"][0]))

    def likeness(self, other: Self) -> float:
        """From about 0 to 1. The layout is coarse, so that a hand's movement hardly counts."""
        return float((self.layout @ other.layout) * (self.palette @ other.palette))


def bursts(segments: Sequence[vsum.Segment]) -> list[list[int]]:
    """Return the rows of each burst of two photos or more, the sharpest first."""
    began = {row: one.source.began for row, one in enumerate(segments) if one.source.is_photo}
    times = {row: moment.timestamp() for row, moment in began.items() if moment}
    groups, looks = list[list[int]](), dict[int, _Look]()

    def look(row: int) -> _Look:
        if row not in looks:
            looks[row] = _Look.of(segments[row])
        return looks[row]

    def belongs(row: int, group: Sequence[int]) -> bool:
        gap, last = times[row] - times[group[-1]], group[-1]
        is_dated = segments[row].source.is_dated and segments[last].source.is_dated
        if is_dated and gap <= HELD and look(row).likeness(look(last)) >= ALIKE_IF_HELD:
            return True
        # Against the first, or a walk with a photo at every step would be one burst.
        return gap <= RETAKEN and look(row).likeness(look(group[0])) >= ALIKE_IF_RETAKEN

    for row in sorted(times, key=times.__getitem__):
        if groups and belongs(row, groups[-1]):
            groups[-1].append(row)
        else:
            groups.append([row])
    return [sorted(rows, key=lambda row: -look(row).sharpness) for rows in groups if len(rows) > 1]
