"""What the trainable rankers share: comparable targets, and choices made by cross-validation."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

import vsum
from vsum import Floats, Mask
from vsum_plugins.rankers.smoothing import Smoother

Choice = TypeVar("Choice", bound=Hashable)

FOLDS = 4
SMOOTHING = (3.0, 0.0, 1.5, 6.0)
"""Seconds to choose from."""


@dataclass(frozen=True)
class TrainingSet:
    """The segments of all the training videos, end to end."""

    videos: vsum.Ints
    """The number of each segment's video."""
    targets: Floats
    """Ranks within the video, with deviation 1: only those can be compared."""
    weights: Floats
    """By duration. Each video weighs 1."""
    smoothers: list[Smoother]

    @classmethod
    def of(cls, videos: Sequence[Sequence[vsum.Segment]], targets: Sequence[Floats]) -> Self:
        smoothers = [Smoother(segments) for segments in videos]
        return cls(
            np.repeat(np.arange(len(videos)), [len(own) for own in targets]),
            np.concatenate([(vsum.percentiles(own) - 0.5) * 12**0.5 for own in targets]),
            np.concatenate([one.durations / one.durations.sum() for one in smoothers]),
            smoothers,
        )

    @property
    def everything(self) -> Mask:
        return np.ones(len(self.videos), bool)

    def centred(self, rows: Floats) -> Floats:
        """Subtract each video's mean, so that what is learned is the order within a video."""
        return np.concatenate([own - own.mean(axis=0) for own in self._split(rows)])

    def choose(
        self,
        choices: Sequence[Choice],
        predict: Callable[[Mask, Mask], Mapping[Choice, Floats]],
        smoothing: Sequence[float] = SMOOTHING,
    ) -> tuple[Choice, float]:
        """Return the choice and the smoothing that best rank the videos that a fit did not see.

        `predict(train, test)` fits every choice to some rows and scores the others. With too few
        videos to tell, the first choice wins.
        """
        if len(self.smoothers) < FOLDS:
            return choices[0], smoothing[0]
        scores = np.zeros((len(self.videos), len(choices)))
        for fold in range(FOLDS):
            test = self.videos % FOLDS == fold
            predictions = predict(~test, test)
            scores[test] = np.column_stack([predictions[choice] for choice in choices])
        merits = np.array([self._agreement(scores, seconds) for seconds in smoothing])
        row, column = divmod(int(merits.argmax()), len(choices))
        return choices[column], smoothing[row]

    def _agreement(self, scores: Floats, seconds: float) -> Floats:
        """Return a rank correlation for each column, summed over the videos."""
        pairs = zip(self.smoothers, self._split(scores), strict=True)
        ranks = [np.apply_along_axis(vsum.percentiles, 0, t.smooth(s, seconds)) for t, s in pairs]
        return (self.weights * self.targets) @ (np.concatenate(ranks) - 0.5)

    def _split(self, rows: Floats) -> list[Floats]:
        return np.split(rows, np.flatnonzero(np.diff(self.videos)) + 1)


def ridge(
    rows: Floats, training: TrainingSet, train: Mask, strengths: Sequence[float]
) -> dict[float, Floats]:
    """Return ridge regression's coefficients for each strength, in units of a row's variance."""
    weighted = rows[train].T * training.weights[train]
    gram, moments = weighted @ rows[train], weighted @ training.targets[train]
    unit = (np.trace(gram) / training.weights[train].sum() + 1e-12) * np.eye(len(gram))
    return {strength: np.linalg.solve(gram + strength * unit, moments) for strength in strengths}


def rounded(values: Floats) -> list[float]:
    """Return a vector as a model stores it."""
    return [float(f"{value:.5g}") for value in values.tolist()]
