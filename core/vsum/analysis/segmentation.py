"""From samples to ranges: segment and refine around the faults, and account for every second."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from vsum.analysis.faults import FaultFinder, Faults, of_next
from vsum.analysis.sampling import DESCRIBING
from vsum.engine import Engine
from vsum.host.calls import HookCall
from vsum.model.flags import CUT, SHORT
from vsum.model.samples import Samples

STAGES = *DESCRIBING, "vsum_label_frames", "vsum_pardon", "vsum_detect_cuts", "vsum_refine"


class FlaggedRange(NamedTuple):
    start: float
    end: float
    flags: tuple[str, ...]
    inspected: bool


def layout_calls(engine: Engine) -> list[HookCall]:
    """Return every call on which a layout depends."""
    return [engine.hooks.segmenter, *(call for hook in STAGES for call in engine.hooks.of(hook))]


def lay_out_survey(finder: FaultFinder, is_final: bool) -> list[FlaggedRange]:
    """Tile a source with ranges. Unless `is_final`, cuts are guesses that only part segments."""
    engine, samples = finder.engine, finder.survey
    faults, segmenter = finder.in_survey(is_final), engine.hooks.segmenter
    points = segmenter.indices(segmenter(engine.monitor, samples=samples), len(samples))
    spans = _spans(engine, samples, points, faults)
    # A guess must cost no footage, so take back those that left a piece too short to offer.
    stranded = ~faults.bad
    for first, last in spans:
        stranded[first:last] = False
    if (costly := faults.cuts & ~faults.final & (stranded | of_next(stranded))).any():
        spans = _spans(engine, samples, points, faults._replace(cuts=faults.cuts & ~costly))
    edges = samples.edges.tolist()
    return [
        FlaggedRange(edges[first], edges[last], names, bool(faults.final[first:last].all()))
        for first, last, names in _tiling(engine, spans, set(points), faults)
    ]


def lay_out_segment(
    finder: FaultFinder, closer: Samples, probed: Samples | None
) -> list[FlaggedRange]:
    """Tile one segment, from the samples at all its stops and perhaps at some probes.

    The last of the closer samples lies at the segment's end, unless the source ends there.
    """
    faults, edges = finder.in_segment(closer, probed), closer.edges.tolist()
    spans = _spans(finder.engine, closer, [], faults)
    tiles = _tiling(finder.engine, spans, set(), faults)
    return [FlaggedRange(edges[first], edges[last], names, True) for first, last, names in tiles]


def _spans(
    engine: Engine, samples: Samples, points: list[int], faults: Faults
) -> list[tuple[int, int]]:
    """Divide the samples at change points and cuts, and let the refiners say what to offer."""
    bad, cuts = faults.bad, faults.cuts
    starts = sorted({0, len(samples), *points, *(np.flatnonzero(cuts[:-1]) + 1).tolist()})
    spans = list(pairwise(starts))
    for call in engine.hooks.of("vsum_refine"):
        found = call(engine.monitor, spans=spans, samples=samples, bad=bad, cuts=cuts)
        ends = call.indices(found, len(samples) + 1, pairs=True)
        spans = list(zip(ends[::2], ends[1::2], strict=True))
        if ends != sorted(ends) or any(first == last for first, last in spans):
            raise call.fault("returned spans that are empty, out of order or overlapping")
    return spans


def _tiling(
    engine: Engine, spans: Sequence[tuple[int, int]], points: set[int], faults: Faults
) -> list[tuple[int, int, tuple[str, ...]]]:
    """Add what lies between the spans, grouped by why it was left out."""
    count, cut, idle = len(faults.cuts), {CUT.name}, engine.hooks.idle_flags

    def reasons(row: int) -> tuple[str, ...]:
        names = {name for name, on in faults.flags.items() if on[row]}
        # A fault looks like a cut where it begins, and a black picture is also a still one.
        return tuple(sorted(names - cut - idle or names - cut or names or {SHORT.name}))

    tiles: list[tuple[int, int, tuple[str, ...]]] = [(first, last, ()) for first, last in spans]
    for (_, gap_start), (gap_end, _) in pairwise([(0, 0), *spans, (count, count)]):
        for names, group in groupby(range(gap_start, gap_end), reasons):
            rows = list(group)
            inner = [row for row in rows[2:-1] if row in points]
            tiles += [(a, b, names) for a, b in pairwise([rows[0], *inner, rows[-1] + 1])]
    return sorted(tiles)
