"""Finding how far a pick can grow into the footage beside it, which nothing has inspected yet."""

from collections.abc import Sequence
from dataclasses import replace

from vsum.analysis.features import SurveyEvidence
from vsum.analysis.inspection import inspect
from vsum.engine import Engine
from vsum.model.flags import SHORT
from vsum.model.segment import Segment
from vsum.model.source import EDGE


def extend(engine: Engine, wanted: Sequence[tuple[Segment, float]]) -> list[float]:
    beside = [_beside(segment, time) for segment, time in wanted]
    unseen = [one for one in beside if one and not one.survey.known_layout(one.start, one.end)]
    inspect(engine, unseen)
    reached = []
    for (segment, time), evidence in zip(wanted, beside, strict=True):
        for start, end in _obstacles(engine, evidence) if evidence else ():
            if time > segment.end and end > segment.end + EDGE:
                time = min(time, max(start, segment.end))
            elif time < segment.start and start < segment.start - EDGE:
                time = max(time, min(end, segment.start))
        reached.append(float(time))
    return reached


def _obstacles(engine: Engine, beside: SurveyEvidence) -> list[tuple[float, float]]:
    harmless, stops = engine.hooks.idle_flags | {SHORT.name}, beside.survey.stops
    layout = beside.survey.known_layout(beside.start, beside.end)
    faults = [(one.start, one.end) for one in layout if not harmless.issuperset(one.flags)]
    # A cut on one of these keyframes parts two segments, and flags neither.
    return faults + [(key - 2 * EDGE, key + 2 * EDGE) for key in stops.times[stops.scene_key]]


def _beside(segment: Segment, time: float) -> SurveyEvidence | None:
    """Return the footage between a segment and a time outside it, widened to whole samples."""
    evidence = segment.evidence
    if not isinstance(evidence, SurveyEvidence) or segment.start <= time <= segment.end:
        return None
    start, end = (segment.end, time) if time > segment.end else (time, segment.start)
    edges = evidence.survey.samples.edges
    first = int(edges.searchsorted(start + EDGE, "right").clip(1, len(edges) - 1)) - 1
    last = int(edges.searchsorted(end - EDGE).clip(first + 1, len(edges) - 1))
    return replace(evidence, start=float(edges[first]), end=float(edges[last]), row=None)
