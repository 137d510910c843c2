"""A script for FFmpeg's concat demuxer."""

import math
from fractions import Fraction
from pathlib import PurePath

import vsum
from vsum_plugins.writers import one_format
from vsum_plugins.writers.paths import media_paths
from vsum_plugins.writers.subclips import videos_of
from vsum_plugins.writers.text import write_text

EXACTLY = (
    "ffmpeg -copyts -f concat -safe 0 -segment_time_metadata 1 -i THIS_FILE "
    "-vf select=concatdec_select -af aselect=concatdec_select OUT"
)
vsum_formats = one_format("ffconcat", ".ffconcat", "a script for ffmpeg -f concat", links=True)


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> None:
    from vsum.media import Reader, read_ahead

    subclips, paths = videos_of(summary, output, monitor), media_paths(summary, output)
    sources = [subclip.source for subclip in subclips]
    if len({(one.codec, one.index.time_base, one.has_sound) for one in sources}) > 1:
        monitor.notice(
            "FFmpeg's concat demuxer needs files with the same codecs and time base, and these "
            "differ; write a video or an mpv EDL instead"
        )
    lines, at = ["ffconcat version 1.0", f"# To the frame: {EXACTLY}"], Fraction(0)
    for subclip in subclips:
        # FFmpeg adds the durations up in microseconds, and drops a frame that they overshoot.
        before, at = at, at + subclip.duration
        microseconds = math.floor(at * 10**6) - math.floor(before * 10**6)
        # It also stops at the first packet of any stream past the outpoint, and phones store the
        # sound up to a second ahead of the picture.
        with Reader(subclip.source) as reader:
            margin = read_ahead(reader, float(subclip.start), float(subclip.end))
        if margin > 0.1:
            monitor.notice(
                f"{subclip.source.path}: stores its sound ahead of its picture, so the picks "
                "overrun unless ffmpeg is run as the script's second line says"
            )
        lines += [
            f"file {_quoted(paths[subclip.source.number])}",
            f"inpoint {float(subclip.timestamp):.6f}",
            f"outpoint {float(subclip.timestamp + subclip.duration) + margin:.6f}",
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
