"""A cross-validated trial of the chosen rankers, through the pipeline that makes real summaries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vsum.engine import Engine
from vsum.evaluation.agreement import Agreement, among_people, mean_of, of_summary
from vsum.evaluation.examples import Example, with_videos
from vsum.evaluation.folds import deal
from vsum.evaluation.metrics import SUMMARY_SHARE
from vsum.evaluation.training import HOOK, Lesson, chosen_rankers, train
from vsum.models import load_model
from vsum.proposal import Proposer
from vsum.ranking import rank
from vsum.segment import Segment
from vsum.statistics import percentiles

RANDOM_DRAWS = 10


@dataclass(frozen=True)
class Outcome:
    """One example's figures. Without its video, only people can be compared."""

    example: Example
    human: Agreement | None
    ranker: Agreement | None = None
    random: Agreement | None = None
    fold: int | None = None
    """None where nothing was trained."""


def evaluate(
    engine: Engine, examples: Sequence[Example], *, by_category: bool = False, seed: int = 0
) -> list[Outcome]:
    """Score each video with models that were trained on the other folds alone."""
    if not any(example.sources for example in examples):
        engine.monitor.notice("these labels have no videos, so only people are compared")
        return [Outcome(example, among_people(example.labels)) for example in examples]
    examples = with_videos(engine, examples)
    given = load_model(engine.settings.model)[0] if engine.settings.model else None
    if given:
        engine.monitor.notice("--model is tested as it is: use videos that it was not trained on")
    trainable = [p for p in chosen_rankers(engine) if HOOK in p.hooks and p.name != given]
    folds: Sequence[int | None] = [None] * len(examples)
    if trainable:
        folds = deal(examples, by_category=by_category, seed=seed)
    lessons = [Lesson.of(engine, example) for example in examples]
    outcomes: dict[int, Outcome] = {}
    for fold in dict.fromkeys(folds):
        others = [lesson for lesson, own in zip(lessons, folds, strict=True) if own != fold]
        models = {ranker.name: train(engine, ranker, others) for ranker in trainable}
        for n in (n for n, own in enumerate(folds) if own == fold):
            outcomes[n] = replace(_test(engine, lessons[n], models, seed + n), fold=fold)
            engine.monitor.progress("Evaluating", len(outcomes) / len(lessons))
    return [outcomes[n] for n in range(len(lessons))]


def _test(
    engine: Engine, lesson: Lesson, models: Mapping[str, Mapping[str, Any]], seed: int
) -> Outcome:
    footage, labels = lesson.footage, lesson.example.labels
    generator = np.random.default_rng(seed)

    def agreement(scored: list[Segment]) -> Agreement:
        proposer = Proposer(engine, footage, scored=scored)
        return of_summary(proposer.settle(scored, SUMMARY_SHARE * footage.duration), labels)

    def at_random() -> list[Segment]:
        draws = percentiles(generator.random(len(footage.offered))).tolist()
        scores = dict(zip(map(id, footage.offered), draws, strict=True))
        return [replace(s, score=scores.get(id(s), 0.0)) for s in footage.segments]

    ranker = agreement(rank(engine, footage.segments, models=models))
    random = mean_of([agreement(at_random()) for _ in range(RANDOM_DRAWS)])
    return Outcome(lesson.example, among_people(labels), ranker, random)
