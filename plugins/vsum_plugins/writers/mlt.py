"""MLT XML, which `melt` renders, with what Shotcut needs to open it as a timeline."""

import re
from fractions import Fraction
from pathlib import PurePath

import vsum
from vsum_plugins.writers import one_format
from vsum_plugins.writers.sequence import Media, Sequence
from vsum_plugins.writers.text import Element, tag, write_xml

UNLINKABLE = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|\\\?")
"""What XML cannot hold, and what begins a file's options in MLT. It has no escape for either."""
vsum_formats = one_format("mlt", ".mlt", "a timeline for Shotcut or melt", links=True)


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> None:
    sequence = Sequence(summary, output, monitor)
    reading = {media: _reading(media.source, sequence.rate, monitor) for media in sequence.media}
    producers, length = [], 0
    track = tag("playlist", *_shotcut(video=1, name="V1"), id="playlist0")
    # Each clip has a producer of its own, since that is where Shotcut puts a clip's filters.
    for number, clip in enumerate(sequence.clips):
        name, media, (stream, shift) = f"producer{number}", clip.media, reading[clip.media]
        producers.append(_producer(name, media, stream, media.length(sequence.rate, shift)))
        frames = clip.frames(sequence.rate, shift)
        track.append(tag("entry", producer=name, **_ends(frames)))
        length += len(frames)
    whole, shotcut = _ends(range(length)), _properties(shotcut=1)
    black = _properties(length=length, mlt_service="color", resource=0, mlt_image_format="rgba")
    mix = _properties(mlt_service="mix", a_track=0, b_track=1, always_active=1, sum=1)
    tracks = [tag("track", producer=name) for name in ("background", "playlist0")]
    root = tag(
        "mlt",
        _profile(sequence),
        # Shotcut takes the first track for its own black background.
        tag("producer", *black, *_properties(**{"set.test_audio": 0}), id="black", **whole),
        tag("playlist", tag("entry", producer="black", **whole), id="background"),
        *producers,
        track,
        tag("tractor", *shotcut, *tracks, tag("transition", *mix), id="tractor0", **whole),
        LC_NUMERIC="C",
        title=sequence.name,
    )
    write_xml(output, root, doctype=False)


def _reading(source: vsum.Source, rate: Fraction, monitor: vsum.Monitor) -> tuple[int, Fraction]:
    """Return the video's stream, and what to add to a cut's time so that MLT shows only the pick.

    MLT fills a frame of the timeline with the nearest of the footage, not the one on screen. Where
    the rates differ, plain rounding would let in a frame from beyond the cut.
    """
    from vsum.media import Reader, stream_info

    monitor.check()
    with Reader(source) as reader:
        streams, key, first = stream_info(reader), next(reader.packets(0), None), 0
    # MLT counts time from the first keyframe or, if that is decoded before zero, from zero.
    if key is not None and key.pts is not None:
        is_before_zero = key.dts is not None and key.dts + source.index.origin < 0
        first = source.index.origin if is_before_zero else -key.pts
    rounding = (1 / rate - 1 / streams.average_rate) / 2
    return streams.video_index, first * source.index.time_base + rounding


def _producer(name: str, media: Media, stream: int, length: int) -> Element:
    # Unless told, MLT takes the first video track, and finds no length in a browser's recording.
    path = _resource(media.path)
    link = _properties(length=length, mlt_service="avformat", resource=path, video_index=stream)
    return tag("producer", *link, *_shotcut(caption=media.name), id=name, **_ends(range(length)))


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
    return [tag("property", text=value, name=name) for name, value in values.items()]


def _shotcut(**values: str | int) -> list[Element]:
    return _properties(**{f"shotcut:{name}": value for name, value in values.items()})
