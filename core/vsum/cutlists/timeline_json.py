"""A timeline as JSON. Reading one checks every value, so a plugin's is checked this way too."""

import os
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from fractions import Fraction
from itertools import pairwise
from pathlib import Path, PurePath
from typing import Any

from vsum.base.errors import VsumError, blaming
from vsum.model.segment import Segment
from vsum.model.source import Source
from vsum.model.timeline import (
    FILLS,
    PLACES,
    TRANSITIONS,
    Clip,
    Crop,
    Gain,
    Music,
    Timeline,
    Title,
    Transition,
)

Json = dict[str, Any]
LONGEST, LOUDEST, LONGEST_TEXT = 1e9, 200.0, 500
WIDEST, SMALLEST_CROP, LONGEST_TRANSITION = 10, 0.01, 10.0


def timeline_json(timeline: Timeline, music: Mapping[Path, PurePath] = {}) -> Json:
    """`music` gives other paths for its files."""
    moved = {str(here): str(there) for here, there in music.items()}
    return {
        "choices": _following(timeline.choices, moved),
        "aspect": timeline.aspect and "{}:{}".format(*timeline.aspect.as_integer_ratio()),
        "fade_in": timeline.fade_in,
        "fade_out": timeline.fade_out,
        "loudness": timeline.loudness,
        "share": timeline.share,
        "ducking": timeline.ducking,
        "spoken": timeline.spoken,
        "titles": [title._asdict() for title in timeline.titles],
        "music": [
            one._asdict() | {"path": str(music.get(one.path, one.path))} for one in timeline.music
        ],
        "clips": [
            {
                "source": clip.pick.source.number,
                "start": round(clip.pick.start, 6),
                "end": round(clip.pick.end, 6),
                "gain": clip.gain,
                "transition": clip.transition,
                "fill": clip.fill,
                "crop": clip.crop,
            }
            for clip in timeline.clips
        ],
    }


def read_timeline(given: Json, sources: Sequence[Source], folder: Path) -> Timeline:
    """Music is looked for from `folder` if its path is relative, or if it has moved."""
    if not isinstance(given, dict) or not isinstance(choices := given.get("choices", {}), dict):
        raise VsumError('it, and its "choices", must be objects in braces')
    loudness, share = given.get("loudness"), given.get("share")
    music = _each(given, "music", lambda one: _music(one, folder))
    found = zip(given.get("music", ()), music, strict=True)
    return Timeline(
        _each(given, "clips", lambda one: _clip(one, sources)),
        _aspect(given.get("aspect")),
        _number(given.get("fade_in", 0), "fade_in"),
        _number(given.get("fade_out", 0), "fade_out"),
        _each(given, "titles", _title),
        music,
        _in_order(_each(given, "ducking", lambda one: _gain(*one)), "ducking"),
        None if loudness is None else _number(loudness, "loudness", -70, 0),
        None if share is None else int(_number(share, "share", 0, 1e15)),
        _each(given, "spoken", lambda one: _spoken(*one)),
        _following(choices, {listed["path"]: str(one.path) for listed, one in found}),
    )


def _following(choices: Mapping[str, Any], moved: Mapping[str, str]) -> Json:
    """A choice that names music follows it to its new place."""

    def followed(value: Any) -> Any:
        return moved.get(value, value) if isinstance(value, str) else value

    return {
        name: [*map(followed, choice)] if isinstance(choice, list) else choice
        for name, choice in choices.items()
    }


def _each(given: Json, name: str, read: Callable[[Any], Any]) -> tuple[Any, ...]:
    if not isinstance(entries := given.get(name, ()), list | tuple):
        raise VsumError(f'"{name}" must be a list')
    result = []
    for number, entry in enumerate(entries):
        with blaming(f"{name}[{number}]", VsumError):
            try:
                result.append(read(entry))
            except KeyError as error:
                raise VsumError(f'lacks "{error.args[0]}"') from error
            except (AttributeError, TypeError) as error:
                raise VsumError("does not have the form that vsum writes") from error
    return tuple(result)


def _clip(given: Json, sources: Sequence[Source]) -> Clip:
    source = sources[int(_number(given["source"], "source", 0, len(sources) - 1))]
    start, end = (_number(given[name], name) for name in ("start", "end"))
    return Clip(
        Segment(source, start, end, included=True),
        _in_order(_each(given, "crop", lambda one: _crop(*one)), "crop"),
        _word(given.get("fill", "bars"), "fill", FILLS),
        _number(given.get("gain", 0), "gain", -LOUDEST, LOUDEST),
        _transition(*given.get("transition", ())),
    )


def _crop(time: float, left: float, top: float, right: float, bottom: float) -> Crop:
    crop = Crop(
        _number(time, "time"), *(_number(n, "crop", 0, 1) for n in (left, top, right, bottom))
    )
    if min(crop.right - crop.left, crop.bottom - crop.top) < SMALLEST_CROP:
        raise VsumError(
            "holds too little of the picture; it is a time, left, top, right and bottom"
        )
    return crop


def _transition(kind: str = "cut", seconds: float = 0.0) -> Transition:
    return Transition(
        _word(kind, "transition", TRANSITIONS),
        _number(seconds, "transition", 0, LONGEST_TRANSITION),
    )


def _gain(time: float, decibels: float) -> Gain:
    return Gain(_number(time, "time"), _number(decibels, "gain", -LOUDEST, LOUDEST))


def _spoken(start: float, end: float) -> tuple[float, float]:
    return _number(start, "start"), _number(end, "end")


def _title(given: Json) -> Title:
    text, clock = given["text"], given.get("clock", "")
    if not isinstance(text, str) or len(text) > LONGEST_TEXT:
        raise VsumError(f'"text" must be at most {LONGEST_TEXT} characters in quotes')
    try:
        if clock:
            datetime.fromisoformat(clock)
    except ValueError as error:
        raise VsumError('"clock" must be a time such as "2026-06-01T22:00:00"') from error
    start, end = (_number(given[name], name) for name in ("start", "end"))
    return Title(text, start, end, _word(given.get("place", "centre"), "place", PLACES), clock)


def _music(given: Json, folder: Path) -> Music:
    path = folder / given["path"]
    places = (folder.joinpath(*path.parts[-depth:]) for depth in range(len(path.parts), 0, -1))
    found = next(filter(os.path.isfile, places), path).absolute()
    start, offset, duration = (
        _number(given[name], name) for name in ("start", "offset", "duration")
    )
    fade_in, fade_out = (_number(given.get(name, 0), name) for name in ("fade_in", "fade_out"))
    gain = _number(given.get("gain", 0), "gain", -LOUDEST, LOUDEST)
    return Music(found, start, offset, duration, gain, fade_in, fade_out)


def _aspect(text: object) -> Fraction | None:
    try:
        aspect = None if text is None else Fraction(str(text).replace(":", "/").replace("e", "?"))
    except (ValueError, ZeroDivisionError):
        aspect = Fraction(0)
    if aspect is not None and not Fraction(1, WIDEST) <= aspect <= WIDEST:
        raise VsumError(f'"aspect" must be from "1:{WIDEST}" to "{WIDEST}:1"')
    return aspect


def _number(value: Any, name: str, least: float = 0.0, most: float = LONGEST) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value <= most:
        raise VsumError(f'"{name}" must be a number from {least:g} to {most:g}')
    return float(value)


def _word(value: Any, name: str, words: Sequence[str]) -> str:
    if value not in words:
        raise VsumError(f'"{name}" must be one of {", ".join(words)}')
    return str(value)


def _in_order(points: tuple[Any, ...], name: str) -> tuple[Any, ...]:
    if any(one.time > other.time for one, other in pairwise(points)):
        raise VsumError(f'"{name}" must be in order of time')
    return points
