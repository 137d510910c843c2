"""A script for FFmpeg's concat demuxer."""

import math
from fractions import Fraction
from pathlib import PurePath

import vsum
from vsum_plugins.exports.events import events_of
from vsum_plugins.exports.paths import media_paths, write_text

OPTIONS = {"margin": 0.0}
"""`margin`: seconds to read past each pick, for `concatdec_select` to cut off again."""


@vsum.hookimpl
def vsum_formats() -> list[vsum.Format]:
    return [vsum.Format("ffconcat", (".ffconcat",), "a script for ffmpeg -f concat", links=True)]


@vsum.hookimpl
def vsum_write(
    summary: vsum.Summary, output: vsum.Output, options: vsum.Options, monitor: vsum.Monitor
) -> None:
    events, paths = events_of(summary, monitor), media_paths(summary, output.settings.media_root)
    sources = [event.source for event in events]
    if len({(one.codec, one.index.time_base, one.has_sound) for one in sources}) > 1:
        monitor.notice(
            "FFmpeg's concat demuxer needs files with the same codecs and time base, and these "
            "differ; write a video or an mpv EDL instead"
        )
    lines, at = ["ffconcat version 1.0"], Fraction(0)
    for event in events:
        # FFmpeg adds the durations up in microseconds, and drops a frame that they overshoot.
        before, at = at, at + event.duration
        microseconds = math.floor(at * 10**6) - math.floor(before * 10**6)
        lines += [
            f"file {_quoted(paths[event.source.number])}",
            f"inpoint {float(event.stamp):.6f}",
            f"outpoint {float(event.stamp + event.duration) + max(options['margin'], 0):.6f}",
            f"duration {microseconds / 10**6:.6f}",
        ]
    write_text(output, "\n".join(lines) + "\n")


def _quoted(path: PurePath) -> str:
    text = path.as_posix()
    if "\n" in text or "\r" in text:
        raise vsum.VsumError(f"{path}: an ffconcat script cannot hold a name with a line break")
    # Either prefix keeps FFmpeg from taking a name with a colon for a protocol.
    text = f"file:{text}" if path.is_absolute() else f"./{text}"
    return "'" + text.replace("'", "'\\''") + "'"
