"""MLT XML, which `melt` renders, with what Shotcut needs to open it as a timeline."""

from __future__ import annotations

import re
from fractions import Fraction
from pathlib import PurePath
from typing import TYPE_CHECKING

import vsum
from vsum_plugins.writers.markup import tag, write_xml
from vsum_plugins.writers.paths import one_line
from vsum_plugins.writers.sequence import Media, Sequence, sequence_of

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from vsum.media import Reader

UNLINKABLE = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|\\\?")
"""What XML cannot hold, and what begins a file's options in MLT. It has no escape for either."""


@vsum.hookimpl
def vsum_formats() -> list[vsum.Format]:
    return [vsum.Format("mlt", (".mlt",), "a timeline for Shotcut or melt", links=True)]


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> None:
    from vsum.media import Reader

    sequence, shifts, streams = sequence_of(summary, output, monitor), {}, {}
    for media in sequence.media:
        monitor.check()
        with Reader(media.source) as reader:
            shifts[media], streams[media] = _shift(reader, sequence.rate), reader.stream.index
    producers, length = [], 0
    track = tag("playlist", *_shotcut(video=1, name="V1"), id="playlist0")
    # Each clip has a producer of its own, since that is where Shotcut puts a clip's filters.
    for number, clip in enumerate(sequence.clips):
        name, media, shift = f"producer{number}", clip.media, shifts[clip.media]
        producers.append(_producer(name, media, streams[media], media.length(sequence.rate, shift)))
        frames = clip.frames(sequence.rate, shift)
        track.append(tag("entry", producer=name, **_ends(frames)))
        length += len(frames)
    whole = _ends(range(length))
    black = _properties(length=length, mlt_service="color", resource=0, mlt_image_format="rgba")
    tractor = tag(
        "tractor",
        *_properties(shotcut=1),
        tag("track", producer="background"),
        tag("track", producer="playlist0"),
        tag(
            "transition",
            *_properties(mlt_service="mix", a_track=0, b_track=1, always_active=1, sum=1),
        ),
        id="tractor0",
        **whole,
    )
    root = tag(
        "mlt",
        _profile(sequence),
        # Shotcut takes the first track for its own black background.
        tag("producer", *black, *_properties(**{"set.test_audio": 0}), id="black", **whole),
        tag("playlist", tag("entry", producer="black", **whole), id="background"),
        *producers,
        track,
        tractor,
        LC_NUMERIC="C",
        title=sequence.name,
    )
    write_xml(output, root, doctype=False)


def _shift(reader: Reader, rate: Fraction) -> Fraction:
    """Return what to add to a cut's time, so that the frames nearest to it show only the pick.

    MLT fills a frame of the timeline with the nearest of the footage, not the one on screen. Where
    the rates differ, plain rounding would let in a frame from beyond the cut.
    """
    own = reader.stream.average_rate or reader.source.rate  # as MLT reckons it
    return _first_frame_time(reader) + (1 / rate - Fraction(own.denominator, own.numerator)) / 2


def _first_frame_time(reader: Reader) -> Fraction:
    """Return when MLT shows the first frame.

    It counts from the first keyframe or, if that is decoded before zero, from zero.
    """
    index, key = reader.index, next(reader.packets(0), None)
    if key is None or key.pts is None:
        return Fraction(0)
    is_before_zero = key.dts is not None and key.dts + index.origin < 0
    return (index.origin if is_before_zero else -key.pts) * index.time_base


def _producer(name: str, media: Media, stream: int, length: int) -> Element:
    # Unless told, MLT takes the first video track, and finds no length in a browser's recording.
    return tag(
        "producer",
        *_properties(
            length=length,
            mlt_service="avformat",
            resource=_resource(media.path),
            video_index=stream,
        ),
        *_shotcut(caption=one_line(media.path.name)),
        id=name,
        **_ends(range(length)),
    )


def _resource(path: PurePath) -> str:
    text = path.as_posix()
    if found := UNLINKABLE.search(text):
        raise vsum.VsumError(f"{path}: MLT cannot link to a name that holds {found[0]!a}")
    return text if path.is_absolute() else f"./{text}"  # or a colon would mark a protocol


def _profile(sequence: Sequence) -> Element:
    width, height = (side + side % 2 for side in (sequence.width, sequence.height))
    shape = Fraction(width, height)
    return tag(
        "profile",
        description="vsum",  # without one, melt makes up a profile of its own
        width=width,
        height=height,
        progressive=1,
        sample_aspect_num=1,
        sample_aspect_den=1,
        display_aspect_num=shape.numerator,
        display_aspect_den=shape.denominator,
        frame_rate_num=sequence.rate.numerator,
        frame_rate_den=sequence.rate.denominator,
        colorspace=709 if min(width, height) >= 720 else 601,
    )


def _ends(frames: range) -> dict[str, int]:
    return {"in": frames[0], "out": frames[-1]}


def _properties(**values: str | int) -> list[Element]:
    return [tag("property", value, name=name) for name, value in values.items()]


def _shotcut(**values: str | int) -> list[Element]:
    return _properties(**{f"shotcut:{name}": value for name, value in values.items()})
