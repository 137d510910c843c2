"""A cross-validated trial of the chosen rankers, through the pipeline that makes real summaries."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from vsum.base.arrays import percentiles
from vsum.base.errors import UsageError, VsumError
from vsum.engine import Engine
from vsum.evaluation.agreement import Agreement, among_people, mean_of, of_even_picks, of_summary
from vsum.evaluation.examples import CATALOGUE, LabelledFootage, with_videos
from vsum.evaluation.metrics import SUMMARY_SHARE
from vsum.evaluation.training import TrainingVideo, train, trainable
from vsum.model.segment import Segment
from vsum.picking.selection import Selection
from vsum.scoring.ranking import rank

RANDOM_DRAWS = 10
FOLDS = 5


class VideoScores(NamedTuple):
    """One example's figures. Without its video, only people can be compared."""

    example: LabelledFootage
    human: Agreement | None
    ranker: Agreement | None = None
    random: Agreement | None = None
    even: Agreement | None = None
    fold: int | None = None
    """None where nothing was trained."""


def evaluate(
    engine: Engine, examples: Sequence[LabelledFootage], *, by_category: bool = False, seed: int = 0
) -> list[VideoScores]:
    """Score each video with models that were trained on the other folds alone."""
    if not any(example.sources for example in examples):
        engine.monitor.notice("these labels have no videos, so only people are compared")
        return [VideoScores(example, among_people(example.labels)) for example in examples]
    examples = with_videos(engine, examples)
    if engine.models:
        engine.monitor.notice("--model is tested as it is: use videos that it was not trained on")
    rankers = [call for call in trainable(engine) if call.name not in engine.models]
    folds: Sequence[int | None] = [None] * len(examples)
    if rankers:
        folds = deal(examples, by_category=by_category, seed=seed)
    videos = [TrainingVideo.of(engine, example) for example in examples]
    results: dict[int, VideoScores] = {}
    for fold in dict.fromkeys(folds):
        others = [video for video, own in zip(videos, folds, strict=True) if own != fold]
        models = {ranker.name: train(ranker, others, engine.monitor) for ranker in rankers}
        for n in (n for n, own in enumerate(folds) if own == fold):
            results[n] = _test(videos[n], models, seed + n)._replace(fold=fold)
            engine.monitor.progress("Evaluating", len(results) / len(videos))
    return [results[n] for n in range(len(videos))]


def _test(video: TrainingVideo, models: Mapping[str, Mapping[str, Any]], seed: int) -> VideoScores:
    footage, labels = video.footage, video.example.labels
    generator = np.random.default_rng(seed)

    def agreement(scored: list[Segment]) -> Agreement:
        budget = SUMMARY_SHARE * footage.duration
        return of_summary(Selection(footage, scored).settle(scored, budget), labels)

    def at_random() -> list[Segment]:
        draws = percentiles(generator.random(len(footage.offered))).tolist()
        scores = dict(zip(map(id, footage.offered), draws, strict=True))
        return [replace(s, score=scores.get(id(s), 0.0)) for s in footage.segments]

    ranker = agreement(rank(footage, models))
    random = mean_of([agreement(at_random()) for _ in range(RANDOM_DRAWS)])
    even = of_even_picks(footage.duration, labels)
    return VideoScores(video.example, among_people(labels), ranker, random, even)


def deal(
    examples: Sequence[LabelledFootage], *, by_category: bool = False, seed: int = 0
) -> list[int]:
    """Return each example's fold. A video, or a whole category, is never split between two."""
    _refuse_copies(examples)
    groups = [_category(one) if by_category else one.sources[0].fingerprint for one in examples]
    order = sorted(set(groups))
    if len(order) < 2:
        kind = "categories" if by_category else "labelled videos"
        raise UsageError(f"a trainable ranker is tested on what it has not seen: give two {kind}")
    random.Random(seed).shuffle(order)
    folds = {group: place % FOLDS for place, group in enumerate(order)}
    return [folds[group] for group in groups]


def _category(example: LabelledFootage) -> str:
    if not example.category:
        where = example.path.with_name(CATALOGUE)
        raise UsageError(f"{example.name} has no category; list its name and category in {where}")
    return example.category


def _refuse_copies(examples: Sequence[LabelledFootage]) -> None:
    owners: dict[str, LabelledFootage] = {}
    for example in examples:
        for source in example.sources:
            if (owner := owners.setdefault(source.fingerprint, example)) is not example:
                twice = f"{owner.path} and {example.path} label the same footage"
                raise VsumError(f"{twice}, so a model would be tested on what it saw; keep one")
