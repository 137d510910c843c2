"""Setting up encoders whose frames look like, and can stand between, copied ones."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

import av
from av.codec.context import Flags
from av.video.codeccontext import VideoCodecContext

from vsum.base.threads import priority_kept
from vsum.media.bitstream import hevc, nal
from vsum.media.bitstream.hevc_sharing import can_share
from vsum.media.bitstream.hevc_syntax import HevcParameters, parameters_of
from vsum.media.bitstream.parameter_sets import SetsInForce
from vsum.media.cut.description import shared_sets
from vsum.media.cut.plan import Copy
from vsum.media.cut.target import TargetVideo
from vsum.media.decode.colour_codes import FULL_RANGE

ENCODERS = {
    "h264": "libx264",
    "hevc": "libx265",
    "vp8": "libvpx",
    "vp9": "libvpx-vp9",
    "av1": "libsvtav1",
}
KEYFRAME_INTERVAL = 4  # seconds
CLOSED_GOP = -abs(Flags.closed_gop)  # the sign bit of a C int, which PyAV 19.2 gives unsigned
SMALL_PICTURE = 640 * 480  # pixels; below it each one is shown large, and so needs more care
HEAD_START = 0.6  # seconds of a limited bit rate that each encoder may spend in advance
X264_PROFILES = {"Constrained Baseline": "baseline", "Baseline": "baseline", "Main": "main"}


def matched_to(copies: Sequence[Copy], target: TargetVideo) -> tuple[TargetVideo, bytes | None]:
    """Adjust a target so that encoded runs suit the copied ones. Also return their extradata."""
    if target.codec == "hevc" and copies:
        if shared := shared_sets(copies):
            with suppress(av.FFmpegError, nal.Malformed):  # x265 lacks or refuses some tools
                sharing = replace(target, shared_hevc=parameters_of(*shared[0][1:]))
                extradata = open_encoder(sharing).extradata or b""
                if can_share(tuple(SetsInForce("hevc", extradata)), shared[0], is_encoded=True):
                    return sharing, extradata
        # VLC loses frames where the padded size changes.
        width, height = target.picture.width, target.picture.height
        coded = hevc.HevcSps(copies[0].keyframe.signature).picture
        padding = coded["width"] - width, coded["height"] - height
        blocks = (size for size in (16, 8, 32) if (-width % size, -height % size) == padding)
        target = replace(target, smallest_block=next(blocks, 16))
    return target, open_encoder(target).extradata


def open_encoder(target: TargetVideo) -> VideoCodecContext:
    """All the encoders of one target have the same extradata."""
    encoder = cast(VideoCodecContext, av.CodecContext.create(ENCODERS[target.codec], "w"))
    configure(encoder, target)
    with priority_kept():
        encoder.open()
    return encoder


def set_format(context: VideoCodecContext, target: TargetVideo) -> None:
    """Give an encoder, or the muxer's stream, the target's picture format."""
    picture, colour = target.picture, target.picture.colour
    context.width, context.height, context.pix_fmt = picture.width, picture.height, picture.pix_fmt
    has_yuvj = picture.depth == 8 and target.codec in ("h264", "hevc", "mjpeg")
    if colour.range == FULL_RANGE and has_yuvj:
        context.pix_fmt = picture.pix_fmt.replace("yuv", "yuvj")
    context.framerate, context.sample_aspect_ratio = target.rate, picture.aspect
    context.colorspace, context.color_range = colour.matrix, colour.range
    context.color_primaries, context.color_trc = colour.primaries, colour.transfer
    context.field_order = target.main.field_order if picture.interlaced else 1


def configure(encoder: VideoCodecContext, target: TargetVideo) -> None:
    set_format(encoder, target)
    if sets := target.shared_hevc:  # x265 would pad to another size, so frames come padded
        encoder.width, encoder.height = sets["width"], sets["height"]
    encoder.time_base, encoder.bit_rate, encoder.thread_count = 1 / target.rate, 0, target.threads
    encoder.thread_type = "FRAME"  # type: ignore[assignment, unused-ignore]
    encoder.gop_size = max(round(KEYFRAME_INTERVAL * target.rate), 1)
    encoder.flags |= Flags.global_header | CLOSED_GOP
    if target.picture.interlaced:
        encoder.flags |= Flags.interlaced_dct
    # On x264's scale, where 18 is commonly called visually lossless.
    is_small = target.picture.width * target.picture.height < SMALL_PICTURE
    quality = 23 if target.is_downscaled else 14 if is_small else 17
    options = {"h264": _x264, "hevc": _x265, "av1": _svt}.get(target.codec, _vpx)
    encoder.options = dict(options(target, quality))


def _x264(target: TargetVideo, quality: int) -> dict[str, str]:
    # With AVX-512, x264 gives other frames each time, unless it is `cpu-independent`.
    params = ["stitchable=1:scenecut=0:force-cfr=1:cpu-independent=1"]
    params.append(_b_frames(target, no_pyramid="none"))
    params += _hdr10(target, "mastering-display", "cll")
    if not (target.is_downscaled or target.bit_rate):  # size was not asked for: speed comes first
        params.append("cabac=0:b-adapt=0:partitions=none")
    if target.bit_rate:
        rate = target.bit_rate // 1000
        params.append(f"vbv-maxrate={rate}:vbv-bufsize={rate}:vbv-init={HEAD_START}")
    preset = "veryfast" if target.is_downscaled else "superfast"
    options = {"preset": preset, "crf": str(quality), "x264-params": ":".join(params)}
    profile = X264_PROFILES.get(target.main.profile) if target.copies else None
    return options | {"profile": profile} if profile else options


def _x265(target: TargetVideo, quality: int) -> dict[str, str]:
    threads, sets = target.threads, target.shared_hevc
    params = [
        "log-level=none:info=0:open-gop=0:rc-lookahead=4:lookahead-slices=0:cutree=0",
        f"pools={threads if threads > 1 else 'none'}:frame-threads=1",
        _b_frames(target, no_pyramid="0"),
        *_hdr10(target, "master-display", "max-cll"),
        *(_x265_tools(sets, threads) if sets else [f"min-cu-size={target.smallest_block}"]),
    ]
    return {"preset": "ultrafast", "crf": str(quality), "x265-params": ":".join(params)}


def _x265_tools(sets: HevcParameters, threads: int) -> list[str]:
    """Return the parameters with which x265 uses the coding tools of `sets`, as far as it can."""
    tools: dict[str, object] = {
        "ctu": sets.largest_block,
        "min-cu-size": sets.smallest_block,
        "max-tu-size": 4 << sets["min_transform"] + sets["transform_range"],
        "tu-inter-depth": sets["inter_depth"] + 1,
        "tu-intra-depth": sets["intra_depth"] + 1,
        "log2-max-poc-lsb": max(sets["order_bits"], 8),
        "temporal-mvp": sets["temporal_vectors"],
        "strong-intra-smoothing": sets["strong_smoothing"],
        "constrained-intra": sets["constrained_intra"],
        "signhide": sets["sign_hiding"],
        "cbqpoffs": sets["cb_offset"],
        "crqpoffs": sets["cr_offset"],
        "deblock": "false" if sets["no_deblocking"] else f"{sets['tc']},{sets['beta']}",
        "limit-tu": 4,  # this and the next win back some of the time that smaller blocks cost
        "psy-rd": 0,
        "aq-mode": sets["block_qp"],
        "wpp": sets["wavefronts"],
        "pools": threads if sets["wavefronts"] or threads > 1 else "none",
        "frame-threads": 1 if sets["wavefronts"] else threads,
    }
    if sets["block_qp"]:
        tools |= {"qg-size": sets.largest_block >> sets["block_qp_depth"], "aq-strength": 0.1}
    if sets["scaling"]:
        tools["scaling-list"] = "default"
    if sets["transform_skip"] or sets["bypass"]:  # x265 has these only with a slower search
        tools |= {"rd": 3, "tskip": sets["transform_skip"], "cu-lossless": sets["bypass"]}
        tools["tskip-fast"] = 1
    return [f"{name}={value}" for name, value in tools.items()]


def _vpx(target: TargetVideo, quality: int) -> dict[str, str]:
    level = str(2 * quality - 14 if target.codec == "vp9" else quality - 8)
    options = {"deadline": "realtime", "cpu-used": "6", "lag-in-frames": "0", "crf": level}
    if target.codec == "vp9":
        return options | {"row-mt": "1"}
    return options | {"qmin": "2", "qmax": level, "b": "100M"}  # VP8 has no constant quality


def _svt(target: TargetVideo, quality: int) -> dict[str, str]:
    os.environ.setdefault("SVT_LOG", "0")  # it has no other way to be kept off standard error
    params = f"lp={min(target.threads, 4)}:pred-struct=1"  # low delay, which holds few frames
    return {"preset": "10", "crf": str(quality), "svtav1-params": params}


def _b_frames(target: TargetVideo, no_pyramid: str) -> str:
    """Reorder no more than the copied frames do: a decoder that meets more may drop a frame."""
    return "bframes=" + ("0", f"2:b-pyramid={no_pyramid}", "3")[min(target.reordering, 2)]


def _hdr10(target: TargetVideo, display_option: str, level_option: str) -> Iterator[str]:
    """Write HDR10's static metadata as x264 and x265 take it."""
    if display := target.picture.mastering_display:
        yield "{}=G({},{})B({},{})R({},{})WP({},{})L({},{})".format(display_option, *display)
    if level := target.picture.light_level:
        yield "{}={},{}".format(level_option, *level)
