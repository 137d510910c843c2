"""Scoring segments with the chosen rankers, on one scale over all the footage."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from vsum.arrays import Floats
from vsum.cache import Entry, as_array, cache_key, from_array
from vsum.engine import Engine
from vsum.errors import PluginFault, UsageError, VsumError
from vsum.features import Surveyed
from vsum.highlights import is_near_mark, marked_moment
from vsum.layout import AWKWARD
from vsum.models import load_model
from vsum.plugin import Plugin
from vsum.registry import split_weight
from vsum.segment import Segment
from vsum.statistics import percentiles

Model = Mapping[str, Any] | None


def rank(
    engine: Engine,
    segments: Sequence[Segment],
    rankers: Sequence[str] | None = None,
    models: Mapping[str, Model] | None = None,
) -> list[Segment]:
    """Return the segments with scores. `models`, by ranker, stand in for the rankers' own."""
    offered = _offered(segments)
    chosen = _chosen(engine, rankers, models or {})
    places = [percentiles(_scores(engine, plugin, own, offered)) for plugin, _, own in chosen]
    blend = np.average(places, axis=0, weights=[weight for _, weight, _ in chosen])
    near = np.array([is_near_mark(segment) for segment in offered])
    if near.any():  # what the owner marked on the camera beats anything that a ranker thinks
        marked = np.array([marked_moment(segment) is not None for segment in offered])
        blend = np.select([marked, near], [0.9 + 0.1 * blend, 0.4 + 0.1 * blend], 0.3 * blend)
    scores = dict(zip(map(id, offered), blend.tolist(), strict=True))
    scores |= _of_slivers(segments, scores)
    return [replace(s, score=scores[id(s)]) if id(s) in scores else s for s in segments]


def _of_slivers(segments: Sequence[Segment], scores: Mapping[int, float]) -> dict[int, float]:
    """Score what was withheld only for being awkward to cut like the segments around it."""
    result: dict[int, float] = {}
    for _, group in groupby(segments, lambda segment: segment.source.number):
        own = list(group)
        known = [(s.start + s.end, scores[id(s)]) for s in own if id(s) in scores]
        slivers = [s for s in own if id(s) not in scores and AWKWARD.issuperset(s.flags)]
        if known:
            between = np.interp([s.start + s.end for s in slivers], *np.transpose(known))
            result.update(zip(map(id, slivers), between.tolist(), strict=True))
    return result


def explain(
    engine: Engine, segments: Sequence[Segment], rankers: Sequence[str] | None = None
) -> list[str]:
    """Say why each segment scored as it did. Pieces get the reasons of the segment they were."""
    tables = {s.evidence.table for s in segments if isinstance(s.evidence, Surveyed)}
    offered = [segment for table in tables for segment in table.segments]
    chosen = sorted(_chosen(engine, rankers, {}), key=lambda one: -one[1])
    columns = [
        _reasons(engine, plugin, model, offered)
        for plugin, _, model in chosen
        if offered and "vsum_explain" in plugin.hooks
    ]
    columns.insert(0, ["marked on the camera" * is_near_mark(segment) for segment in offered])
    reasons = {
        segment.evidence: "; ".join(filter(None, texts))
        for segment, *texts in zip(offered, *columns, strict=True)
    }
    return [reasons.get(segment.evidence, "") if not segment.flags else "" for segment in segments]


def _offered(segments: Sequence[Segment]) -> list[Segment]:
    return [segment for segment in segments if not segment.flags] or list(segments)


def _chosen(
    engine: Engine, rankers: Sequence[str] | None, models: Mapping[str, Model]
) -> list[tuple[Plugin, float, Model]]:
    weighted = [split_weight(ranker) for ranker in rankers or engine.settings.rankers]
    plugins = [engine.registry.choose(name, "vsum_rank") for name, _ in weighted]
    if engine.settings.model:
        owner, model = load_model(engine.settings.model)
        models = {owner: model, **models}
        if rankers is None and all(plugin.name != owner for plugin in plugins):
            path = engine.settings.model
            raise UsageError(f"{path}: is a model for the ranker {owner}; add --ranker {owner}")
    return [
        (plugin, weight, models.get(plugin.name))
        for plugin, (_, weight) in zip(plugins, weighted, strict=True)
    ]


def _key(engine: Engine, plugin: Plugin, model: Model, segments: Sequence[Segment]) -> str | None:
    surveyed = [s.evidence for s in segments if isinstance(s.evidence, Surveyed)]
    if model is not None or len(surveyed) < len(segments):
        return None
    surveys = dict.fromkeys(one.survey for one in surveyed)
    return cache_key(
        plugin.key,
        np.array([(s.position, s.duration) for s in segments]),
        *(survey.key for survey in surveys),
        *(one.key for one in engine.registry.active("vsum_features")),
        *(one.key for one in engine.registry.active("vsum_find_faces")),
    )


def _scores(engine: Engine, plugin: Plugin, model: Model, segments: Sequence[Segment]) -> Floats:
    def compute() -> Entry:
        try:
            scores = plugin.call("vsum_rank", engine.monitor, segments=list(segments), model=model)
            return {"scores": plugin.rows("vsum_rank", scores, len(segments)).astype(float)}
        except PluginFault as fault:
            if model is None or not engine.settings.model or fault.hook != "vsum_rank":
                raise
            cause = f"is damaged, or is from another version of the ranker {plugin.name}"
            raise VsumError(
                f"{engine.settings.model}: this model {cause}; train it again"
            ) from fault

    key = cache_key("scores", _key(engine, plugin, model, segments))
    return engine.cache.remember(key, compute)["scores"]


def _reasons(
    engine: Engine, plugin: Plugin, model: Model, segments: Sequence[Segment]
) -> list[str]:
    def compute() -> Entry:
        texts = plugin.call("vsum_explain", engine.monitor, segments=list(segments), model=model)
        if not hasattr(texts, "__len__") or len(texts) != len(segments):
            raise plugin.fault("vsum_explain", "did not return one reason for each segment")
        return {"reasons": as_array([str(text) for text in texts])}

    key = cache_key("reasons", _key(engine, plugin, model, segments))
    return list(from_array(engine.cache.remember(key, compute)["reasons"]))
