"""The CMX 3600 edit decision list, which nearly every editor imports."""

import re
from fractions import Fraction

import vsum
from vsum_plugins.writers import one_format
from vsum_plugins.writers.rates import NTSC, fps, is_ntsc
from vsum_plugins.writers.sequence import Clip, Media, Sequence
from vsum_plugins.writers.text import one_line, write_text
from vsum_plugins.writers.timecode import TimecodeFormat

REEL_LENGTH, TITLE_LENGTH = 8, 70
RESERVED_REELS = {"", "AX", "BL", "BLK", "BLACK", "BARS"}
vsum_formats = one_format("edl", ".edl", "a CMX 3600 edit decision list", links=True)


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> str:
    sequence = Sequence(summary, output, monitor)
    record, at, reels = sequence.timecode, sequence.first_frame, _reels(sequence.media)
    mode, rate, import_rate = record, record.rate, record.rate
    lines = [f"TITLE: {sequence.name[:TITLE_LENGTH]}", _mode(mode), ""]
    for number, clip in enumerate(sequence.clips, 1):
        source, path = clip.media.source, clip.media.path
        if source.is_photo:
            monitor.notice("an EDL has no still pictures, so each photo must be linked by hand")
        elif clip.media.rate != rate:
            monitor.notice(f"{source.path}: an EDL has one rate, so it is cut at {fps(rate)}")
        listed = _listed_format(clip.media, record)
        if listed != mode:
            lines.append(_mode(mode := listed))
        if listed.drop:  # editors accept drop-frame only at NTSC rates; frame counts are the same
            import_rate = listed.base * NTSC
        frames = _source_frames(clip, listed)
        times = listed.text(frames.start), listed.text(frames.stop)
        places = record.text(at), record.text(at := at + len(frames))
        reel, tracks = reels[source.number], "AA/V" if source.has_sound else "V"
        lines += [
            f"{number:03}  {reel:<8} {tracks:<5} C        {' '.join(times + places)}",
            f"* FROM CLIP NAME: {clip.media.name}",
            f"* FROM CLIP: {one_line(path)}",
            "",
        ]
    write_text(output, "\r\n".join(lines))
    return f"import it at {fps(import_rate)}"


def _mode(timecode: TimecodeFormat) -> str:
    return "FCM: DROP FRAME" if timecode.drop else "FCM: NON-DROP FRAME"


def _listed_format(media: Media, record: TimecodeFormat) -> TimecodeFormat:
    """Return how the list writes a source's timecode: always at the list's own rate."""
    can_drop = record.base % 30 == 0 and (is_ntsc(record.rate) or media.rate == record.rate)
    return TimecodeFormat(record.rate, media.timecode.drop and can_drop)


def _source_frames(clip: Clip, listed: TimecodeFormat) -> range:
    """Return a clip by its media's own timecode, with each second's frames at the list's rate."""
    media, own = clip.media, clip.media.timecode

    def seconds_into_media(frame: int) -> Fraction:
        hours, minutes, seconds, frames = listed.label(frame)
        whole = own.frame((hours, minutes, seconds, 0)) - media.first_frame
        return (whole + Fraction(frames * own.base, listed.base)) / own.rate

    hours, minutes, seconds, frames = own.label(media.first_frame + round(clip.start * own.rate))
    near = listed.frame((hours, minutes, seconds, frames * listed.base // own.base))
    # Two formats of timecode skip different labels, so try the neighbours too.
    starts = {frame: seconds_into_media(frame) for frame in range(max(near - 5, 0), near + 6)}
    latest = media.duration - 1 / listed.rate
    first = min(starts, key=lambda n: (not 0 <= starts[n] <= latest, abs(starts[n] - clip.start)))
    length = clip.length_from(starts[first], listed.rate)
    first %= listed.frame((24, 0, 0, 0))
    return range(first, first + length)


def _reels(media: list[Media]) -> dict[int, str]:
    """Give each source a name of its own, of at most eight capitals and digits."""
    reels, taken = {}, set(RESERVED_REELS)
    for one in sorted(media, key=lambda one: one.source.number):
        name = reel = re.sub("[^A-Z0-9_]", "", one.path.stem.upper())[:REEL_LENGTH]
        number = 0
        while reel in taken:
            number += 1
            reel = f"{name[: REEL_LENGTH - len(str(number)) - 1]}_{number}"
        taken.add(reel)
        reels[one.source.number] = reel
    return reels
