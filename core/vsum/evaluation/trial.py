"""A cross-validated trial of the chosen rankers, through the pipeline that makes real summaries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vsum.base.arrays import percentiles
from vsum.engine import Engine
from vsum.evaluation.agreement import Agreement, among_people, mean_of, of_summary
from vsum.evaluation.examples import LabelledFootage, with_videos
from vsum.evaluation.folds import deal
from vsum.evaluation.metrics import SUMMARY_SHARE
from vsum.evaluation.training import TrainingVideo, train, trainable
from vsum.model.segment import Segment
from vsum.picking.selection import Selection
from vsum.scoring.ranking import rank

RANDOM_DRAWS = 10


@dataclass(frozen=True)
class VideoScores:
    """One example's figures. Without its video, only people can be compared."""

    example: LabelledFootage
    human: Agreement | None
    ranker: Agreement | None = None
    random: Agreement | None = None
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
            results[n] = replace(_test(videos[n], models, seed + n), fold=fold)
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
    return VideoScores(video.example, among_people(labels), ranker, random)
