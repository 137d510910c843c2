"""A trial's figures, as the document that `vsum eval --json` prints."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vsum.evaluation.agreement import Agreement
from vsum.evaluation.trial import Outcome

FORMAT = 1


def report(outcomes: Sequence[Outcome], rankers: Sequence[str], by: str) -> dict[str, Any]:
    """Return means over the videos, their standard errors, and each video's own figures."""
    folds = {outcome.fold for outcome in outcomes} - {None}
    videos = [
        {
            "name": outcome.example.name,
            "category": outcome.example.category,
            "fold": outcome.fold,
            **_figures(outcome.ranker),
            "random": _figures(outcome.random),
            "human": _figures(outcome.human),
        }
        for outcome in outcomes
    ]
    return {
        "format": FORMAT,
        "ranker": " + ".join(rankers),
        "folds": len(folds),
        "by": by if folds else None,
        **_overall([outcome.ranker for outcome in outcomes]),
        "random": _overall([outcome.random for outcome in outcomes]),
        "human": _overall([outcome.human for outcome in outcomes]),
        "videos": videos,
    }


def _figures(values: Sequence[float] | None, suffix: str = "") -> dict[str, float | None]:
    return {
        name + suffix: None if values is None else round(values[n], 4)
        for n, name in enumerate(Agreement._fields)
    }


def _overall(agreements: Sequence[Agreement | None]) -> dict[str, float | None]:
    rows = np.array([agreement for agreement in agreements if agreement])
    means = rows.mean(axis=0).tolist() if len(rows) else None
    errors = (rows.std(axis=0, ddof=1) / len(rows) ** 0.5).tolist() if len(rows) > 1 else None
    return _figures(means) | _figures(errors, "_error")
