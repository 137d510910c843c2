"""A cached pass over every segment on offer, which finds any number of things in each."""

from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np

from vsum.cache import Entry, cache_key
from vsum.engine import Engine
from vsum.features import Surveyed
from vsum.segment import Segment
from vsum.survey import Survey, load_samples

BATCH = 4


def scan(
    engine: Engine,
    offered: Sequence[Segment],
    key: str | None,
    stage: str,
    measure: Callable[[Sequence[Segment]], list[Entry]],
) -> Entry:
    """Join the entries that `measure` gives each segment, adding `row`, its place in `offered`.

    `measure` gets neighbouring segments of one source, on several threads.
    """
    groups = {survey: list(own) for survey, own in groupby(offered, _survey)}
    keys = {
        survey: cache_key(key, survey.key, [(segment.start, segment.end) for segment in own])
        for survey, own in groups.items()
    }
    entries = {survey: entry for survey in groups if (entry := engine.cache.load(keys[survey]))}
    missing = {survey: own for survey, own in groups.items() if survey not in entries}
    load_samples(engine, list(missing))
    advance = engine.monitor.meter(stage, sum(map(len, missing.values())))

    def measured(batch: list[Segment]) -> tuple[Survey, list[Entry]]:
        results = measure(batch)
        advance(len(batch))
        return _survey(batch[0]), results

    batches = [own[at : at + BATCH] for own in missing.values() for at in range(0, len(own), BATCH)]
    for survey, results in groupby(engine.map(measured, batches), lambda result: result[0]):
        parts = [part for _, own in results for part in own]
        entries[survey] = {**_joined(parts), "counts": np.array([*map(_length, parts)])}
        engine.cache.store(keys[survey], entries[survey])
    joined = dict(_joined([entries[survey] for survey in groups]))
    joined["row"] = np.repeat(np.arange(len(offered)), joined.pop("counts"))
    return joined


def _survey(segment: Segment) -> Survey:
    assert isinstance(segment.evidence, Surveyed)
    return segment.evidence.survey


def _length(entry: Entry) -> int:
    return len(next(iter(entry.values())))


def _joined(parts: Sequence[Entry]) -> Entry:
    """An empty array cannot know how wide the others are, so it is left out."""
    columns = {name: [part[name] for part in parts] for name in parts[0]}
    return {
        name: np.concatenate([rows for rows in own if len(rows)] or own[:1])
        for name, own in columns.items()
    }
