"""FCPXML 1.8, for Final Cut Pro and DaVinci Resolve."""

from fractions import Fraction

import vsum
from vsum_plugins.exports.events import events_of, leading_source, record_clock, source_frames
from vsum_plugins.exports.paths import media_paths, one_line, url, write_text
from vsum_plugins.exports.timecode import Clock, first_frame


@vsum.hookimpl
def vsum_formats() -> list[vsum.Format]:
    return [vsum.Format("fcpxml", (".fcpxml",), "a Final Cut Pro timeline", links=True)]


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> None:
    from xml.etree.ElementTree import Element, SubElement, indent, tostring

    events, paths = events_of(summary, monitor), media_paths(summary, output.settings.media_root)
    record, at = record_clock(events, monitor)
    root, title = Element("fcpxml", version="1.8"), one_line(output.path.stem)
    resources = SubElement(root, "resources")
    for number, source in {event.source.number: event.source for event in events}.items():
        SubElement(resources, "format", _format(source), id=f"f{number}")
        names = {"name": one_line(paths[number].stem), "src": url(paths[number])}
        SubElement(resources, "asset", names | _asset(source), id=f"a{number}", format=f"f{number}")
    library_event = SubElement(SubElement(root, "library"), "event", name=title)
    sequence = SubElement(
        SubElement(library_event, "project", name=title),
        "sequence",
        format=f"f{leading_source(events).number}",
        duration=_time(sum(event.frames(record.rate) for event in events), record.rate),
        tcStart=_time(at, record.rate),
        tcFormat=_mode(record),
    )
    spine = SubElement(sequence, "spine")
    for event in events:
        source, length = event.source, event.frames(record.rate)
        clip = SubElement(
            spine,
            "asset-clip",
            ref=f"a{source.number}",
            name=one_line(paths[source.number].stem),
            offset=_time(at, record.rate),
            start=_time(event.source_in, source.rate),
            duration=_time(length, record.rate),
            format=f"f{source.number}",
            tcFormat=_mode(Clock.of(source)),
        )
        if source.rate != record.rate:  # or Final Cut would change its speed to fit
            SubElement(clip, "conform-rate", scaleEnabled="0")
        at += length
    indent(root)
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE fcpxml>\n'
    write_text(output, f"{head}{tostring(root, 'unicode')}\n")


def _format(source: vsum.Source) -> dict[str, str]:
    size = {"width": str(source.width), "height": str(source.height)}
    return {"frameDuration": _time(1, source.rate), **size}


def _asset(source: vsum.Source) -> dict[str, str]:
    return {
        "start": _time(first_frame(source), source.rate),
        "duration": _time(source_frames(source), source.rate),
        "hasVideo": "1",
        **({"hasAudio": "1", "audioSources": "1"} if source.has_sound else {}),
    }


def _time(frames: int, rate: Fraction) -> str:
    return f"{frames * rate.denominator}/{rate.numerator}s"


def _mode(clock: Clock) -> str:
    return "DF" if clock.drop else "NDF"
