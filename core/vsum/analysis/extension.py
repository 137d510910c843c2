"""Finding how far a pick can grow into the footage beside it, which nothing has inspected yet."""

from collections.abc import Sequence
from dataclasses import replace

from vsum.analysis.features import SurveyEvidence
from vsum.analysis.inspection import inspect
from vsum.engine import Engine
from vsum.model.flags import CUT
from vsum.model.segment import Segment
from vsum.model.source import EDGE


def extend(engine: Engine, wanted: Sequence[tuple[Segment, float]]) -> list[float]:
    beside = [_beside(segment, time) for segment, time in wanted]
    inspect(engine, [one for one in beside if one and not one.survey.known_layout(one.start, one.end)])
    harmless, reached = engine.hooks.mild_flags - {CUT.name}, []
    for (segment, time), evidence in zip(wanted, beside, strict=True):
        if evidence:
            layout, stops = evidence.survey.known_layout(evidence.start, evidence.end), evidence.survey.stops
            obstacles = [one[:2] for one in layout if not harmless.issuperset(one.flags)]
            # A cut on one of these keyframes parts two segments, and flags neither.
            obstacles += [(key - 2 * EDGE, key + 2 * EDGE) for key in stops.times[stops.scene_key]]
            if time > segment.end:
                time = min([time, *(max(a, segment.end) for a, b in obstacles if b > segment.end + EDGE)])
            else:
                time = max([time, *(min(b, segment.start) for a, b in obstacles if a < segment.start - EDGE)])
        reached.append(float(time))
    return reached


def _beside(segment: Segment, time: float) -> SurveyEvidence | None:
    """Return the footage between a segment and a time outside it, widened to the survey's samples."""
    evidence = segment.evidence
    if not isinstance(evidence, SurveyEvidence) or segment.start <= time <= segment.end:
        return None
    start, end = (segment.end, time) if time > segment.end else (time, segment.start)
    edges = evidence.survey.samples.edges
    first = int(edges.searchsorted(start + EDGE, "right").clip(1, len(edges) - 1)) - 1
    last = int(edges.searchsorted(end - EDGE).clip(first + 1, len(edges) - 1))
    return replace(evidence, start=float(edges[first]), end=float(edges[last]), row=None)
