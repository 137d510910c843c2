"""mpv's own EDL, which plays the summary straight from the footage."""

import os

import vsum
from vsum_plugins.writers import one_format
from vsum_plugins.writers.paths import media_paths
from vsum_plugins.writers.subclips import videos_of
from vsum_plugins.writers.text import write_text

EARLY = 0.004
"""Seconds. mpv rounds timestamps, so both ends lie a little before a frame rather than on it."""
vsum_formats = one_format("mpv", ".mpv.edl .edl", "a playlist that mpv plays", links=True)


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> None:
    lines, paths = ["# mpv EDL v0"], media_paths(summary, output)
    for subclip in videos_of(summary, output, monitor):
        path = paths[subclip.source.number]
        name = str(path) if path.is_absolute() else f"./{path}"
        early = min(EARLY, 0.25 / subclip.source.rate)
        start, length = subclip.timestamp - early, float(subclip.duration)
        lines.append(f"%{len(os.fsencode(name))}%{name},{start:.6f},{length:.6f}")
    write_text(output, "\n".join(lines) + "\n")
