"""Converting a clip's frames to the summary's picture format: upright, and never distorted."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, compress, groupby

import av
import numpy as np
from av.video.codeccontext import VideoCodecContext
from av.video.frame import VideoFrame

from vsum.base.errors import VsumError
from vsum.media.cut.filtering import DEINTERLACE, Filters, colour_options, filtered
from vsum.media.cut.layout import Layout
from vsum.media.cut.picture_format import Colour, PictureFormat
from vsum.media.decode.colour_codes import BT709, LIMITED_RANGE, RGB, UNSPECIFIED
from vsum.media.decode.picture import SCALABLE_MATRICES
from vsum.media.decode.reader import Reader
from vsum.media.probing.container import fraction, pixel_aspect
from vsum.model.timeline import Clip


def fitted(
    frames: Iterable[VideoFrame],
    reader: Reader,
    clip: Clip,
    source: PictureFormat,
    target: PictureFormat,
    pix_fmt: str,
) -> Iterator[VideoFrame]:
    """Yield each frame in the target's format, with the same `pts`."""
    for _, group in groupby(frames, lambda frame: (frame.width, frame.height, frame.format.name)):
        first, aspect = next(rest := iter(group)), pixel_aspect(reader.stream)
        if (first.width, first.height) != (source.width, source.height):  # changed in mid-stream
            aspect = fraction(reader.stream.codec_context.sample_aspect_ratio)
        found = PictureFormat.of(first, aspect)
        found = replace(found, interlaced=source.interlaced, orientation=source.orientation)
        if found.colour.matrix == UNSPECIFIED:
            found = replace(found, colour=replace(found.colour, matrix=source.colour.matrix))
        if found.matches(target) and first.format.name == pix_fmt and not clip.crop:
            yield from chain([first], rest)
            continue
        try:
            yield from _converted(first, rest, clip, found, target, pix_fmt, reader.tick)
        except av.FFmpegError as error:
            if {found.colour.matrix, target.colour.matrix} <= SCALABLE_MATRICES:
                raise
            whose = "the other footage's" if found.colour.matrix in SCALABLE_MATRICES else "its"
            raise VsumError(
                f"{clip.pick.source.path}: cannot be scaled or converted: {whose} colours are in"
                " a matrix that FFmpeg cannot convert, such as YCgCo or ICtCp"
            ) from error


def padded(
    frames: Iterable[VideoFrame], target: PictureFormat, encoder: VideoCodecContext
) -> Iterator[VideoFrame]:
    """Bring frames to the encoder's size, by repeating their edges."""
    right, bottom = encoder.width - target.width, encoder.height - target.height
    filters = [
        ("pad", f"{encoder.width}:{encoder.height}"),
        ("fillborders", f"right={right}:bottom={bottom}"),
    ]
    return filtered(frames, target.colour, filters if right or bottom else [])


def _converted(
    first: VideoFrame,
    rest: Iterable[VideoFrame],
    clip: Clip,
    source: PictureFormat,
    target: PictureFormat,
    pix_fmt: str,
    tick: float,
) -> Iterator[VideoFrame]:
    layout, is_photo = Layout(clip, source, target), clip.pick.source.is_photo
    has_sides = bool(layout.box.outside(target.width, target.height))
    needs_bars_only = clip.fill == "bars" and not source.colour.needs_mapping(target.colour)
    is_drawn = is_photo or layout.moves or (has_sides and not needs_bars_only)
    given = [first] if is_photo else chain([first], rest)
    frames = _scaled(given, layout, source, target, pix_fmt, with_bars=has_sides and not is_drawn)
    if not is_drawn:
        return frames
    frames = _repeated(next(frames), rest) if is_photo else frames
    from vsum.media.cut.drawing.placing import placed  # only now: numba is slow to import

    return (
        placed(one, layout.window((one.pts or 0) * tick), layout.box, target, clip.fill)
        for one in frames
    )


def _repeated(picture: VideoFrame, rest: Iterable[VideoFrame]) -> Iterator[VideoFrame]:
    yield picture
    for frame in rest:
        picture.pts = frame.pts
        yield picture


def _scaled(
    frames: Iterable[VideoFrame],
    layout: Layout,
    source: PictureFormat,
    target: PictureFormat,
    pix_fmt: str,
    with_bars: bool,
) -> Iterator[VideoFrame]:
    turns, (width, height) = _turns(source.orientation, target.orientation), layout.size
    keeps_fields = source.interlaced and target.interlaced and not turns and height == target.height
    filters = [*[DEINTERLACE] * (source.interlaced and not keeps_fields), *turns]
    if layout.region != layout.whole:
        filters.append(("crop", "{2}:{3}:{0}:{1}".format(*layout.region)))
    is_mapped = source.colour.needs_mapping(target.colour)
    colour = _plain(source.colour) if is_mapped else target.colour
    size = f"w={width}:h={height}:flags=bicubic:interl={int(keeps_fields)}"
    filters.append(("scale", ":".join([size, *colour_options(source.colour, colour)])))
    filters.append(("format", f"{target.pix_fmt[:7]}10le" if is_mapped else pix_fmt))
    if with_bars:
        filters.append(("pad", f"{target.width}:{target.height}:-1:-1"))
    if target.interlaced and not keeps_fields:
        filters.append(("setfield", "tff"))
    frames = filtered(frames, source.colour, filters)
    if not is_mapped:
        return frames
    from vsum.media.cut.drawing.colour_table import mapped

    return (mapped(frame, colour, target, pix_fmt) for frame in frames)


def _plain(colour: Colour) -> Colour:
    """Return the same colours as YUV of limited range."""
    matrix = BT709 if colour.matrix in (RGB, UNSPECIFIED) else colour.matrix
    return replace(colour, matrix=matrix, range=LIMITED_RANGE)


def _turns(source: tuple[int, ...], target: tuple[int, ...]) -> Filters:
    """Return the filters after which the target's display matrix shows what the source's did."""
    turn = np.reshape(source, (2, 2)) @ np.reshape(target, (2, 2)).T
    flips = compress([("hflip", ""), ("vflip", "")], turn.sum(axis=0) < 0)
    return [*([] if turn[0, 0] else [("transpose", "cclock_flip")]), *flips]
