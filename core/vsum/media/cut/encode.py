"""Encoding a run's frames so that they look like, and can stand between, copied ones."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

import av
from av.codec.context import Flags
from av.packet import Packet
from av.video.codeccontext import VideoCodecContext
from av.video.frame import PictureType
from av.video.stream import VideoStream

from vsum.media.bitstream import hevc, nal
from vsum.media.bitstream.hevc_syntax import settings_of
from vsum.media.bitstream.parameter_sets import SetsInForce
from vsum.media.cut.copy import Coded
from vsum.media.cut.description import Description, shared_sets, without_messages
from vsum.media.cut.fit import fitted, padded
from vsum.media.cut.hosting import can_join, x265_tools
from vsum.media.cut.picture_format import FULL_RANGE, Look
from vsum.media.cut.plan import Copy, Encode
from vsum.media.cut.target import Target
from vsum.media.decode.reader import Reader
from vsum.media.probing.container import packet_of
from vsum.model.source import EDGE

ENCODERS = {
    "h264": "libx264",
    "hevc": "libx265",
    "vp8": "libvpx",
    "vp9": "libvpx-vp9",
    "av1": "libsvtav1",
}
KEYFRAME_INTERVAL = 4  # seconds
SMALL_PICTURE = 640 * 480  # pixels; below it each one is shown large, and so needs more care
FRAME_PACKING = 45  # the SEI message that x264 makes of a frame's 3D side data
X264_PROFILES = {"Constrained Baseline": "baseline", "Baseline": "baseline", "Main": "main"}


def encoded(
    reader: Reader,
    run: Encode,
    source: Look,
    target: Target,
    description: Description,
    *,
    threads: int,
    check: Callable[[], None],
) -> Iterator[Coded]:
    encoder, codec = _opened(target, threads), target.codec
    sets = SetsInForce(codec, encoder.extradata or b"") if codec in nal.PARAMETER_SETS else None
    ticks: list[int] = []

    def coded(packet: Packet[VideoStream]) -> Coded:
        tick, is_keyframe = ticks[packet.pts or 0], packet.is_keyframe
        if sets:
            units = nal.split(memoryview(packet), 0)
            if not target.spatial.packing:
                units = without_messages(codec, units, [FRAME_PACKING])
            packet = packet_of(nal.join(description.fitted(units, sets, is_keyframe)))
            packet.is_keyframe = is_keyframe
        return Coded(packet, tick)

    # Half a tick either side takes exactly these frames, however close their neighbours are.
    start, end = ((run.ticks[[0, -1]] + (-0.5, 0.5)) * reader.tick + EDGE).tolist()
    frames = reader.frames(start, end, check)
    for frame in padded(
        fitted(frames, reader, source, target.look, encoder.pix_fmt or ""),
        encoder.width,
        encoder.height,
    ):
        ticks.append(frame.pts or 0)
        frame.pts, frame.time_base = len(ticks) - 1, encoder.time_base
        frame.pict_type = PictureType.NONE
        yield from map(coded, encoder.encode(frame))
    if ticks:
        yield from map(coded, encoder.encode(None))


def prepared(target: Target, copies: Sequence[Copy], threads: int) -> tuple[Target, bytes | None]:
    """Return the target to encode for, beside these runs, and the extradata that it gives."""
    if target.codec != "hevc" or not copies:
        return target, _opened(target, threads).extradata
    if hosts := shared_sets(copies):
        with suppress(av.FFmpegError, nal.Malformed):  # x265 lacks some tools, and refuses others
            hosted = replace(target, host=settings_of(*hosts[0][1:]))
            extradata = _opened(hosted, threads).extradata or b""
            if can_join(tuple(SetsInForce("hevc", extradata)), hosts[0], is_encoded=True):
                return hosted, extradata
    # VLC loses frames where the padded size changes.
    look, coded = target.look, hevc.SequenceSet.parse(copies[0].keyframe.signature).picture
    padding = coded["width"] - look.width, coded["height"] - look.height
    blocks = (size for size in (16, 8, 32) if (-look.width % size, -look.height % size) == padding)
    target = replace(target, smallest_block=next(blocks, 16))
    return target, _opened(target, threads).extradata


def _opened(target: Target, threads: int) -> VideoCodecContext:
    """All that are opened alike have the same extradata."""
    encoder = cast(VideoCodecContext, av.CodecContext.create(ENCODERS[target.codec], "w"))
    configure(encoder, target, threads)
    encoder.open()
    return encoder


def describe(context: VideoCodecContext, target: Target) -> None:
    """Give an encoder, or the muxer's stream, the target's form."""
    look, colour = target.look, target.look.colour
    context.width, context.height, context.pix_fmt = look.width, look.height, look.pixels
    if colour.range == FULL_RANGE and look.depth == 8 and target.codec in ("h264", "hevc", "mjpeg"):
        context.pix_fmt = look.pixels.replace("yuv", "yuvj")
    context.framerate, context.sample_aspect_ratio = target.rate, look.aspect
    context.colorspace, context.color_range = colour.matrix, colour.range
    context.color_primaries, context.color_trc = colour.primaries, colour.transfer
    context.field_order = target.lead.field_order if look.interlaced else 1


def configure(encoder: VideoCodecContext, target: Target, threads: int) -> None:
    describe(encoder, target)
    if target.host:
        encoder.width, encoder.height = target.host["width"], target.host["height"]
    encoder.time_base, encoder.bit_rate, encoder.thread_count = 1 / target.rate, 0, threads
    encoder.thread_type = "FRAME"  # type: ignore[assignment, unused-ignore]
    encoder.gop_size = max(round(KEYFRAME_INTERVAL * target.rate), 1)
    encoder.flags |= Flags.global_header | Flags.closed_gop
    if target.look.interlaced:
        encoder.flags |= Flags.interlaced_dct
    # On x264's scale, where 18 is commonly called visually lossless.
    is_small = target.look.width * target.look.height < SMALL_PICTURE
    quality = 23 if target.for_sharing else 14 if is_small else 17
    options = {"h264": _x264, "hevc": _x265, "av1": _svt}.get(target.codec, _vpx)
    encoder.options = dict(options(target, quality, threads))


def _x264(target: Target, quality: int, threads: int) -> dict[str, str]:
    # As much reordering as the copied frames have: a decoder that meets more may drop a frame.
    order = ("bframes=0", "bframes=2:b-pyramid=none", "bframes=3")[min(target.reordering, 2)]
    params = [
        "stitchable=1:scenecut=0:force-cfr=1",
        order,
        *_light(target, "mastering-display", "cll"),
    ]
    options = {
        "preset": "veryfast" if target.for_sharing else "superfast",
        "crf": str(quality),
        "x264-params": ":".join(params),
    }
    profile = X264_PROFILES.get(target.lead.profile) if target.copies else None
    return options | {"profile": profile} if profile else options


def _x265(target: Target, quality: int, threads: int) -> dict[str, str]:
    order = ("bframes=0", "bframes=2:b-pyramid=0", "bframes=3")[min(target.reordering, 2)]
    params = [
        "log-level=none:info=0:open-gop=0:rc-lookahead=4:lookahead-slices=0:cutree=0",
        f"pools={threads if threads > 1 else 'none'}:frame-threads=1",
        order,
        *_light(target, "master-display", "max-cll"),
        *(
            x265_tools(target.host, threads)
            if target.host
            else [f"min-cu-size={target.smallest_block}"]
        ),
    ]
    return {"preset": "ultrafast", "crf": str(quality), "x265-params": ":".join(params)}


def _vpx(target: Target, quality: int, threads: int) -> dict[str, str]:
    level = str(2 * quality - 14 if target.codec == "vp9" else quality - 8)
    options = {"deadline": "realtime", "cpu-used": "6", "lag-in-frames": "0", "crf": level}
    if target.codec == "vp9":
        return options | {"row-mt": "1"}
    return options | {"qmin": "2", "qmax": level, "b": "100M"}  # VP8 has no constant quality


def _svt(target: Target, quality: int, threads: int) -> dict[str, str]:
    os.environ.setdefault("SVT_LOG", "0")  # it has no other way to be kept off standard error
    params = f"lp={min(threads, 4)}:pred-struct=1"  # low delay, which holds few frames
    return {"preset": "10", "crf": str(quality), "svtav1-params": params}


def _light(target: Target, display_option: str, level_option: str) -> Iterator[str]:
    """Write HDR10's static metadata as x264 and x265 take it."""
    if display := target.look.mastering_display:
        yield "{}=G({},{})B({},{})R({},{})WP({},{})L({},{})".format(display_option, *display)
    if level := target.look.light_level:
        yield "{}={},{}".format(level_option, *level)
