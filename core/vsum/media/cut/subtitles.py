"""Adding text tracks to the summary's file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any

import av
from av.container import OutputContainer
from av.stream import Disposition

from vsum.media.cut.target import TargetVideo
from vsum.media.probing.packets import AnyPacket
from vsum.model.subtitles import TextTrack, as_markup
from vsum.model.tracks import Span

TICK = Fraction(1, 1000)
CODECS = {"mp4": "mov_text", "mov": "mov_text", "mkv": "subrip", "webm": "webvtt"}
LONGEST_TEXT = 0xFFFF  # bytes of a cue in an MP4
# From this, FFmpeg makes an MP4's description of the text: white, and centred at the bottom.
STYLE = b"""[Script Info]
PlayResX: 384
PlayResY: 288
[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, BackColour, Alignment
Style: Default,Arial,16,&Hffffff,&H0,2
"""
# FFmpeg writes a MOV's language only if it is spelt as in its own table.
IN_QUICKTIME = {"deu": "ger", "nld": "dut", "zho": "chi", "fre": "fra", "swe": "sve", "isl": "ice"}
IN_QUICKTIME |= {"ell": "gre", "ces": "cze", "slk": "slo", "fas": "per", "rum": "ron"}


def add_track(
    output: OutputContainer, track: TextTrack, target: TargetVideo
) -> Iterator[AnyPacket]:
    """Add a text track, and return its packets. Their times are in `TICK`."""
    codec, cues = CODECS[target.container], track.cues
    if target.is_quicktime:
        stream: Any = output.add_stream(codec)
        stream.codec_context.subtitle_header, stream.codec_context.time_base = STYLE, TICK
        stream.codec_context.codec_tag = "tx3g"  # a MOV's default names an older kind of text
        cues = list(_one_at_a_time(cues))
    else:
        stream = output.add_mux_stream(codec)
    spellings = IN_QUICKTIME if target.container == "mov" else {}
    stream.metadata["language"] = spellings.get(track.language, track.language)
    stream.metadata.update({"title": track.title} if track.title else {})
    stream.disposition = sum(Disposition[role].value for role in {*track.roles})
    stream.time_base = TICK

    def packet_of(cue: Span) -> AnyPacket:
        if target.is_quicktime:
            data = cue.text.encode()[:LONGEST_TEXT].decode(errors="ignore").encode()
            packet = av.Packet(len(data).to_bytes(2) + data)
        else:
            packet = av.Packet(as_markup(cue.text, is_vtt=codec == "webvtt").encode())
        packet.stream, packet.time_base, packet.is_keyframe = stream, TICK, True
        packet.pts = packet.dts = round(cue.start / TICK)
        packet.duration = round(cue.end / TICK) - packet.pts
        return packet

    return map(packet_of, cues)


def _one_at_a_time(cues: Sequence[Span]) -> Iterator[Span]:
    """An MP4's cues cannot overlap, so those that are shown together become one."""
    waiting, shown = sorted(cues, reverse=True), list[Span]()
    for start, end in pairwise(sorted({time for cue in cues for time in cue[:2]})):
        while waiting and waiting[-1].start <= start:
            shown.append(waiting.pop())
        if shown := [cue for cue in shown if cue.end > start]:
            yield Span(start, end, 1, "\n".join(cue.text for cue in shown))
