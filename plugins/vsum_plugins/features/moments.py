"""Which samples the trained rankers look at: those nearest to every other second of the source.

The survey is denser in some footage than in other. On a fixed grid, a feature sees much the same
frames, and as many, whatever the keyframes and however long the run.
"""

import numpy as np

import vsum

SPACING = 2.0


def grid_rows(times: vsum.Floats, start: float, end: float) -> vsum.Ints:
    """Return the samples nearest to the grid's points from `start` to `end`: at least one."""
    first, last = np.ceil((np.array([start, end]) - 0.25) / SPACING)
    # Count the points up to each midpoint. A clock may jump by years, so the grid is never built.
    reached = np.floor((times[1:] + times[:-1]) / 2 / SPACING) + 1
    counts = np.concatenate([[first], reached, [np.inf]]).clip(first, max(last, first + 1))
    return np.flatnonzero(np.diff(counts))


def moments(segment: vsum.Segment) -> list[vsum.Pixels]:
    """Return a segment's pictures on the grid."""
    samples = segment.samples
    rows = grid_rows(samples.times, segment.start, segment.end).tolist()
    return [samples.part(row, row + 1).pictures()[0] for row in rows]
