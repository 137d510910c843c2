"""FCPXML 1.8, for Final Cut Pro and DaVinci Resolve."""

import math
from fractions import Fraction

import vsum
from vsum_plugins.writers import one_format
from vsum_plugins.writers.paths import url
from vsum_plugins.writers.sequence import Clip, Media, Sequence
from vsum_plugins.writers.text import Element, one_line, tag, write_xml

vsum_formats = one_format("fcpxml", ".fcpxml", "a Final Cut Pro timeline", links=True)


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> None:
    sequence = Sequence(summary, output, monitor)
    rate, at, spine = sequence.rate, sequence.first_frame, tag("spine")
    for clip in sequence.clips:
        media, (start, length) = clip.media, _source_range(clip, rate)
        spine.append(
            tag(
                "asset-clip",
                # Or Final Cut would change its speed to fit.
                *([] if media.source.rate == rate else [tag("conform-rate", scaleEnabled=0)]),
                ref=f"a{media.source.number}",
                name=one_line(media.path.stem),
                offset=_time(at / rate, rate),
                start=_time(media.start + start, media.rate),
                duration=_time(length / rate, rate),
                format=f"f{media.source.number}",
                tcFormat=media.timecode.mode,
            )
        )
        at += length
    resources = tag("resources", _format("timeline", rate, sequence.width, sequence.height))
    for media in sequence.media:
        source = media.source
        resources.append(_format(f"f{source.number}", media.rate, source.width, source.height))
        resources.append(_asset(media))
    timeline = tag(
        "sequence",
        spine,
        format="timeline",
        duration=_time((at - sequence.first_frame) / rate, rate),
        tcStart=_time(sequence.first_frame / rate, rate),
        tcFormat=sequence.timecode.mode,
    )
    event = tag("event", tag("project", timeline, name=sequence.name), name=sequence.name)
    write_xml(output, tag("fcpxml", resources, tag("library", event), version="1.8"))


def _source_range(clip: Clip, rate: Fraction) -> tuple[Fraction, int]:
    """Return a start on one of the media's own frames, and a length in the timeline's.

    Final Cut refuses a clip that runs past its media by however little.
    """
    media = clip.media
    latest = max(math.floor((media.duration - 1 / rate) * media.rate), 0)
    start = min(clip.frames(media.rate).start, latest) / media.rate
    return start, clip.length_from(start, rate)


def _format(name: str, rate: Fraction, width: int, height: int) -> Element:
    return tag("format", id=name, frameDuration=_time(1 / rate, rate), width=width, height=height)


def _asset(media: Media) -> Element:
    return tag(
        "asset",
        id=f"a{media.source.number}",
        name=one_line(media.path.stem),
        src=url(media.path),
        format=f"f{media.source.number}",
        start=_time(media.start, media.rate),
        duration=_time(media.duration, media.rate),
        hasVideo=1,
        **({"hasAudio": 1, "audioSources": 1} if media.source.has_sound else {}),
    )


def _time(seconds: Fraction, rate: Fraction) -> str:
    """Write an exact fraction, in the rate's own time scale where that can hold it."""
    scale = math.lcm(seconds.denominator, rate.numerator)
    return f"{seconds * scale}/{scale}s"
