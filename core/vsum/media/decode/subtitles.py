"""Reading subtitles as plain text: those in the footage, and those in a file of their own."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator
from typing import Any

import av
from av.packet import Packet
from av.stream import Disposition
from av.subtitles.subtitle import AssSubtitle

from vsum.media.probing.container import VideoFile, fraction
from vsum.media.probing.edits import Edit, edits_of, read_edits
from vsum.model.source import Source
from vsum.model.subtitles import TextTrack
from vsum.model.tracks import Span

ROLES = ("default", "forced", "hearing_impaired")
NOT_TEXT = "\N{REPLACEMENT CHARACTER}"
"""Stands for a cue that cannot be decoded. Dashcams keep binary data in text tracks."""


def embedded_subtitles(source: Source, check: Callable[[], None]) -> list[TextTrack]:
    """Read every text track, on the source's clock. `check` is called often, and may raise."""
    is_edited = len(source.index.edits) > 0
    with VideoFile(source.path, unedited=is_edited) as file:
        streams = file.text_streams
        cues: dict[int, list[Span]] = {stream.index: [] for stream in streams}
        for packet in file.demux_only(*streams) if streams else ():
            check()
            cues[packet.stream_index] += _cues(packet)
        edits = read_edits(source.path, [*streams])[0] if is_edited else None
        origin, tracks = float(source.index.origin * source.index.time_base), []
        for stream in streams:
            own = cues[stream.index]
            if edits is not None:
                own = [cue for edit in edits_of(edits, stream) for cue in _played(own, edit)]
            own = [cue._replace(start=cue.start - origin, end=cue.end - origin) for cue in own]
            tags = {key.lower(): text for key, text in stream.metadata.items()}
            title = tags.get("title") or tags.get("name", "")
            roles = [role for role in ROLES if stream.disposition & Disposition[role]]
            tracks.append(TextTrack(own, tags.get("language", "und"), title, roles, stream.index))
    return tracks


def parse_subtitles(text: str, demuxer: str) -> list[Span]:
    """Return the cues of `srt` or `webvtt` text, as far as FFmpeg can read them."""
    try:
        with av.open(io.BytesIO(text.encode()), "r", demuxer) as container:
            return [cue for packet in container.demux() if packet.size for cue in _cues(packet)]
    except av.FFmpegError:
        return []


def _cues(packet: Packet[Any]) -> Iterator[Span]:
    try:
        parts = (part.dialogue for part in packet.decode() if isinstance(part, AssSubtitle))
        text = b"\n".join(parts).decode(errors="replace")
    except av.FFmpegError:
        text = NOT_TEXT
    if text.strip() and packet.pts is not None:
        tick = float(fraction(packet.time_base))
        yield Span(packet.pts * tick, (packet.pts + (packet.duration or 0)) * tick, 1, text)


def _played(cues: list[Span], edit: Edit) -> Iterator[Span]:
    for cue in cues if edit.speed else ():
        start = max((cue.start - edit.media_start) / edit.speed, 0)
        end = min((cue.end - edit.media_start) / edit.speed, edit.length)
        if start < end:
            yield cue._replace(start=edit.start + start, end=edit.start + end)
