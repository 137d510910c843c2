"""OpenTimelineIO, which DaVinci Resolve, Kdenlive and others import."""

import json
from fractions import Fraction
from typing import Any

import vsum
from vsum_plugins.writers import one_format
from vsum_plugins.writers.paths import url
from vsum_plugins.writers.sequence import Clip, Sequence
from vsum_plugins.writers.text import write_text

Json = dict[str, Any]
vsum_formats = one_format("otio", ".otio", "an OpenTimelineIO timeline", links=True)


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> None:
    sequence = Sequence(summary, output, monitor)
    tracks = [_item("Track.1", "V1", kind="Video", children=list(map(_clip, sequence.clips)))]
    if any(media.source.has_sound for media in sequence.media):
        sounds = [(_clip if clip.media.source.has_sound else _gap)(clip) for clip in sequence.clips]
        tracks.append(_item("Track.1", "A1", kind="Audio", children=sounds))
    timeline = _object(
        "Timeline.1",
        name=sequence.name,
        metadata={},
        global_start_time=_time(sequence.first_frame, sequence.rate),
        tracks=_item("Stack.1", "tracks", children=tracks),
    )
    write_text(output, json.dumps(timeline, indent=2, ensure_ascii=False) + "\n")


def _clip(clip: Clip) -> Json:
    media, name, rate = clip.media, clip.media.name, clip.media.rate
    first, frames = round(media.start * rate), clip.frames(rate)
    reference = _object(
        "ExternalReference.1",
        name=name,
        metadata={},
        available_range=_span(first, media.length(rate), rate),
        target_url=url(media.path),
    )
    used = _span(first + frames.start, len(frames), rate)
    # Every release of the library reads Clip.1; only those since 0.15 read Clip.2.
    return _item("Clip.1", name, source_range=used, media_reference=reference)


def _gap(clip: Clip) -> Json:
    rate = clip.media.rate
    return _item("Gap.1", "", source_range=_span(0, len(clip.frames(rate)), rate))


def _span(first: int, count: int, rate: Fraction) -> Json:
    return _object("TimeRange.1", start_time=_time(first, rate), duration=_time(count, rate))


def _time(frames: int, rate: Fraction) -> Json:
    return _object("RationalTime.1", rate=float(rate), value=float(frames))


def _item(schema: str, name: str, **fields: object) -> Json:
    empty: Json = {"metadata": {}, "source_range": None, "effects": [], "markers": []}
    return _object(schema, name=name, **empty | fields)


def _object(schema: str, **fields: object) -> Json:
    return {"OTIO_SCHEMA": schema, **fields}
