"""Converting frames to the summary's picture format: upright, centred and never distorted."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, compress, groupby

import av
import numpy as np
from av.filter import Graph
from av.video.codeccontext import VideoCodecContext
from av.video.frame import VideoFrame

from vsum.media.cut.picture_format import BT709, FULL_RANGE, UNSPECIFIED, Colour, PictureFormat
from vsum.media.decode.reader import Reader
from vsum.media.probing.container import fraction, pixel_aspect

Filters = list[tuple[str, str]]
"""FFmpeg's filters, each with its arguments."""
DEINTERLACE = ("bwdif", "mode=send_frame")
_idle = threading.local()  # each thread's last graph: a table of HDR colours takes seconds to make


def fitted(
    frames: Iterable[VideoFrame],
    reader: Reader,
    source: PictureFormat,
    target: PictureFormat,
    encoder: VideoCodecContext,
) -> Iterator[VideoFrame]:
    """Yield each frame in the target's format, as the encoder takes it and with the same `pts`."""
    for _, group in groupby(frames, lambda frame: (frame.width, frame.height, frame.format.name)):
        first, aspect = next(rest := iter(group)), pixel_aspect(reader.stream)
        if (first.width, first.height) != (source.width, source.height):  # changed in mid-stream
            aspect = fraction(reader.stream.codec_context.sample_aspect_ratio)
        found = PictureFormat.of(first, aspect)
        found = replace(found, interlaced=source.interlaced, orientation=source.orientation)
        is_ready = found.matches(target) and first.format.name == encoder.pix_fmt
        filters = [] if is_ready else _filters(found, target, encoder.pix_fmt or "")
        right, bottom = encoder.width - target.width, encoder.height - target.height
        if right or bottom:  # pad to the encoder's size, by repeating the edges
            filters.append(("pad", f"{encoder.width}:{encoder.height}"))
            filters.append(("fillborders", f"right={right}:bottom={bottom}"))
        yield from _filtered(first, rest, found, filters) if filters else chain([first], rest)


def _filtered(
    first: VideoFrame, rest: Iterable[VideoFrame], picture: PictureFormat, filters: Filters
) -> Iterator[VideoFrame]:
    given = (
        f"video_size={first.width}x{first.height}:pix_fmt={first.format.name}:time_base=1/25"
        f":pixel_aspect=1/1:colorspace={picture.colour.matrix}:range={picture.colour.range}"
    )
    steps, graphs = [("buffer", given), *filters, ("buffersink", None)], vars(_idle)
    if not (graph := graphs.pop(repr(steps), None)):
        graph = Graph()
        graph.threads = 1
        graph.link_nodes(*(graph.add(*step) for step in steps)).configure()
    holds_back = DEINTERLACE in filters  # it keeps a frame until the end, and changes the clock
    stamps: deque[int | None] = deque()
    for number, frame in enumerate(chain([first], rest, [None] * holds_back)):
        if frame is not None:
            stamps.append(frame.pts)
            frame.pts = number
        graph.vpush(frame)
        with suppress(av.BlockingIOError, av.EOFError):
            while stamps:
                result = graph.vpull()
                result.pts = stamps.popleft()
                yield result
    if not holds_back and "scale" in dict(filters):
        graphs.clear()
        graphs[repr(steps)] = graph


def _filters(source: PictureFormat, target: PictureFormat, pix_fmt: str) -> Filters:
    turns = _turns(source.orientation, target.orientation)
    shape = source.shape if source.is_turned == target.is_turned else 1 / source.shape
    width = _fitting(target.height * shape / target.aspect, target.width)
    height = _fitting(target.width * target.aspect / shape, target.height)
    keeps_fields = source.interlaced and target.interlaced and not turns and height == target.height
    size = f"w={width}:h={height}:flags=bicubic:interl={int(keeps_fields)}"
    scale = ":".join([size, *_colour_options(source.colour, target.colour)])
    filters = [DEINTERLACE] if source.interlaced and not keeps_fields else []
    filters += [*turns, ("scale", scale), ("format", pix_fmt)]
    if (width, height) != (target.width, target.height):
        filters.append(("pad", f"{target.width}:{target.height}:-1:-1"))
    if target.interlaced and not keeps_fields:
        filters.append(("setfield", "tff"))
    return filters


def _fitting(size: Fraction, room: int) -> int:
    """Round to an even size, or to all the room if that is within a rounding error."""
    return room if size > room - 2.5 else max(2 * round(size / 2), 2)


def _turns(source: tuple[int, ...], target: tuple[int, ...]) -> Filters:
    """Return the filters after which the target's display matrix shows what the source's did."""
    turn = np.reshape(source, (2, 2)) @ np.reshape(target, (2, 2)).T
    flips = compress([("hflip", ""), ("vflip", "")], turn.sum(axis=0) < 0)
    return [*([] if turn[0, 0] else [("transpose", "cclock_flip")]), *flips]


def _colour_options(source: Colour, target: Colour) -> Iterator[str]:
    """Yield the options with which the `scale` filter converts the colours."""
    for side, colour in (("in", source), ("out", target)):
        yield f"{side}_range={'pc' if colour.range == FULL_RANGE else 'tv'}"
        codes = colour.primaries, colour.transfer, colour.matrix
        for name, code in zip(("primaries", "transfer", "color_matrix"), codes, strict=True):
            if source.needs_mapping(target):
                yield f"{side}_{name}={BT709 if code == UNSPECIFIED else code}"
    if source.needs_mapping(target):
        yield "intent=perceptual" if source.is_hdr else "intent=relative_colorimetric"
    elif not replace(source, range=target.range).agrees_with(target):
        yield f"out_color_matrix={target.matrix}"
