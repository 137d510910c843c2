"""FCPXML 1.8, for Final Cut Pro and DaVinci Resolve."""

import math
from fractions import Fraction

import vsum
from vsum_plugins.writers import one_format
from vsum_plugins.writers.fcpxml_effects import (
    MOST_GAIN,
    dissolve,
    dissolve_effects,
    opacity,
    time_text,
    volume,
)
from vsum_plugins.writers.finishing import FINISHED, Finish, finishes_of
from vsum_plugins.writers.music import SAMPLE_RATE, MusicClip, MusicFile, music_tracks
from vsum_plugins.writers.paths import url
from vsum_plugins.writers.sequence import Clip, Media, Sequence
from vsum_plugins.writers.text import Element, one_line, tag, write_xml

vsum_formats = one_format(
    "fcpxml", ".fcpxml", "a Final Cut Pro timeline", links=True, carries=FINISHED
)


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> None:
    sequence = Sequence(summary, output, monitor)
    rate, finishes = sequence.rate, finishes_of(summary, sequence, monitor)
    spine, at = _spine(sequence, finishes)
    music = music_tracks(summary, output, rate, at - sequence.first_frame, monitor)
    for lane, track in enumerate(music, 1):
        for clip in track:
            _connect(spine, clip, -lane, sequence)
    gains = [gain for track in music for clip in track for _, gain in clip.gains]
    if (most := max(gains + [finish.gain for finish in finishes])) > MOST_GAIN:
        monitor.notice(
            f"{output.path}: raises sound by {most:.0f} dB; Final Cut's limit is {MOST_GAIN}"
        )
    resources = tag("resources", _format("timeline", rate, sequence.width, sequence.height))
    for media in sequence.media:
        resources.extend([_media_format(media), _asset(media)])
    resources.extend(map(_music_asset, sorted({clip.file for track in music for clip in track})))
    resources.extend(dissolve_effects() if spine.findall("transition") else [])
    timeline = tag(
        "sequence",
        spine,
        format="timeline",
        duration=time_text((at - sequence.first_frame) / rate, rate),
        tcStart=time_text(sequence.first_frame / rate, rate),
        tcFormat=sequence.timecode.mode,
    )
    event = tag("event", tag("project", timeline, name=sequence.name), name=sequence.name)
    write_xml(output, tag("fcpxml", resources, tag("library", event), version="1.8"))


def _spine(sequence: Sequence, finishes: list[Finish]) -> tuple[Element, int]:
    """Return the clips and their dissolves, and the frame at which they end."""
    rate, at, spine = sequence.rate, sequence.first_frame, tag("spine")
    # Final Cut centres a dissolve on its cut, so the cut moves to the middle of the overlap.
    moves = [int((finish.overlap.after - finish.overlap.before) / 2) for finish in finishes]
    for clip, finish, early, late in zip(
        sequence.clips, finishes, moves, [*moves[1:], 0], strict=True
    ):
        if half := min(finish.overlap.before + early, finish.overlap.after - early):
            spine.append(dissolve(at, half, rate))
        clip = clip._replace(start=clip.start + early / rate, end=clip.end + late / rate)
        media, (start, length) = clip.media, _source_range(clip, rate)
        sound = volume([(0, finish.gain)], finish.sound, start, rate)
        is_photo = media.source.is_photo  # Final Cut refuses one as an asset-clip
        timing = {"format": f"f{media.source.number}", "tcFormat": media.timecode.mode}
        spine.append(
            tag(
                "video" if is_photo else "asset-clip",
                *([] if media.rate == rate else [_at_own_speed(media)]),
                *opacity(finish.picture, rate),
                *(sound if media.source.has_sound else []),
                ref=f"a{media.source.number}",
                name=one_line(media.path.stem),
                offset=time_text(at / rate, rate),
                start=time_text(media.start + start, media.rate),
                duration=time_text(length / rate, rate),
                **({} if is_photo else timing),
            )
        )
        at += length
    return spine, at


def _at_own_speed(media: Media) -> Element:
    """Without this, Final Cut changes a clip's speed to fit. It refuses one that names no rate."""
    return tag("conform-rate", scaleEnabled=0, srcFrameRate=f"{float(media.rate):.4g}")


def _connect(spine: Element, music: MusicClip, lane: int, sequence: Sequence) -> None:
    """Hang music from the clip under which it starts. Its offset is on that clip's clock."""

    def seconds(clip: Element, name: str) -> Fraction:
        return Fraction(clip.attrib[name].removesuffix("s"))

    rate, start = sequence.rate, Fraction(music.offset, SAMPLE_RATE)
    at = (sequence.first_frame + music.frames.start) / rate
    clips = (one for one in spine if one.tag != "transition")
    *_, parent = (one for one in clips if seconds(one, "offset") <= at)
    offset = math.ceil((seconds(parent, "start") + at - seconds(parent, "offset")) * rate)
    parent.append(
        tag(
            "asset-clip",
            *volume(music.gains, music.fades, start, rate),
            ref=f"m{music.file.number}",
            name=one_line(music.file.path.stem),
            lane=lane,
            offset=time_text(offset / rate, rate),
            start=f"{music.offset}/{SAMPLE_RATE}s",
            duration=time_text(len(music.frames) / rate, rate),
            srcEnable="audio",
            audioRole="music",
        )
    )


def _source_range(clip: Clip, rate: Fraction) -> tuple[Fraction, int]:
    """Return a start on one of the media's own frames, and a length in the timeline's.

    Final Cut refuses a clip that runs past its media by however little.
    """
    media = clip.media
    latest = max(math.floor((media.duration - 1 / rate) * media.rate), 0)
    start = min(clip.frames(media.rate).start, latest) / media.rate
    return start, clip.length_from(start, rate)


def _format(name: str, rate: Fraction, width: int, height: int) -> Element:
    return tag(
        "format", id=name, frameDuration=time_text(1 / rate, rate), width=width, height=height
    )


def _media_format(media: Media) -> Element:
    source, name = media.source, f"f{media.source.number}"
    if source.is_photo:
        still = "FFVideoFormatRateUndefined"
        return tag("format", id=name, name=still, width=source.width, height=source.height)
    return _format(name, media.rate, source.width, source.height)


def _asset(media: Media) -> Element:
    return tag(
        "asset",
        id=f"a{media.source.number}",
        name=one_line(media.path.stem),
        src=url(media.path),
        format=f"f{media.source.number}",
        start=time_text(media.start, media.rate),
        duration="0s" if media.source.is_photo else time_text(media.duration, media.rate),
        hasVideo=1,
        **({"hasAudio": 1, "audioSources": 1} if media.source.has_sound else {}),
    )


def _music_asset(file: MusicFile) -> Element:
    return tag(
        "asset",
        id=f"m{file.number}",
        name=one_line(file.path.stem),
        src=url(file.path),
        start="0s",
        duration=f"{file.samples}/{SAMPLE_RATE}s",
        hasAudio=1,
        audioSources=1,
    )
