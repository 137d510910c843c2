"""All the inputs of a run, surveyed and laid out as segments, and a closer look at any of them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from vsum.cache import cache_key
from vsum.engine import Engine
from vsum.features import FeatureTable, Surveyed
from vsum.inspection import inspect
from vsum.layout import AWKWARD, Stretch
from vsum.segment import Segment
from vsum.source import EDGE, Source
from vsum.survey import Survey, load_samples


class Footage:
    sources: tuple[Source, ...]
    segments: tuple[Segment, ...]
    """Every second of every source, in order, not yet scored."""
    offered: tuple[Segment, ...]
    """Those that are ranked: the unflagged ones or, if there is none, all."""

    def __init__(self, engine: Engine, sources: Sequence[Source]) -> None:
        self.engine, self.sources = engine, tuple(sources)
        self.duration = sum(source.duration for source in sources)
        surveys = [Survey(engine, source, self.duration) for source in sources]
        self.key = cache_key(*(survey.key for survey in surveys))
        layouts = {survey: survey.cached_stretches() for survey in surveys}
        missing = [survey for survey in surveys if layouts[survey] is None]
        self.was_cached = not missing
        load_samples(engine, missing)
        layouts.update(zip(missing, engine.map(Survey.lay_out, missing), strict=True))
        laid = [(survey, stretch) for survey in surveys for stretch in layouts[survey] or ()]
        all_flagged = all(stretch.flags for _, stretch in laid)
        table, segments, offered = FeatureTable(engine, surveys), [], list[Segment]()
        for survey, (start, end, flags, inspected) in laid:
            row = len(offered) if all_flagged or not flags else None
            evidence = Surveyed(survey, start, end, table, row)
            segment = Segment(
                survey.source, start, end, flags, inspected=inspected, evidence=evidence
            )
            segments.append(segment)
            offered += [] if row is None else [segment]
        self.segments = tuple(segments)
        self.offered = table.segments = tuple(offered)
        self._inspections: dict[Surveyed, list[Stretch]] = {}

    def inspect(self, segments: Sequence[Segment]) -> list[list[Segment]]:
        """Look at every stop of some segments. Return, for each, the pieces that it becomes."""
        self._look_closer(s.evidence for s in segments if not s.inspected)
        return [self._pieces(segment) for segment in segments]

    def _look_closer(self, evidence: Iterable[object]) -> None:
        missing = []
        for one in dict.fromkeys(one for one in evidence if isinstance(one, Surveyed)):
            known = self._inspections.get(one) or one.survey.cached_stretches(one.start, one.end)
            if known:
                self._inspections[one] = known
            else:
                missing.append(one)
        self._inspections.update(zip(missing, inspect(self.engine, missing), strict=True))

    def _pieces(self, segment: Segment) -> list[Segment]:
        if segment.inspected or not isinstance(segment.evidence, Surveyed):
            return [segment]
        pieces = []
        for stretch in self._inspections[segment.evidence]:
            start, end = max(stretch.start, segment.start), min(stretch.end, segment.end)
            if end - start > EDGE:
                piece = replace(segment, start=start, end=end, inspected=True)
                if stretch.flags:
                    score = piece.score if AWKWARD.issuperset(stretch.flags) else 0.0
                    piece = replace(piece, flags=stretch.flags, score=score, included=False)
                pieces.append(piece)
        return pieces
