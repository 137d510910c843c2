"""Finding how far a pick can grow into the footage beside it, which nothing has inspected yet."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest

from vsum.analysis.features import SurveyEvidence
from vsum.analysis.inspection import inspect
from vsum.engine import Engine
from vsum.model.flags import SHORT
from vsum.model.segment import Segment
from vsum.model.source import EDGE


def extend(engine: Engine, wanted: Sequence[tuple[Segment, float]]) -> list[float]:
    """Inspect outwards, from one of the survey's samples to the next, up to the first obstacle."""
    reached = [float(time) for _, time in wanted]
    ways = [_steps(segment, time) for segment, time in wanted]
    for turn in zip_longest(*ways):
        steps = {
            n: step
            for n, step in enumerate(turn)
            if step and _is_on_the_way(step, wanted[n][0], reached[n])
        }
        unseen = (one for one in steps.values() if not one.survey.known_layout(one.start, one.end))
        inspect(engine, list(unseen))
        for n, step in steps.items():
            reached[n] = _short_of(_obstacles(engine, step), wanted[n][0], reached[n])
    return reached


def _short_of(obstacles: Sequence[tuple[float, float]], segment: Segment, time: float) -> float:
    for start, end in obstacles:
        if time > segment.end and end > segment.end + EDGE:
            time = min(time, max(start, segment.end))
        elif time < segment.start and start < segment.start - EDGE:
            time = max(time, min(end, segment.start))
    return float(time)


def _obstacles(engine: Engine, beside: SurveyEvidence) -> list[tuple[float, float]]:
    harmless, stops = engine.hooks.idle_flags | {SHORT.name}, beside.survey.stops
    layout = beside.survey.known_layout(beside.start, beside.end)
    faults = [(one.start, one.end) for one in layout if not harmless.issuperset(one.flags)]
    # A cut on one of these keyframes parts two segments, and flags neither.
    return faults + [(key - 2 * EDGE, key + 2 * EDGE) for key in stops.times[stops.scene_key]]


def _steps(segment: Segment, time: float) -> list[SurveyEvidence]:
    """Return the footage between a segment and a time outside it, in parts, the nearest first."""
    evidence = segment.evidence
    if not isinstance(evidence, SurveyEvidence) or segment.start <= time <= segment.end:
        return []
    start, end = (segment.end, time) if time > segment.end else (time, segment.start)
    edges = evidence.survey.samples.edges
    first = int(edges.searchsorted(start + EDGE, "right").clip(1, len(edges) - 1)) - 1
    last = int(edges.searchsorted(end - EDGE).clip(first + 1, len(edges) - 1))
    parts = pairwise(edges[first : last + 1].tolist())
    steps = [replace(evidence, start=start, end=end, row=None) for start, end in parts]
    return steps if time > segment.end else steps[::-1]


def _is_on_the_way(step: SurveyEvidence, segment: Segment, time: float) -> bool:
    if time > segment.end:
        return step.start < time
    return time < segment.start and time < step.end
