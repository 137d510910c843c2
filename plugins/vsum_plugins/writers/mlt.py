"""MLT XML, which `melt` renders, with what Shotcut needs to open it as a timeline."""

import re
from fractions import Fraction
from pathlib import PurePath

import vsum
from vsum_plugins.writers import one_format
from vsum_plugins.writers.finishing import FINISHED, Finish, Overlap, finishes_of
from vsum_plugins.writers.mlt_effects import (
    dissolve,
    ends,
    fade_filters,
    gain_filters,
    limiter,
    properties,
    shotcut,
)
from vsum_plugins.writers.music import SAMPLE_RATE, MusicClip, music_tracks
from vsum_plugins.writers.sequence import Sequence
from vsum_plugins.writers.text import Element, one_line, tag, write_xml

UNLINKABLE = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|\\\?")
"""What XML cannot hold, and what begins a file's options in MLT. It has no escape for either."""
NO_STREAM = -1
vsum_formats = one_format(
    "mlt", ".mlt", "a timeline for Shotcut or melt", links=True, carries=FINISHED
)


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> None:
    sequence = Sequence(summary, output, monitor)
    parts, length = _footage(sequence, finishes_of(summary, sequence, monitor), monitor)
    music = music_tracks(summary, output, sequence.rate, length, monitor)
    for number, track in enumerate(music, 1):
        parts += _music(number, track, sequence.rate)
    whole, playlists = ends(range(length)), [f"playlist{n}" for n in range(len(music) + 1)]
    black = properties(length=length, mlt_service="color", resource=0, mlt_image_format="rgba")
    tractor = tag("tractor", *properties(shotcut=1), id="tractor0", **whole)
    tractor.extend(tag("track", producer=name) for name in ("background", playlists[0]))
    tractor.extend(tag("track", producer=name, hide="video") for name in playlists[1:])
    for number in range(1, len(playlists) + 1):
        mix = properties(mlt_service="mix", a_track=0, b_track=number, always_active=1, sum=1)
        tractor.append(tag("transition", *mix))
    if summary.timeline and {"music", "levels"} & {*summary.timeline.parts}:
        tractor.append(limiter(range(length)))
    root = tag(
        "mlt",
        _profile(sequence),
        # Shotcut takes the first track for its own black background.
        tag("producer", *black, *properties(**{"set.test_audio": 0}), id="black", **whole),
        tag("playlist", tag("entry", producer="black", **whole), id="background"),
        *parts,
        tractor,
        LC_NUMERIC="C",
        title=sequence.name,
    )
    write_xml(output, root, doctype=False)


def _footage(
    sequence: Sequence, finishes: list[Finish], monitor: vsum.Monitor
) -> tuple[list[Element], int]:
    """Return the video track after all that it plays, and its length."""
    reading = {media: _reading(media.source, sequence.rate, monitor) for media in sequence.media}
    track = tag("playlist", *shotcut(video=1, name="V1"), id="playlist0")
    parts, length, leaving = list[Element](), 0, ("", range(0))
    following = [*(finish.overlap for finish in finishes[1:]), Overlap()]
    # Each clip has a producer of its own, since that is where Shotcut puts a clip's filters.
    for number, (clip, finish) in enumerate(zip(sequence.clips, finishes, strict=True)):
        name, media, (stream, shift) = f"producer{number}", clip.media, reading[clip.media]
        frames = clip.frames(sequence.rate, shift)
        opening, closing = finish.overlap, following[number]
        length += len(frames)
        first = max(frames.start - opening.before, 0)
        shown = range(first, first + opening.before + len(frames) + closing.after)
        held = max(media.length(sequence.rate, shift), shown.stop)
        service = "pixbuf" if media.source.is_photo else "avformat"  # qimage needs a display
        parts.append(producer := _producer(name, media.path, stream, held, service))
        producer.extend(gain_filters([(0, finish.gain)], shown))
        producer.extend(fade_filters("volume", finish.sound, shown))
        producer.extend(fade_filters("brightness", finish.picture, shown))
        if any(opening):
            parts.append(dissolve(f"dissolve{number}", leaving, (name, shown[: sum(opening)])))
            track.append(tag("entry", producer=f"dissolve{number}", **ends(range(sum(opening)))))
        alone = len(shown) - sum(closing)
        if body := shown[sum(opening) : alone]:
            track.append(tag("entry", producer=name, **ends(body)))
        leaving = name, shown[alone:]
    return [*parts, track], length


def _music(number: int, clips: list[MusicClip], rate: Fraction) -> list[Element]:
    """Return a track of music after all that it plays."""
    track = tag("playlist", *shotcut(audio=1, name=f"A{number}"), id=f"playlist{number}")
    producers, at = list[Element](), 0
    for file, frames, offset, fades, gains in clips:
        name, first = f"music{number}_{len(producers)}", round(offset * rate / SAMPLE_RATE)
        played = range(first, first + len(frames))
        held = max(round(file.samples * rate / SAMPLE_RATE), played.stop)
        producers.append(producer := _producer(name, file.path, NO_STREAM, held))
        producer.extend([*gain_filters(gains, played), *fade_filters("volume", fades, played)])
        if frames.start > at:
            track.append(tag("blank", length=frames.start - at))
        track.append(tag("entry", producer=name, **ends(played)))
        at = frames.stop
    return [*producers, track]


def _reading(source: vsum.Source, rate: Fraction, monitor: vsum.Monitor) -> tuple[int, Fraction]:
    """Return the video's stream, and what to add to a cut's time so that MLT shows only the pick.

    MLT fills a frame of the timeline with the nearest of the footage, not the one on screen. Where
    the rates differ, plain rounding would let in a frame from beyond the cut.
    """
    from vsum.media import Reader, stream_info

    monitor.check()
    if source.is_photo:
        return 0, Fraction(0)
    with Reader(source) as reader:
        streams, key, first = stream_info(reader), next(reader.packets(0), None), 0
    # MLT counts time from the first keyframe or, if that is decoded before zero, from zero.
    if key is not None and key.pts is not None:
        is_before_zero = key.dts is not None and key.dts + source.index.origin < 0
        first = source.index.origin if is_before_zero else -key.pts
    rounding = (1 / rate - 1 / streams.average_rate) / 2
    return streams.video_index, first * source.index.time_base + rounding


def _producer(
    name: str, path: PurePath, stream: int, length: int, service: str = "avformat"
) -> Element:
    # Unless told, MLT takes the first video track, and finds no length in a browser's recording.
    resource, caption = _resource(path), shotcut(caption=one_line(path.name))
    link = properties(length=length, mlt_service=service, resource=resource, video_index=stream)
    return tag("producer", *link, *caption, id=name, **ends(range(length)))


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
