"""From samples to stretches: label, find cuts, segment and refine, and account for every second."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from vsum import highlights
from vsum.arrays import Mask
from vsum.engine import Engine
from vsum.plugin import Plugin
from vsum.samples import Samples
from vsum.source import Source
from vsum.stops import FURTHEST, Stops

STAGES = ("vsum_describe_frames", "vsum_label_frames", "vsum_detect_cuts", "vsum_refine")
AWKWARD = frozenset({"cut", "short"})
"""Flags that say nothing against the picture: such a stretch is only awkward to use."""


class Stretch(NamedTuple):
    start: float
    end: float
    flags: tuple[str, ...]
    inspected: bool


def layout_plugins(engine: Engine) -> list[Plugin]:
    """Return every plugin on which a layout depends."""
    return [engine.segmenter, *(one for hook in STAGES for one in engine.registry.active(hook))]


def lay_out(
    engine: Engine, source: Source, stops: Stops, survey: Samples, closer: Samples | None = None
) -> list[Stretch]:
    """Tile a source's survey with stretches or, given `closer` samples, one inspected segment.

    The last of the closer samples lies at the segment's end, unless the source ends there.
    """
    samples = survey if closer is None else closer
    seen = np.diff(samples.stops, append=len(stops)) == 1  # no unseen stop before the next sample
    if closer is not None:
        seen[:] = True
    cuts = _cuts(engine, samples, survey)
    cut_at_end = cuts & np.append(samples["scene_key"][1:] > 0, False)
    flags = _interval_flags(source, samples, _labels(engine, samples, survey), seen, cut_at_end)
    flags["cut"] = cuts & seen & ~cut_at_end
    bad = np.any(list(flags.values()), axis=0)
    points = [] if closer is not None else _change_points(engine, samples)
    starts = sorted({0, len(samples), *points, *(np.flatnonzero(cuts[:-1]) + 1).tolist()})
    spans = _refined(engine, list(pairwise(starts)), samples, bad, cuts)
    edges = samples.edges.tolist()
    return [
        Stretch(edges[first], edges[last], names, bool(seen[first:last].all()))
        for first, last, names in _tiling(spans, set(points), flags, len(samples))
    ]


def _labels(engine: Engine, samples: Samples, survey: Samples) -> dict[str, Mask]:
    hook, labels = "vsum_label_frames", {"still": np.zeros(len(samples), bool)}
    for plugin in engine.registry.active(hook):
        found = plugin.columns(hook, len(samples), engine.monitor, samples=samples, survey=survey)
        for name, values in found.items():
            labels[name] = labels.get(name, False) | (plugin.rows(hook, values, len(samples)) != 0)
    return labels


def _cuts(engine: Engine, samples: Samples, survey: Samples) -> Mask:
    hook, cuts = "vsum_detect_cuts", np.zeros(len(samples), bool)
    for plugin in engine.registry.active(hook):
        found = plugin.call(hook, engine.monitor, samples=samples, survey=survey)
        cuts |= plugin.rows(hook, found, len(samples)) != 0
    return cuts


def _interval_flags(
    source: Source, samples: Samples, labels: dict[str, Mask], seen: Mask, cut_at_end: Mask
) -> dict[str, Mask]:
    """Flag the time from each sample to the next: a fault at either end may reach into it."""
    reaches_back = seen & ~cut_at_end
    flags = {name: on | (np.append(on[1:], False) & reaches_back) for name, on in labels.items()}
    # A brief event in still footage begins before its first sample, and would be too short to keep.
    still = labels["still"]
    for first, last in np.flatnonzero(np.diff(~still, prepend=False, append=False)).reshape(-1, 2):
        if last - first <= 2:
            flags["still"][max(first - 1, 0) : last] = False
    edges = samples.edges
    flags["still"] |= seen & (np.diff(edges) > 2 * FURTHEST)  # one frame, held
    for time in samples.damaged:
        flags.setdefault("damaged", np.zeros(len(samples), bool))
        flags["damaged"] |= (edges[:-1] <= time) & (time < edges[1:])
    for mark in source.highlights:
        marked = (edges[1:] > mark - highlights.BEFORE) & (edges[:-1] < mark + highlights.AFTER)
        for name in flags.keys() & {"still", "shaky"}:
            flags[name] &= ~marked
    return flags


def _change_points(engine: Engine, samples: Samples) -> list[int]:
    plugin, hook = engine.segmenter, "vsum_segment"
    return plugin.indices(hook, plugin.call(hook, engine.monitor, samples=samples), len(samples))


def _refined(
    engine: Engine, spans: Sequence[tuple[int, int]], samples: Samples, bad: Mask, cuts: Mask
) -> Sequence[tuple[int, int]]:
    hook = "vsum_refine"
    for plugin in engine.registry.active(hook):
        found = plugin.call(hook, engine.monitor, spans=spans, samples=samples, bad=bad, cuts=cuts)
        ends = plugin.indices(hook, found, len(samples) + 1, pairs=True)
        spans = list(zip(ends[::2], ends[1::2], strict=True))
        if ends != sorted(ends) or any(first == last for first, last in spans):
            raise plugin.fault(hook, "returned spans that are empty, out of order or overlapping")
    return spans


def _tiling(
    spans: Sequence[tuple[int, int]], points: set[int], flags: dict[str, Mask], count: int
) -> list[tuple[int, int, tuple[str, ...]]]:
    """Add what lies between the spans, grouped by why it was left out."""

    def reasons(row: int) -> tuple[str, ...]:
        names = {name for name, on in flags.items() if on[row]}
        # A fault looks like a cut where it begins, and a black picture is also a still one.
        return tuple(sorted(names - {"cut", "still"} or names - {"cut"} or names or {"short"}))

    tiles: list[tuple[int, int, tuple[str, ...]]] = [(first, last, ()) for first, last in spans]
    for (_, gap_start), (gap_end, _) in pairwise([(0, 0), *spans, (count, count)]):
        for names, group in groupby(range(gap_start, gap_end), reasons):
            rows = list(group)
            inner = [row for row in rows[2:-1] if row in points]
            tiles += [(a, b, names) for a, b in pairwise([rows[0], *inner, rows[-1] + 1])]
    return sorted(tiles)
