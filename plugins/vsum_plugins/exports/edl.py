"""The CMX 3600 edit decision list, which nearly every editor imports."""

import re
from collections.abc import Sequence
from pathlib import PurePath

import vsum
from vsum_plugins.exports.events import Event, events_of, record_clock
from vsum_plugins.exports.paths import media_paths, one_line, write_text
from vsum_plugins.exports.timecode import Clock

REEL_LENGTH, TITLE_LENGTH = 8, 70
RESERVED_REELS = {"", "AX", "BL", "BLK", "BLACK", "BARS"}


@vsum.hookimpl
def vsum_formats() -> list[vsum.Format]:
    return [vsum.Format("edl", (".edl",), "a CMX 3600 edit decision list", links=True)]


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> str:
    events, paths = events_of(summary, monitor), media_paths(summary, output.settings.media_root)
    record, at = record_clock(events, monitor)
    reels, mode, fps = _reels(paths), record, f"{float(record.rate):.5g} fps"
    lines = [f"TITLE: {one_line(output.path.stem)[:TITLE_LENGTH]}", _mode(mode), ""]
    for number, event in enumerate(events, 1):
        source, length = event.source, event.frames(record.rate)
        if source.rate != record.rate:
            monitor.notice(f"{source.path}: an EDL has one rate, so it is cut at {fps}")
        clock, first = _source_in(event, record)
        if clock != mode:
            lines.append(_mode(mode := clock))
        times = clock.text(first), clock.text(first + length)
        places = record.text(at), record.text(at := at + length)
        reel, tracks = reels[source.number], "AA/V" if source.has_sound else "V"
        lines += [
            f"{number:03}  {reel:<8} {tracks:<5} C        {' '.join(times + places)}",
            f"* FROM CLIP NAME: {one_line(paths[source.number].name)}",
            f"* FROM CLIP: {one_line(paths[source.number])}",
            "",
        ]
    write_text(output, "\r\n".join(lines))
    return f"import it at {fps}"


def _mode(clock: Clock) -> str:
    return "FCM: DROP FRAME" if clock.drop else "FCM: NON-DROP FRAME"


def _source_in(event: Event, record: Clock) -> tuple[Clock, int]:
    """Return the source's own timecode, with its frames counted at the list's rate."""
    own = Clock.of(event.source)
    clock = Clock.at(record.rate, drop=own.drop)
    hours, minutes, seconds, frames = own.label(event.source_in)
    return clock, clock.frame((hours % 24, minutes, seconds, frames * clock.base // own.base))


def _reels(paths: Sequence[PurePath]) -> list[str]:
    """Give each source a name of its own, of at most eight capitals and digits."""
    reels, taken = [], set(RESERVED_REELS)
    for path in paths:
        name = reel = re.sub("[^A-Z0-9_]", "", path.stem.upper())[:REEL_LENGTH]
        number = 0
        while reel in taken:
            number += 1
            reel = f"{name[: REEL_LENGTH - len(str(number)) - 1]}_{number}"
        taken.add(reel)
        reels.append(reel)
    return reels
