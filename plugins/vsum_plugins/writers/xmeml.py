"""Final Cut Pro 7 XML, laid out as Premiere Pro exports it."""

from fractions import Fraction
from pathlib import PurePath

import vsum
from vsum_plugins.writers import one_format
from vsum_plugins.writers.paths import url
from vsum_plugins.writers.rates import is_ntsc, standard_rate
from vsum_plugins.writers.sequence import Clip, Media, Sequence
from vsum_plugins.writers.text import Element, tag, write_xml
from vsum_plugins.writers.timecode import TimecodeFormat

OPTIONS = {"motion": True}
"""`motion`: turn and scale each clip to fit the frame. Premiere does neither by itself."""
vsum_formats = one_format("xmeml", ".xml", "Final Cut Pro 7 XML, for Premiere Pro", links=True)


class _File:
    """What the XML says of a source, beyond its `Media`."""

    def __init__(self, media: Media, monitor: vsum.Monitor) -> None:
        from vsum.media import Reader, stream_info

        source = media.source
        with Reader(source, rough=True) as reader:
            frames = reader.frames(0, source.duration, monitor.check)
            frame = reader.still.blank() if reader.still else next(frames, None)
            _, _, self.channels, sample_rate = stream_info(reader)
        if frame is None:
            raise vsum.VsumError(f"{source.path}: its first picture cannot be decoded")
        self.clockwise, self._id = -round(frame.rotation), f"file-{source.number + 1}"
        sized = source if source.is_photo else frame
        video = tag("video", _samples(_rate(media.rate), width=sized.width, height=sized.height))
        sound = _samples(depth=16, samplerate=sample_rate), *_fields(channelcount=self.channels)
        timecode = TimecodeFormat(standard_rate(media.timecode.rate), media.timecode.drop)
        self._details = [
            *_fields(name=media.name, pathurl=_path_url(media.path)),
            _rate(media.rate),
            *_fields(duration=media.length(media.rate)),
            _timecode(timecode, round(media.start * timecode.rate)),
            tag("media", video, *([tag("audio", *sound)] if self.channels else [])),
        ]

    def reference(self) -> Element:
        """A file is described where it is first used, and only named after that."""
        details, self._details = self._details, []
        return tag("file", *details, id=self._id)


@vsum.hookimpl
def vsum_write(
    summary: vsum.Summary, output: vsum.Output, options: vsum.Options, monitor: vsum.Monitor
) -> None:
    sequence = Sequence(summary, output, monitor)
    files = {media: _File(media, monitor) for media in sequence.media}
    last_track = max(max(_sound_tracks(one.channels), default=0) for one in files.values())
    # Track 0 is the picture. Premiere writes each of its stereo tracks as a pair.
    tracks = [tag("track"), *map(_sound_track, range(1, last_track + last_track % 2 + 1))]
    at = 0
    for number, clip in enumerate(sequence.clips, 1):
        file = files[clip.media]
        used = [0, *_sound_tracks(file.channels)]
        links = [_link(number, track, len(tracks[track]) + 1) for track in used]
        for channel, track in enumerate(used):
            item = _clip_item(clip, sequence.rate, at, id=_item_id(number, track))
            item.append(file.reference())
            if track:
                item.set("premiereChannelType", "stereo" if file.channels == 2 else "mono")
                item.append(tag("sourcetrack", *_fields(mediatype="audio", trackindex=channel)))
            elif options["motion"]:
                item.extend(_motion(clip.media.source, file.clockwise, sequence))
            item.extend(links if file.channels else [])
            tracks[track].append(item)
        at += len(clip.frames(sequence.rate))
    for number, sound_track in enumerate(tracks[1:]):
        sound_track.append(tag("outputchannelindex", text=number % 2 + 1))
    write_xml(output, tag("xmeml", _sequence(sequence, at, tracks), version=4))


def _sound_tracks(channels: int) -> range:
    """Stereo takes one pair of tracks. Otherwise each channel is mono, on a pair of its own."""
    return range(1, 3) if channels == 2 else range(1, 2 * channels, 2)


def _sound_track(track: int) -> Element:
    pair = {"currentExplodedTrackIndex": (track - 1) % 2, "totalExplodedTrackCount": 2}
    return tag("track", premiereTrackType="Stereo", **pair)


def _sequence(sequence: Sequence, length: int, tracks: list[Element]) -> Element:
    picture = _samples(_rate(sequence.rate), width=sequence.width, height=sequence.height)
    picture.extend(_fields(anamorphic="FALSE", pixelaspectratio="square", fielddominance="none"))
    sound = tag("format", _samples(depth=16, samplerate=48000))
    audio = tag("audio", *_fields(numOutputChannels=2), sound, *tracks[1:])
    return tag(
        "sequence",
        *_fields(name=sequence.name, duration=length),
        _rate(sequence.rate),
        _timecode(sequence.timecode, sequence.first_frame),
        tag("media", tag("video", tag("format", picture), tracks[0]), audio),
        id="sequence-1",
        explodedTracks="true",
    )


def _clip_item(clip: Clip, rate: Fraction, at: int, **attributes: str) -> Element:
    """Premiere and Resolve count `in` and `out` at the sequence's rate, whatever a clip's is."""
    media, frames = clip.media, clip.frames(rate)
    return tag(
        "clipitem",
        tag("masterclipid", text=f"masterclip-{media.source.number + 1}"),
        *_fields(name=media.name, enabled="TRUE", duration=media.length(rate)),
        _rate(rate),
        *_fields(start=at, end=at + len(frames), **{"in": frames.start, "out": frames.stop}),
        *(_fields(stillframe="TRUE") if media.source.is_photo else []),
        **attributes,
    )


def _item_id(number: int, track: int) -> str:
    return f"clipitem-{number}-{track}"


def _link(number: int, track: int, place: int) -> Element:
    """Tie a clip's picture and sound together, so that they are moved and trimmed as one."""
    return tag(
        "link",
        tag("linkclipref", text=_item_id(number, track)),
        *_fields(mediatype="audio" if track else "video", trackindex=track or 1, clipindex=place),
        *(_fields(groupindex=1) if track else []),
    )


def _path_url(path: PurePath) -> str:
    """Premiere's own spelling, such as `file://localhost/D%3a/a.mp4`."""
    text = url(path)
    if text.startswith("file:///"):
        return "file://localhost/" + text.removeprefix("file:///").replace(":", "%3a")
    return text


def _motion(source: vsum.Source, clockwise: int, sequence: Sequence) -> list[Element]:
    percent = round(100 * min(sequence.width / source.width, sequence.height / source.height), 3)
    if percent == 100 and not clockwise:
        return []
    effect = tag(
        "effect",
        *_fields(name="Basic Motion", effectid="basic", effectcategory="motion"),
        *_fields(effecttype="motion", mediatype="video"),
        _parameter("scale", percent, 0, max(round(percent + 1), 1000)),
        _parameter("rotation", clockwise, -8640, 8640),
    )
    return [tag("filter", effect)]


def _parameter(name: str, value: float, least: int, most: int) -> Element:
    names = _fields(parameterid=name, name=name.title())
    return tag("parameter", *names, *_fields(valuemin=least, valuemax=most, value=f"{value:g}"))


def _timecode(timecode: TimecodeFormat, frame: int) -> Element:
    label = _fields(string=timecode.text(frame), frame=frame, displayformat=timecode.mode)
    return tag("timecode", _rate(timecode.rate), *label)


def _rate(rate: Fraction) -> Element:
    return tag("rate", *_fields(timebase=round(rate), ntsc=str(is_ntsc(rate)).upper()))


def _samples(*first: Element, **values: str | int) -> Element:
    return tag("samplecharacteristics", *first, *_fields(**values))


def _fields(**values: str | int) -> list[Element]:
    return [tag(name, text=value) for name, value in values.items()]
