"""A trial's figures, as the document that `vsum eval --json` prints."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vsum.evaluation.agreement import Agreement
from vsum.evaluation.trial import VideoScores

FORMAT = 1


def report(results: Sequence[VideoScores], rankers: Sequence[str], by: str) -> dict[str, Any]:
    """Return means over the videos, their standard errors, and each video's own figures."""
    folds = {result.fold for result in results} - {None}
    videos = [
        {
            "name": result.example.name,
            "category": result.example.category,
            "fold": result.fold,
            **_figures(result.ranker),
            "random": _figures(result.random),
            "even": _figures(result.even),
            "human": _figures(result.human),
        }
        for result in results
    ]
    return {
        "format": FORMAT,
        "ranker": " + ".join(rankers),
        "folds": len(folds),
        "by": by if folds else None,
        **_overall([result.ranker for result in results]),
        "random": _overall([result.random for result in results]),
        "even": _overall([result.even for result in results]),
        "human": _overall([result.human for result in results]),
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
