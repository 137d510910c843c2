"""OpenTimelineIO, which DaVinci Resolve, Kdenlive and others import."""

import json
from collections.abc import Iterator
from fractions import Fraction
from pathlib import PurePath
from typing import Any

import vsum
from vsum_plugins.writers import one_format
from vsum_plugins.writers.finishing import Overlap, finishes_of
from vsum_plugins.writers.music import SAMPLE_RATE, MusicClip, music_tracks
from vsum_plugins.writers.paths import url
from vsum_plugins.writers.sequence import Clip, Sequence
from vsum_plugins.writers.text import one_line, write_text

Json = dict[str, Any]
TRANSITIONS = {
    "dissolve": ("Cross Dissolve", "SMPTE_Dissolve"),
    "fade": ("Dip to Black", "Custom_Transition"),
}
vsum_formats = one_format(
    "otio", ".otio", "an OpenTimelineIO timeline", links=True, carries=("music", "transitions")
)


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> None:
    sequence = Sequence(summary, output, monitor)
    rate, finishes = sequence.rate, finishes_of(summary, sequence, monitor, TRANSITIONS)
    pictures, sounds = list[Json](), list[Json]()
    for number, (clip, finish) in enumerate(zip(sequence.clips, finishes, strict=True)):
        if summary.timeline and any(finish.overlap):
            kind = summary.timeline.clips[number].transition.kind
            pictures.append(_transition(kind, finish.overlap, rate))
            if all(one.media.source.has_sound for one in sequence.clips[number - 1 : number + 1]):
                sounds.append(_transition("dissolve", finish.overlap, rate))
        pictures.append(_clip(clip))
        silence = _gap(len(clip.frames(clip.media.rate)), clip.media.rate)
        sounds.append(_clip(clip) if clip.media.source.has_sound else silence)
    seconds = sum(len(one.frames(one.media.rate)) / one.media.rate for one in sequence.clips)
    music = music_tracks(summary, output, rate, int(seconds * rate), monitor)
    audio = [sounds] if any(media.source.has_sound for media in sequence.media) else []
    audio += [list(_music(track, rate)) for track in music]
    tracks = [_item("Track.1", "V1", kind="Video", children=pictures)]
    for number, children in enumerate(audio, 1):
        tracks.append(_item("Track.1", f"A{number}", kind="Audio", children=children))
    timeline = _object(
        "Timeline.1",
        name=sequence.name,
        metadata={},
        global_start_time=_time(sequence.first_frame, sequence.rate),
        tracks=_item("Stack.1", "tracks", children=tracks),
    )
    write_text(output, json.dumps(timeline, indent=2, ensure_ascii=False) + "\n")


def _clip(clip: Clip) -> Json:
    media, rate = clip.media, clip.media.rate
    first, frames = round(media.start * rate), clip.frames(rate)
    whole = _span(first, media.length(rate), rate)
    return _linked(media.path, whole, _span(first + frames.start, len(frames), rate))


def _music(track: list[MusicClip], rate: Fraction) -> Iterator[Json]:
    at = 0
    for file, frames, offset, *_ in track:
        if frames.start > at:
            yield _gap(frames.start - at, rate)
        whole = _span(0, file.samples * rate / SAMPLE_RATE, rate)
        yield _linked(file.path, whole, _span(offset * rate / SAMPLE_RATE, len(frames), rate))
        at = frames.stop


def _linked(path: PurePath, whole: Json, used: Json) -> Json:
    name = one_line(path.name)
    reference = _object(
        "ExternalReference.1", name=name, metadata={}, available_range=whole, target_url=url(path)
    )
    # Every release of the library reads Clip.1; only those since 0.15 read Clip.2.
    return _item("Clip.1", name, source_range=used, media_reference=reference)


def _gap(frames: int, rate: Fraction) -> Json:
    return _item("Gap.1", "", source_range=_span(0, frames, rate))


def _transition(kind: str, overlap: Overlap, rate: Fraction) -> Json:
    name, known_as = TRANSITIONS[kind]
    offsets = {"in_offset": _time(overlap.before, rate), "out_offset": _time(overlap.after, rate)}
    return _object("Transition.1", name=name, metadata={}, transition_type=known_as, **offsets)


def _span(first: Fraction | int, count: Fraction | int, rate: Fraction) -> Json:
    return _object("TimeRange.1", start_time=_time(first, rate), duration=_time(count, rate))


def _time(frames: Fraction | int, rate: Fraction) -> Json:
    return _object("RationalTime.1", rate=float(rate), value=float(frames))


def _item(schema: str, name: str, **fields: object) -> Json:
    empty: Json = {"metadata": {}, "source_range": None, "effects": [], "markers": []}
    return _object(schema, name=name, **empty | fields)


def _object(schema: str, **fields: object) -> Json:
    return {"OTIO_SCHEMA": schema, **fields}
