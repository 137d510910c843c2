"""Letting plugins build a film from a summary's picks."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from vsum.base.errors import VsumError
from vsum.base.monitor import Monitor
from vsum.cutlists.timeline_json import read_timeline, timeline_json
from vsum.engine import Engine
from vsum.host.calls import HookCall
from vsum.model.cut_list import CutList
from vsum.model.ranges import Range, carve
from vsum.model.segment import Segment
from vsum.model.settings import Option, Options
from vsum.model.source import EDGE
from vsum.model.timeline import Clip, Timeline

Listed = TypeVar("Listed", bound=CutList)


def film_options(engine: Engine) -> list[Option]:
    """Return the options that can be chosen after the picks are."""
    return [one for call in engine.hooks.of("vsum_compose") for one in call.plugin.added_options]


def film_choices(engine: Engine, *, typed: bool = False) -> Options:
    """Return those that were given, or only those `typed`, as they will be read back from JSON."""
    given = engine.registry.given
    names = {one.name for one in film_options(engine)} & given.keys()
    names &= engine.settings.wishes.keys() if typed else names
    return dict(json.loads(json.dumps({name: given[name] for name in sorted(names)}, default=str)))


def composed(
    summary: Listed, engine: Engine, choices: Mapping[str, Any] = {}, monitor: Monitor | None = None
) -> Listed:
    """Return the summary with its timeline, if it needs one. That may shorten its picks.

    A timeline that it has is kept while it fits the picks and the `choices`. Otherwise a new one
    is built, with `choices` before those of the old one, and those before the engine's.
    """
    if not (picks := summary.picks):
        return replace(summary, timeline=None)
    before = summary.timeline
    if before and _fits(before, picks) and {**before.choices, **choices} == before.choices:
        return replace(summary, timeline=_with_picks(before, picks))
    engine = engine.with_wishes({**(before.choices if before else {}), **choices}, monitor)
    timeline = Timeline(tuple(map(Clip, picks)))
    for call in engine.hooks.of("vsum_compose"):
        found = call(engine.monitor, timeline=timeline, services=engine.services)
        timeline = timeline if found is None else _checked(call, found, timeline, summary)
    if not timeline.parts and _fits(timeline, picks):
        return replace(summary, timeline=None)
    clips = iter(timeline.clips)
    segments = [
        piece
        for one in summary.segments
        for piece in (_shortened(one, next(clips).pick) if one.included else [one])
    ]
    timeline = _with_picks(timeline, [one for one in segments if one.included])
    timeline = replace(timeline, choices=film_choices(engine))
    return replace(summary, segments=tuple(segments), timeline=timeline)


def _fits(timeline: Timeline, picks: list[Segment]) -> bool:
    return len(timeline.clips) == len(picks) and all(
        _is_within(clip.pick, pick) and _is_within(pick, clip.pick)
        for clip, pick in zip(timeline.clips, picks, strict=True)
    )


def _is_within(part: Segment, whole: Segment) -> bool:
    is_inside = whole.start - EDGE <= part.start < part.end <= whole.end + EDGE
    return is_inside and part.source.number == whole.source.number


def _with_picks(timeline: Timeline, picks: list[Segment]) -> Timeline:
    clips = (replace(clip, pick=pick) for clip, pick in zip(timeline.clips, picks, strict=True))
    return replace(timeline, clips=tuple(clips))


def _shortened(pick: Segment, part: Segment) -> list[Segment]:
    kept = Range(pick.source, part.start, part.end)
    left_out = replace(pick, included=False, pinned=False)
    return carve([left_out], kept, included=True, pinned=pick.pinned) or [pick]


def _checked(call: HookCall, found: object, before: Timeline, summary: CutList) -> Timeline:
    """Take a plugin's timeline through JSON, so that it is just what a cut list will hold."""
    try:
        assert isinstance(found, Timeline)
        text = json.dumps(timeline_json(found), default=float)
        timeline = read_timeline(json.loads(text), summary.sources, Path())
    except (AssertionError, AttributeError, TypeError, ValueError) as error:
        raise call.fault("did not return a vsum.Timeline") from error
    except VsumError as error:
        raise call.fault(f"returned a timeline in which {error}") from error
    pairs = list(zip(found.clips, before.clips, strict=False))
    if len(found.clips) != len(before.clips) or not all(
        _is_within(a.pick, b.pick) for a, b in pairs
    ):
        raise call.fault("did not return one clip for each pick, and within it")
    picks = [replace(old.pick, start=new.pick.start, end=new.pick.end) for new, old in pairs]
    return _with_picks(timeline, picks)
