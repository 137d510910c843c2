"""The output file: its picture track, and packets stamped for it."""

from __future__ import annotations

import shutil
import struct
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO

import av
from av.bitstream import BitStreamFilterContext
from av.container import OutputContainer
from av.packet import Packet
from av.stream import Disposition
from av.video.stream import VideoStream

from vsum.media.cut import sample_entry
from vsum.media.cut.copy import Coded
from vsum.media.cut.description import Description
from vsum.media.cut.encode import ENCODERS, configure, describe
from vsum.media.cut.picture_format import UPRIGHT, Look
from vsum.media.cut.target import Target
from vsum.media.cut.timeline import Timeline
from vsum.model.file_kinds import SUMMARY_MARK

MUXERS = {"mp4": "mp4", "mov": "mov", "mkv": "matroska", "webm": "webm"}
QUICKTIME = ("mp4", "mov")
ONE, ONE_IN_DEPTH = 1 << 16, 1 << 30  # in a display matrix


def index_size(frames: int, sound_packets: int, other_bytes: int) -> int:
    """Return the most that an MP4's index can take, were each packet in every one of its tables."""
    return 48 * frames + 32 * sound_packets + other_bytes + 65536


def rewrites_index(target: Target, container: str) -> bool:
    """Whether 360° and 3D tags are put right afterwards, which needs room after the index.

    FFmpeg writes none that other programs read into a MOV, and repeats the footage's, true or not.
    """
    has_tags = target.lead.spatial or target.lead.frame_notes & {"SPHERICAL", "STEREO3D"}
    return container in QUICKTIME and bool(has_tags) and not target.spatial.layered


@contextmanager
def opened(
    file: Path | BinaryIO, target: Target, container: str, index_room: int | None
) -> Iterator[OutputContainer]:
    """An MP4's index goes first: into `index_room` or, with none, by moving all the rest."""
    if not rewrites_index(target, container):
        with _opened(file, target, container, index_room) as output:
            yield output
    elif isinstance(file, Path):
        with _opened(file, target, container, index_room) as output:
            yield output
        sample_entry.set_spatial_boxes(file, target.spatial.boxes())
    else:
        with tempfile.TemporaryDirectory(prefix="vsum-") as folder:
            with opened(spool := Path(folder, "summary"), target, container, index_room) as output:
                yield output
            with spool.open("rb") as whole:
                shutil.copyfileobj(whole, file)


@contextmanager
def _opened(
    file: Path | BinaryIO, target: Target, container: str, index_room: int | None
) -> Iterator[OutputContainer]:
    if isinstance(file, Path):
        sink: Any = f"file:{file}"
        options = {"moov_size": str(index_room)} if index_room else {"movflags": "+faststart"}
    else:  # never seek, even where that seems to work, as in a file opened for appending
        sink = SimpleNamespace(write=file.write)
        options = {"movflags": "+frag_keyframe+delay_moov"}
    if target.spatial.layered:
        options["strict"] = "unofficial"  # or an MP4 does not say which layer is which eye
    options = options if container in QUICKTIME else {}
    output = av.open(sink, "w", MUXERS[container], container_options=options)
    try:
        yield output
    except BaseException:
        with suppress(av.FFmpegError, OSError):
            output.close()
        raise
    output.close()


def add_picture(
    output: OutputContainer,
    target: Target,
    description: Description,
    lead: VideoStream,
    timeline: Timeline,
    container: str,
) -> VideoStream:
    """Add the picture's track. It only carries packets: each run has an encoder of its own."""
    if container not in QUICKTIME and (
        target.lead.spatial.projection or target.lead.spatial.packing
    ):
        boxes = target.spatial.boxes() + _light_boxes(target.look)
        with sample_entry.template(target.codec, boxes) as template:
            stream = output.add_stream_from_template(template.streams.video[0], opaque=True)
        describe(stream.codec_context, target)
        stream.metadata.update({"stereo_mode": mode} if (mode := target.spatial.packing) else {})
    elif target.copies:  # the template brings along what PyAV cannot set, such as HDR side data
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
    stream.codec_context.extradata = description.record or None
    if container in QUICKTIME:
        hevc_tag = "hev1" if description.in_band else "hvc1"
        stream.codec_context.codec_tag = hevc_tag if target.codec == "hevc" else tag
    elif target.codec == "prores":
        stream.codec_context.codec_tag = tag
    else:
        stream.codec_context.codec_tag = "\0\0\0\0"
    if target.look.orientation != UPRIGHT:
        a, b, c, d = (ONE * sign for sign in target.look.orientation)
        stream.set_display_matrix([a, b, 0, c, d, 0, 0, 0, ONE_IN_DEPTH])
    stream.time_base = timeline.time_base
    layers = Disposition.multilayer.value if target.spatial.layered else 0
    stream.disposition = Disposition.default.value | layers  # type: ignore[assignment]
    stream.metadata["handler_name"] = SUMMARY_MARK
    return stream


def _light_boxes(look: Look) -> bytes:
    boxes = b""
    with suppress(struct.error):  # nonsense that does not fit the fields
        if display := look.mastering_display:
            boxes += sample_entry.box(b"mdcv", struct.pack(">8H2I", *display))
        if level := look.light_level:
            boxes += sample_entry.box(b"clli", struct.pack(">2H", *level))
    return boxes


def stamped(
    frames: Iterable[tuple[int, Coded]], stream: VideoStream, timeline: Timeline
) -> Iterator[Packet[VideoStream]]:
    """Put the frames of numbered clips on the timeline."""
    for clip, coded in frames:
        packet = coded.packet
        shown, packet.duration = timeline.shown(clip, coded.tick)
        packet.dts = decoded = timeline.next_decoded(shown)
        packet.pts = max(shown, decoded)
        packet.stream, packet.time_base = stream, timeline.time_base
        yield packet
