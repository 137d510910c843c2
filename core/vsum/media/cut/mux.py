"""Opening the output file, and adding its video track."""

import shutil
import struct
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO

import av
import numpy as np
from av.bitstream import BitStreamFilterContext
from av.container import OutputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from vsum.base.errors import VsumError
from vsum.base.times import format_time
from vsum.media.cut import sample_entry
from vsum.media.cut.encoders import set_format
from vsum.media.cut.picture_format import UPRIGHT, PictureFormat
from vsum.media.cut.target import TargetVideo
from vsum.media.cut.video_plan import VideoPlan
from vsum.media.probing.boxes import box
from vsum.model.file_kinds import SUMMARY_MARK

MUXERS = {"mp4": "mp4", "mov": "mov", "mkv": "matroska", "webm": "webm"}
MOST_WASTE = 0.01  # the share of an MP4 that may be left empty, to avoid moving it for its index
LONGEST_FRAME = 2**31 - 1  # ticks, in an MP4: between 6 and 60 hours
ONE, ONE_IN_DEPTH = 1 << 16, 1 << 30  # in a display matrix


def _rewrites_index(target: TargetVideo) -> bool:
    """Whether 360° and 3D tags are corrected after muxing, which needs room after the index.

    FFmpeg writes none into a MOV that other programs read, and repeats the footage's, true or not.
    """
    has_tags = target.main.spatial or target.main.side_data_names & {"SPHERICAL", "STEREO3D"}
    return target.is_quicktime and bool(has_tags) and not target.spatial.layered


def _index_room(plan: VideoPlan) -> int | None:
    """Return the bytes to leave for an MP4's index, if the file is big enough to spare them."""
    target, frames = plan.target, sum(len(run.ticks) for _, run in plan.runs)
    sound_packets = sum(track.most_packets(plan.schedule.seconds) for track in plan.tracks)
    records = len(plan.description.record) + len(target.spatial.projection)
    cues = sum(len(track.cues) for track in plan.text_tracks)  # each may add a gap, or a split
    texts = 4 * len(repr([plan.tags, plan.tracks]))
    texts += sum(2048 + 4 * len(track.title) for track in plan.text_tracks)
    # The worst case: every packet has an entry in every table.
    room = 48 * frames + 32 * (sound_packets + 3 * cues) + records + texts + 65 * 1024
    size = frames * float(target.main.source.index.sizes.mean())
    is_wasteful = target.is_downscaled or room > MOST_WASTE * size
    return None if is_wasteful and not _rewrites_index(target) else room


@contextmanager
def opened(file: Path | BinaryIO, plan: VideoPlan) -> Iterator[OutputContainer]:
    """An MP4's index goes first: into room that is left for it, or else by moving all the rest."""
    target, room = plan.target, _index_room(plan)
    for pick in plan.schedule.picks if target.is_quicktime else ():
        lengths, tick = np.diff(pick.ticks, append=pick.end), pick.source.index.time_base
        if int(lengths.max()) * tick / plan.schedule.time_base > LONGEST_FRAME:
            place = format_time(float(int(pick.ticks[lengths.argmax()]) * tick))
            advice = "too far for an MP4 or MOV; keep the parts before and after it separately"
            raise VsumError(f"{pick.source.path}: its clock jumps at {place}, {advice}")
    if isinstance(file, Path):
        sink: Any = f"file:{file}"
        options = {"moov_size": str(room)} if room else {"movflags": "+faststart"}
    elif _rewrites_index(target):
        with tempfile.TemporaryDirectory(prefix="vsum-") as folder:
            with opened(spool := Path(folder, "summary"), plan) as output:
                yield output
            with spool.open("rb") as whole:
                shutil.copyfileobj(whole, file)
        return
    else:  # never seek, even where that seems to work, as in a file opened for appending
        sink = SimpleNamespace(write=file.write)
        options = {"movflags": "+frag_keyframe+delay_moov"}
    if target.spatial.layered:
        options["strict"] = "unofficial"  # or an MP4 does not say which layer is which eye
    options = options if target.is_quicktime else {}
    output = av.open(sink, "w", MUXERS[target.container], container_options=options)
    try:
        yield output
    except BaseException:
        with suppress(av.FFmpegError, OSError):
            output.close()
        raise
    output.close()
    if isinstance(file, Path) and _rewrites_index(target):
        sample_entry.set_spatial_boxes(file, target.spatial.boxes())


def add_video(output: OutputContainer, plan: VideoPlan, main: VideoStream) -> VideoStream:
    """Add the video track. It only carries packets: each run has an encoder of its own."""
    target, track = plan.target, plan.description
    is_spatial = target.main.spatial.projection or target.main.spatial.packing
    retags = is_spatial and not target.is_quicktime
    if target.copies and not retags:  # this brings along what PyAV cannot set, as HDR side data
        stream = output.add_stream_from_template(main, opaque=True)
        if target.codec in ("hevc", "av1"):
            BitStreamFilterContext("dovi_rpu=strip=1", main, stream)
    else:
        boxes = (target.spatial.boxes() if retags else b"") + _hdr10_boxes(target.picture)
        with sample_entry.template(target.codec, boxes) as template:
            stream = output.add_stream_from_template(template.streams.video[0], opaque=True)
    if retags and target.spatial.packing:
        stream.metadata["stereo_mode"] = target.spatial.packing
    set_format(stream.codec_context, target)
    tag = main.codec_context.codec_tag if target.codec in ("prores", "dnxhd") else "\0\0\0\0"
    if target.codec == "hevc" and target.is_quicktime:
        tag = "hev1" if track.in_band else "hvc1"
    stream.codec_context.codec_tag, stream.codec_context.extradata = tag, track.record or None
    if target.picture.orientation != UPRIGHT:
        a, b, c, d = (ONE * sign for sign in target.picture.orientation)
        stream.set_display_matrix([a, b, 0, c, d, 0, 0, 0, ONE_IN_DEPTH])
    layers = Disposition.multilayer.value if target.spatial.layered else 0
    stream.disposition = Disposition.default.value | layers  # type: ignore[assignment]
    stream.metadata["handler_name"], stream.time_base = SUMMARY_MARK, plan.schedule.time_base
    return stream


def _hdr10_boxes(picture: PictureFormat) -> bytes:
    boxes = b""
    with suppress(struct.error):  # values that do not fit the fields
        if display := picture.mastering_display:
            boxes += box(b"mdcv", struct.pack(">8H2I", *display))
        if level := picture.light_level:
            boxes += box(b"clli", struct.pack(">2H", *level))
    return boxes
