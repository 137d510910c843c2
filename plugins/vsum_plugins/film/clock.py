"""`--clock`: the time of recording, running in a corner of the picture."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import vsum


@vsum.hookimpl
def vsum_options() -> list[vsum.Option]:
    return [vsum.Option("clock", "Draw the date and time of recording on the picture.", False)]


@vsum.hookimpl(trylast=True)  # other composers may shorten the clips
def vsum_compose(
    timeline: vsum.Timeline, options: vsum.Options, monitor: vsum.Monitor
) -> vsum.Timeline | None:
    if not options["clock"]:
        return None
    picks = [clip.pick for clip in timeline.clips]
    has_several_cameras = len({pick.source.camera for pick in picks}) > 1
    clocks = [
        vsum.Title(pick.source.camera * has_several_cameras, *span, "corner", moment.isoformat())
        for pick, span in zip(picks, pairwise(timeline.edges), strict=True)
        if (moment := pick.source.clock(pick.start))
    ]
    if undated := list(dict.fromkeys(p.source.path for p in picks if not p.source.is_dated)):
        more = f" and {len(undated) - 1} more" * (len(undated) > 1)
        cause = "neither the tags nor the name tell the time of recording"
        monitor.notice(f"{undated[0]}{more}: {cause}, so no clock is drawn")
    return replace(timeline, titles=(*timeline.titles, *clocks))
