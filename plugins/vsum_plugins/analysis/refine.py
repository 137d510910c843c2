"""Refinement as in Taylor's thesis: split, trim, drop and merge. Long segments are divided."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

import vsum

Span = tuple[int, int]
SHORTEST_FILE = 0.9
"""Seconds. A whole file, such as a Live Photo's, is no remnant."""

# The thesis lets short faults through (split_at 2.5, bridge 0.5). One bad second spoils a pick.
OPTIONS = {"split_at": 0.0, "bad_share": 0.3, "bridge": 0.0, "remnant": 3.3}
OPTIONS |= {"shortest": 1.55, "longest": 8.0}


@vsum.hookimpl(tryfirst=True)  # other refiners start from the spans that are fit to show
def vsum_refine(
    spans: Sequence[Span],
    samples: vsum.Samples,
    bad: vsum.Mask,
    cuts: vsum.Mask,
    options: vsum.Options,
) -> list[Span]:
    edges, given = samples.edges, set(spans)
    spans = trim(split(spans, edges, bad, options["split_at"]), bad)
    spans = drop(spans, edges, bad, options["bad_share"])

    def is_short(span: Span) -> bool:
        """A remnant beside a fault or a cut must be longer than what the segmenter meant."""
        first, last = span
        is_remnant = span not in given or cuts[last - 1] or (first and cuts[first - 1])
        return bool(edges[last] - edges[first] < options["remnant" if is_remnant else "shortest"])

    spans = merge(spans, edges, cuts, is_short, options["bridge"])
    if spans != [(0, len(samples))] or edges[0] > 0 or edges[-1] < SHORTEST_FILE:
        spans = [(a, b) for a, b in spans if edges[b] - edges[a] >= options["shortest"]]
    return [part for span in spans for part in divide(span, edges, options)]


def split(spans: Sequence[Span], edges: vsum.Floats, bad: vsum.Mask, seconds: float) -> list[Span]:
    """Split where a run of labelled samples begins that lasts at least `seconds`."""
    result: list[Span] = []
    for first, last in spans:
        runs = (vsum.runs(bad[first:last]) + first).tolist()
        points = [a for a, b in runs if a > first and edges[b] - edges[a] >= seconds]
        result += pairwise([first, *points, last])
    return result


def trim(spans: Sequence[Span], bad: vsum.Mask) -> list[Span]:
    good = (np.flatnonzero(~bad[first:last]) + first for first, last in spans)
    return [(int(rows[0]), int(rows[-1]) + 1) for rows in good if len(rows)]


def drop(spans: Sequence[Span], edges: vsum.Floats, bad: vsum.Mask, share: float) -> list[Span]:
    spoiled = np.append(0, np.cumsum(np.diff(edges) * bad))
    return [(a, b) for a, b in spans if spoiled[b] - spoiled[a] <= share * (edges[b] - edges[a])]


def merge(
    spans: Sequence[Span],
    edges: vsum.Floats,
    cuts: vsum.Mask,
    is_short: Callable[[Span], bool],
    bridge: float,
) -> list[Span]:
    """Join each short span to the neighbours within `bridge` seconds, unless a cut parts them."""
    result: list[Span] = []
    for before, span in pairwise([(0, 0), *spans]):
        if (
            result
            and (is_short(before) or is_short(span))
            and edges[span[0]] - edges[before[1]] <= bridge
            and not cuts[before[1] - 1 : span[0]].any()
        ):
            result[-1] = (result[-1][0], span[1])
        else:
            result.append(span)
    return result


def divide(span: Span, edges: vsum.Floats, options: vsum.Options) -> list[Span]:
    """Cut a long span into even parts: a steady take has no change points to go by."""
    first, last = span
    start, end = edges[first], edges[last]
    parts = min(int(np.ceil((end - start) / max(options["longest"], 1) - 0.02)), last - first)
    # In a sparse survey, one sample is too little to judge a segment by.
    shortest = max(options["shortest"], 1.4 * (end - start) / (last - first))
    points = [first]
    for time in np.linspace(start, end, max(parts, 1), endpoint=False)[1:]:
        point = int(np.abs(edges[first:last] - time).argmin()) + first
        if min(edges[point] - edges[points[-1]], end - edges[point]) >= shortest:
            points.append(point)
    return list(pairwise([*points, last]))
