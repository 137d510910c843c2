"""OpenTimelineIO, which DaVinci Resolve, Kdenlive and others import."""

import json
from fractions import Fraction
from pathlib import PurePath
from typing import Any

import vsum
from vsum_plugins.exports.events import Event, events_of, record_clock, source_frames
from vsum_plugins.exports.paths import media_paths, one_line, url, write_text
from vsum_plugins.exports.timecode import first_frame

Json = dict[str, Any]


@vsum.hookimpl
def vsum_formats() -> list[vsum.Format]:
    return [vsum.Format("otio", (".otio",), "an OpenTimelineIO timeline", links=True)]


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> None:
    events, paths = events_of(summary, monitor), media_paths(summary, output.settings.media_root)
    clock, start = record_clock(events, monitor)
    clips = [_clip(event, paths[event.source.number]) for event in events]
    tracks = [_item("Track.1", "V1", kind="Video", children=clips)]
    if any(event.source.has_sound for event in events):
        sounds = [
            clip if event.source.has_sound else _item("Gap.1", "", source_range=_range(event, 0))
            for event, clip in zip(events, clips, strict=True)
        ]
        tracks.append(_item("Track.1", "A1", kind="Audio", children=sounds))
    timeline = _object(
        "Timeline.1",
        name=one_line(output.path.stem),
        metadata={},
        global_start_time=_time(start, clock.rate),
        tracks=_item("Stack.1", "tracks", children=tracks),
    )
    write_text(output, json.dumps(timeline, indent=2, ensure_ascii=False) + "\n")


def _clip(event: Event, path: PurePath) -> Json:
    source, name = event.source, one_line(path.name)
    whole = _span(first_frame(source), source_frames(source), source.rate)
    media = _object(
        "ExternalReference.1", name=name, metadata={}, available_range=whole, target_url=url(path)
    )
    # Every release of the library reads Clip.1; only those since 0.15 read Clip.2.
    return _item("Clip.1", name, source_range=_range(event, event.source_in), media_reference=media)


def _range(event: Event, first: int) -> Json:
    return _span(first, event.frames(event.source.rate), event.source.rate)


def _span(first: int, count: int, rate: Fraction) -> Json:
    return _object("TimeRange.1", start_time=_time(first, rate), duration=_time(count, rate))


def _time(frames: int, rate: Fraction) -> Json:
    return _object("RationalTime.1", rate=float(rate), value=float(frames))


def _item(schema: str, name: str, **fields: object) -> Json:
    empty: Json = {"metadata": {}, "source_range": None, "effects": [], "markers": []}
    return _object(schema, name=name, **empty | fields)


def _object(schema: str, **fields: object) -> Json:
    return {"OTIO_SCHEMA": schema, **fields}
