"""A request as typed, turned into pins, a budget and opinions for some footage."""

from collections.abc import Sequence
from dataclasses import replace

from vsum.analysis.footage import AnalysedFootage
from vsum.base.times import parse_length
from vsum.model.opinions import Opinion, Opinions, joined
from vsum.model.segment import Segment
from vsum.model.settings import Request
from vsum.model.source import seconds_in_period
from vsum.picking.keep_drop import Pin, typed_pins, with_pins


def read_request(footage: AnalysedFootage, request: Request) -> tuple[list[Pin], float, Opinions]:
    """Plugins that learn are taught here, so that what is asked for counts in this very run."""
    engine, budget = (
        footage.engine,
        parse_length(request.length, seconds_in_period(footage.sources)),
    )
    if footage.only_events and (request.length is None or request.has_usual_length):
        request, budget = replace(request, length=None), footage.duration
    pins, budget = typed_pins(footage.sources, request, budget)
    opinions = joined(
        opinion
        for call in engine.hooks.of("vsum_opinions")
        for opinion in call.objects(call(engine.monitor, footage=footage), Opinion)
    )
    teach(footage, with_pins(footage.segments, pins), opinions)
    return pins, budget, opinions


def teach(footage: AnalysedFootage, segments: Sequence[Segment], opinions: Opinions) -> None:
    """Tell the plugins that learn what the user has decided so far."""
    pinned = [segment for segment in segments if segment.pinned]
    for call in footage.engine.hooks.of("vsum_learn"):
        call(footage.engine.monitor, pinned=pinned, opinions=opinions, footage=footage)
