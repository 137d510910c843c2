"""A pass over segments, on all cores, whose results are cached source by source."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby

import numpy as np

from vsum.analysis.survey import Survey, load_samples
from vsum.base.arrays import Columns
from vsum.base.cache import cache_key
from vsum.engine import Engine
from vsum.model.segment import Segment

Groups = Mapping[Survey, list[Segment]]


def by_survey(surveys: Sequence[Survey], segments: Iterable[Segment]) -> Groups:
    numbered = {survey.source.number: survey for survey in surveys}  # a source may have none
    return {numbered[n]: list(own) for n, own in groupby(segments, lambda s: s.source.number)}


def group_key(survey: Survey, segments: Sequence[Segment], *parts: object) -> str | None:
    return cache_key(survey.key, [(segment.start, segment.end) for segment in segments], *parts)


def measure_groups(
    engine: Engine,
    groups: Groups,
    stage: str,
    measure: Callable[[list[Segment]], Columns],
    batch_size: int,
) -> dict[Survey, list[Columns]]:
    """Measure neighbouring segments in batches. Return each source's results, in order."""
    load_samples(engine, list(groups))
    advance = engine.monitor.meter(stage, sum(map(len, groups.values())))

    def measured(batch: tuple[Survey, list[Segment]]) -> Columns:
        result = measure(batch[1])
        advance(len(batch[1]))
        return result

    batches = [
        (survey, own[at : at + batch_size])
        for survey, own in groups.items()
        for at in range(0, len(own), batch_size)
    ]
    results: dict[Survey, list[Columns]] = {survey: [] for survey in groups}
    for (survey, _), result in zip(batches, engine.map(measured, batches), strict=True):
        results[survey].append(result)
    return results


def scan(
    engine: Engine,
    groups: Groups,
    key: str | None,
    stage: str,
    measure: Callable[[Sequence[Segment]], list[Columns]],
) -> Columns:
    """Do what `Footage.scan` promises."""

    def with_counts(batch: list[Segment]) -> Columns:
        parts = measure(batch)
        counts = [len(next(iter(part.values()))) for part in parts]
        return {**_concatenated(parts), "counts": np.array(counts)}

    keys = {survey: group_key(survey, own, key) for survey, own in groups.items()}
    entries = {survey: entry for survey in groups if (entry := engine.cache.load(keys[survey]))}
    missing = {survey: own for survey, own in groups.items() if survey not in entries}
    for survey, parts in measure_groups(engine, missing, stage, with_counts, 4).items():
        entries[survey] = _concatenated(parts)
        engine.cache.store(keys[survey], entries[survey])
    joined = _concatenated([entries[survey] for survey in groups])
    counts = joined.pop("counts")
    return {**joined, "row": np.repeat(np.arange(len(counts)), counts)}


def _concatenated(parts: Sequence[Columns]) -> dict[str, np.ndarray]:
    """An empty array cannot know how wide the others are, so it is left out."""
    columns = {name: [part[name] for part in parts] for name in parts[0]}
    return {
        name: np.concatenate([rows for rows in own if len(rows)] or own[:1])
        for name, own in columns.items()
    }
