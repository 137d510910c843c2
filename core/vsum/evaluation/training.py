"""Fitting trainable rankers to labelled footage."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from vsum.analysis.footage import AnalysedFootage
from vsum.base.arrays import Floats
from vsum.base.errors import UsageError, VsumError
from vsum.base.monitor import Monitor
from vsum.engine import Engine
from vsum.evaluation.examples import LabelledFootage, with_videos
from vsum.host.calls import HookCall
from vsum.model.segment import Segment
from vsum.output.protection import guard


@dataclass(frozen=True, eq=False)
class TrainingVideo:
    """An example after analysis: the segments on offer that have a label, and those labels."""

    example: LabelledFootage
    footage: AnalysedFootage
    segments: list[Segment]
    targets: Floats

    @classmethod
    def of(cls, engine: Engine, example: LabelledFootage) -> Self:
        footage = AnalysedFootage(engine, example.sources)
        means, offered = example.labels.means(footage.segments), set(map(id, footage.offered))
        rows = np.flatnonzero(~np.isnan(means) & [id(s) in offered for s in footage.segments])
        return cls(example, footage, [footage.segments[n] for n in rows], means[rows].round(9))

    @property
    def has_contrast(self) -> bool:
        return len(set(self.targets.tolist())) > 1


def train(ranker: HookCall, videos: Sequence[TrainingVideo], monitor: Monitor) -> Mapping[str, Any]:
    """Return the ranker's model, as it will be after a trip through a file."""
    useful = [video for video in videos if video.has_contrast]
    flat = "every usable segment has the same score; label the dull parts too"
    for video in videos:
        if not useful:
            raise VsumError(f"{video.example.path}: nothing to learn from: {flat}")
        if not video.has_contrast:
            monitor.notice(f"{video.example.path}: not trained on: {flat}")
    segments, targets = [one.segments for one in useful], [one.targets.copy() for one in useful]
    model = ranker(monitor, videos=segments, targets=targets)
    try:
        stored: Mapping[str, Any] = json.loads(json.dumps({**model}, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise ranker.fault(f"did not return a dict that fits in JSON: {error}") from error
    return stored


def trainable(engine: Engine) -> list[HookCall]:
    """Return the `vsum_train` of each chosen ranker that has one."""
    hooks = engine.hooks
    return [call for ranker, _ in hooks.rankers for call in hooks.own(ranker.plugin, "vsum_train")]


def train_chosen(
    engine: Engine, examples: Sequence[LabelledFootage], outputs: Sequence[Path]
) -> dict[str, Mapping[str, Any]]:
    """Return each chosen ranker's model, by name. The `outputs` are checked before any work."""
    for ranker, _ in engine.hooks.rankers:
        if "vsum_train" not in ranker.plugin.hooks:
            raise UsageError(f"the ranker {ranker.name} cannot be trained: it has no vsum_train")
    inputs = [Path(path) for one in examples for path in (one.path, *one.sources)]
    for path in outputs:
        guard(path, [*inputs, *engine.files], overwrite=True)
    videos = [TrainingVideo.of(engine, example) for example in with_videos(engine, examples)]
    return {call.name: train(call, videos, engine.monitor) for call in trainable(engine)}
