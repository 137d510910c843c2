"""`--pace`: brief shots, unless someone is talking or an action is unfinished; and strong ends."""

from __future__ import annotations

from collections.abc import Sequence

import vsum

SHORTEST, LONGEST = 2.0, 5.0
"""Seconds of a shot."""


@vsum.hookimpl
def vsum_options() -> list[vsum.Option]:
    about = "Shots of 2 to 5 s, unless there is talk or action; it opens and closes on strong ones."
    return [vsum.Option("pace", about, False)]


@vsum.hookimpl(trylast=True)  # others would join the parts again
def vsum_refine(
    spans: Sequence[tuple[int, int]], samples: vsum.Samples, options: vsum.Options
) -> Sequence[tuple[int, int]]:
    """Offer brief parts, so that the ranker says which seconds are best."""
    if not options["pace"]:
        return spans
    from vsum_plugins.film.pace.dividing import brief_parts

    return brief_parts(spans, samples)


@vsum.hookimpl(trylast=True)  # the viewer's own wishes come first
def vsum_favour(segments: Sequence[vsum.Segment], options: vsum.Options) -> vsum.Floats | None:
    if not options["pace"]:
        return None
    from vsum_plugins.film.pace.favouring import favour_of

    return favour_of(segments)
