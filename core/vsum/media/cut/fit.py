"""Fitting frames of any form into the summary's: upright, centred and never stretched."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import chain, groupby

import av
from av.filter import Graph
from av.video.frame import VideoFrame

from vsum.media.cut.picture_format import BT709, FULL_RANGE, UNSPECIFIED, Colour, Look
from vsum.media.decode.reader import Reader
from vsum.media.probing.container import fraction

DEINTERLACE = ("bwdif", "mode=send_frame")
_idle = threading.local()  # each thread's last graph: a table of HDR colours takes seconds to make


def fitted(
    frames: Iterable[VideoFrame], reader: Reader, source: Look, target: Look, pixels: str
) -> Iterator[VideoFrame]:
    """Yield each frame in the target's form, with the same `pts`. `pixels` is the encoder's."""
    for _, group in groupby(frames, lambda frame: (frame.width, frame.height, frame.format.name)):
        rest = iter(group)
        first = next(rest)
        look = replace(
            Look.of(first, reader.stream),
            interlaced=source.interlaced,
            orientation=source.orientation,
        )
        if (look.width, look.height) != (source.width, source.height):
            look = replace(look, aspect=fraction(reader.stream.codec_context.sample_aspect_ratio))
        if look.matches(target) and first.format.name == pixels:
            yield from chain([first], rest)
        else:
            yield from _filtered(first, rest, look, _filters(look, target, pixels))


def padded(frames: Iterable[VideoFrame], width: int, height: int) -> Iterator[VideoFrame]:
    """Extend frames to a larger size, by repeating their right and bottom edges."""
    graph = None
    for frame in frames:
        if (frame.width, frame.height) != (width, height):
            edges = f"right={width - frame.width}:bottom={height - frame.height}"
            filters = [("pad", f"{width}:{height}"), ("fillborders", edges)]
            graph = graph or _graph(_steps(frame, int(frame.color_range), filters))
            graph.vpush(frame)
            frame = graph.vpull()
        yield frame


def _steps(
    frame: VideoFrame, range: int, filters: list[tuple[str, str]]
) -> list[tuple[str, str | None]]:
    form = (
        f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}:time_base=1/25"
        f":pixel_aspect=1/1:colorspace={int(frame.colorspace)}:range={range}"
    )
    return [("buffer", form), *filters, ("buffersink", None)]


def _filtered(
    first: VideoFrame, rest: Iterable[VideoFrame], look: Look, filters: list[tuple[str, str]]
) -> Iterator[VideoFrame]:
    steps = _steps(first, look.colour.range, filters)
    graphs = vars(_idle)
    graph = graphs.pop(repr(steps), None) or _graph(steps)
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
    if not holds_back:
        graphs.clear()
        graphs[repr(steps)] = graph


def _graph(steps: Iterable[tuple[str, str | None]]) -> Graph:
    graph = Graph()
    graph.threads = 1
    graph.link_nodes(*(graph.add(*step) for step in steps)).configure()
    return graph


def _filters(look: Look, target: Look, pixels: str) -> list[tuple[str, str]]:
    turns = _turns(look.orientation, target.orientation)
    ratio = look.width * look.aspect / look.height
    if look.is_turned != target.is_turned:
        ratio = 1 / ratio
    width = _fitting(target.height * ratio / target.aspect, target.width)
    height = _fitting(target.width * target.aspect / ratio, target.height)
    keeps_fields = look.interlaced and target.interlaced and not turns and height == target.height
    scale = [f"w={width}:h={height}:flags=bicubic:interl={int(keeps_fields)}"]
    filters = [
        *([DEINTERLACE] if look.interlaced and not keeps_fields else []),
        *turns,
        *_colour_filters(look.colour, target.colour, scale),
        ("format", pixels),
    ]
    if (width, height) != (target.width, target.height):
        filters.append(("pad", f"{target.width}:{target.height}:-1:-1"))
    if target.interlaced and not keeps_fields:
        filters.append(("setfield", "tff"))
    return filters


def _fitting(size: Fraction, room: int) -> int:
    """Round to an even size, or to all the room if that is within a rounding error."""
    return room if size > room - 2.5 else max(2 * round(size / 2), 2)


def _turns(source: tuple[int, ...], target: tuple[int, ...]) -> list[tuple[str, str]]:
    """Return the filters after which the target's display matrix shows what the source's did."""
    (a, b, c, d), (e, f, g, h) = source, target
    x_from_x, y_from_x, x_from_y, y_from_y = (
        a * e + b * f,
        a * g + b * h,
        c * e + d * f,
        c * g + d * h,
    )
    steps = (
        (not x_from_x, ("transpose", "cclock_flip")),
        (x_from_x + x_from_y < 0, ("hflip", "")),
        (y_from_x + y_from_y < 0, ("vflip", "")),
    )
    return [step for is_needed, step in steps if is_needed]


def _colour_filters(source: Colour, target: Colour, scale: list[str]) -> list[tuple[str, str]]:
    def known(code: int) -> int:
        return BT709 if code == UNSPECIFIED else code

    def range_name(colour: Colour) -> str:
        return "pc" if colour.range == FULL_RANGE else "tv"

    scale = [*scale, f"in_range={range_name(source)}:out_range={range_name(target)}"]
    if source.needs_mapping(target):
        for side, colour in (("in", source), ("out", target)):
            scale.append(f"{side}_primaries={known(colour.primaries)}")
            scale.append(f"{side}_transfer={known(colour.transfer)}")
            scale.append(f"{side}_color_matrix={known(colour.matrix)}")
        scale.append("intent=perceptual" if source.is_hdr else "intent=relative_colorimetric")
    elif not replace(source, range=target.range).agrees_with(target):
        scale.append(f"out_color_matrix={target.matrix}")
    return [("scale", ":".join(scale))]
