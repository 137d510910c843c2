"""Fitting trainable rankers to labelled footage."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from vsum.arrays import Floats
from vsum.engine import Engine
from vsum.errors import UsageError, VsumError
from vsum.evaluation.examples import Example, with_videos
from vsum.footage import Footage
from vsum.plugin import Plugin
from vsum.protection import guard
from vsum.registry import split_weight
from vsum.segment import Segment

HOOK = "vsum_train"


@dataclass(frozen=True, eq=False)
class Lesson:
    """An example after analysis: the segments on offer that have a label, and those labels."""

    example: Example
    footage: Footage
    segments: list[Segment]
    targets: Floats

    @classmethod
    def of(cls, engine: Engine, example: Example) -> Self:
        footage = Footage(engine, example.sources)
        means, offered = example.labels.means(footage.segments), set(map(id, footage.offered))
        rows = np.flatnonzero(~np.isnan(means) & [id(s) in offered for s in footage.segments])
        return cls(example, footage, [footage.segments[n] for n in rows], means[rows].round(9))

    @property
    def has_contrast(self) -> bool:
        return len(set(self.targets.tolist())) > 1


def chosen_rankers(engine: Engine) -> list[Plugin]:
    names = (split_weight(ranker)[0] for ranker in engine.settings.rankers)
    return [engine.registry.choose(name, "vsum_rank") for name in names]


def train(engine: Engine, ranker: Plugin, lessons: Sequence[Lesson]) -> Mapping[str, Any]:
    """Return the ranker's model, as it will be after a trip through a file."""
    useful = [lesson for lesson in lessons if lesson.has_contrast]
    flat = "every usable segment has the same score; label the dull stretches too"
    for lesson in lessons:
        if not useful:
            raise VsumError(f"{lesson.example.path}: nothing to learn from: {flat}")
        if not lesson.has_contrast:
            engine.monitor.notice(f"{lesson.example.path}: not trained on: {flat}")
    videos, targets = [one.segments for one in useful], [one.targets.copy() for one in useful]
    model = ranker.call(HOOK, engine.monitor, videos=videos, targets=targets)
    try:
        stored: Mapping[str, Any] = json.loads(json.dumps({**model}, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise ranker.fault(HOOK, f"did not return a dict that fits in JSON: {error}") from error
    return stored


def train_chosen(
    engine: Engine, examples: Sequence[Example], outputs: Sequence[Path]
) -> dict[str, Mapping[str, Any]]:
    """Return each chosen ranker's model, by name. The `outputs` are checked before any work."""
    rankers = chosen_rankers(engine)
    for ranker in rankers:
        if HOOK not in ranker.hooks:
            raise UsageError(f"the ranker {ranker.name} cannot be trained: it has no {HOOK}")
    inputs = [Path(path) for one in examples for path in (one.path, *one.sources)]
    for path in outputs:
        guard(path, [*inputs, *engine.settings.files], overwrite=True)
    lessons = [Lesson.of(engine, example) for example in with_videos(engine, examples)]
    return {ranker.name: train(engine, ranker, lessons) for ranker in rankers}
