"""The output file: its picture track, and packets stamped for it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO

import av
from av.bitstream import BitStreamFilterContext
from av.container import OutputContainer
from av.packet import Packet, PacketSideData, packet_sidedata_type_from_literal
from av.stream import Disposition
from av.video.stream import VideoStream

from vsum.inputs import SUMMARY_MARK
from vsum.media.cut.copy import Coded
from vsum.media.cut.encode import ENCODERS, configure, describe
from vsum.media.cut.look import UPRIGHT
from vsum.media.cut.target import Target
from vsum.media.cut.timeline import Timeline
from vsum.media.nal import Config

MUXERS = {"mp4": "mp4", "mov": "mov", "mkv": "matroska", "webm": "webm"}
QUICKTIME = ("mp4", "mov")
ONE, ONE_IN_DEPTH = 1 << 16, 1 << 30  # in a display matrix


def index_size(frames: int, sound_packets: int, other_bytes: int) -> int:
    """Return the most that an MP4's index can take, were each packet in every one of its tables."""
    return 48 * frames + 32 * sound_packets + other_bytes + 65536


@contextmanager
def opened(
    target: Path | BinaryIO, container: str, index_room: int | None
) -> Iterator[OutputContainer]:
    """An MP4's index goes first: into `index_room` or, with none, by moving all the rest."""
    if isinstance(target, Path):
        file: Any = f"file:{target}"
        options = {"moov_size": str(index_room)} if index_room else {"movflags": "+faststart"}
    else:  # never seek, even where that seems to work, as in a file opened for appending
        file = SimpleNamespace(write=target.write)
        options = {"movflags": "+frag_keyframe+delay_moov"}
    options = options if container in QUICKTIME else {}
    output = av.open(file, "w", MUXERS[container], container_options=options)
    try:
        yield output
    except BaseException:
        with suppress(av.FFmpegError, OSError):
            output.close()
        raise
    output.close()


def add_picture(
    output: OutputContainer, target: Target, lead: VideoStream, timeline: Timeline, container: str
) -> VideoStream:
    """Add the picture's track. It only carries packets: each run has an encoder of its own."""
    if target.copies:  # the template brings along what PyAV cannot set, such as HDR side data
        stream = output.add_stream_from_template(lead, opaque=True)
        if target.codec in ("hevc", "av1"):
            BitStreamFilterContext("dovi_rpu=strip=1", lead, stream)
        describe(stream.codec_context, target)
    else:
        encoder: Any = ENCODERS[target.codec]
        stream = output.add_stream(encoder, target.rate)
        configure(stream.codec_context, target, threads=1)
        stream.codec_context.open()
    tag = lead.codec_context.codec_tag if target.codec in ("prores", "dnxhd") else "\0\0\0\0"
    if container in QUICKTIME:
        stream.codec_context.codec_tag = "hvc1" if target.codec == "hevc" else tag
    elif target.codec == "prores":
        stream.codec_context.codec_tag = tag
    else:
        stream.codec_context.codec_tag = "\0\0\0\0"
    if target.look.orientation != UPRIGHT:
        a, b, c, d = (ONE * sign for sign in target.look.orientation)
        stream.set_display_matrix([a, b, 0, c, d, 0, 0, 0, ONE_IN_DEPTH])
    stream.time_base = timeline.time_base
    stream.disposition = Disposition.default.value  # type: ignore[assignment]
    stream.metadata["handler_name"] = SUMMARY_MARK
    return stream


def stamped(
    frames: Iterable[tuple[int, Coded]], stream: VideoStream, timeline: Timeline, container: str
) -> Iterator[Packet[VideoStream]]:
    """Put the frames of numbered clips on the timeline. The first sets the track's header."""
    config: Config | None = None
    for number, (clip, coded) in enumerate(frames):
        packet = coded.packet
        if config is None:
            stream.codec_context.extradata = coded.config.record or None
        elif coded.config != config and coded.config.record and container in QUICKTIME:
            packet.set_sidedata(_new_sample_description(coded.config))
        config = coded.config
        shown, packet.duration = timeline.shown(clip, coded.tick)
        packet.dts = decoded = timeline.decoded(number)
        packet.pts = max(shown, decoded)
        packet.stream, packet.time_base = stream, timeline.time_base
        yield packet


def _new_sample_description(config: Config) -> PacketSideData:
    kind = packet_sidedata_type_from_literal("new_extradata")
    side_data = PacketSideData(kind, len(config.record))  # type: ignore[call-arg, unused-ignore]
    side_data.update(config.record)
    return side_data
