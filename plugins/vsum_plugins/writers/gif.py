"""An animated GIF of the summary."""

from contextlib import nullcontext
from fractions import Fraction
from itertools import pairwise

import vsum
from vsum_plugins.writers import one_format
from vsum_plugins.writers.subclips import subclips_of

OPTIONS = {"fps": 12.5, "side": 480}
"""`side`: pixels on the longer side, unless `--height` is given."""
PALETTE_SAMPLE = 64, 48
LONGEST = 24 * 3600  # seconds; only a pick across a jump of the clock lasts longer
SHORTEST_DELAY = 2
"""Hundredths of a second. Browsers slow anything shorter down to ten."""
CARRIED = "framing", "levels", "ducking"
vsum_formats = one_format("gif", ".gif", "an animated GIF", streams=True, carries=CARRIED)


@vsum.hookimpl
def vsum_write(
    summary: vsum.Summary, output: vsum.Output, options: vsum.Options, monitor: vsum.Monitor
) -> str:
    from PIL import GifImagePlugin, Image

    from vsum_plugins.writers.pictures import clips_of, picture_size, pictures_at

    if not (0.1 <= options["fps"] <= 100 / SHORTEST_DELAY and options["side"] >= 16):
        raise vsum.UsageError("gif.fps must be from 0.1 to 50, and gif.side at least 16")
    if summary.duration > LONGEST:
        raise vsum.UsageError(f"{vsum.format_time(summary.duration, 0)} is too long for a GIF")
    subclips, at, shown = subclips_of(summary, monitor), Fraction(0), 0
    size = picture_size(summary, subclips, options["side"], output.settings.height)
    advance = monitor.meter("Writing", float(sum(subclip.duration for subclip in subclips)))
    # Frame by frame: Pillow's own `save_all` holds the whole animation in memory.
    with nullcontext(output.stream) if output.stream else output.file().open("wb") as file:
        file.writelines(GifImagePlugin.getheader(Image.new("P", size), info={"loop": 0})[0])
        for subclip, clip in zip(subclips, clips_of(summary), strict=True):
            count = max(round(subclip.duration * min(options["fps"], subclip.source.rate)), 1)
            steps = [subclip.duration * number / count for number in range(count + 1)]
            times = [float(subclip.start + step) for step in steps[:-1]]
            pictures = pictures_at(subclip, clip, times, size, monitor)
            for picture, (before, after) in zip(pictures, pairwise(steps), strict=True):
                delay = max(round(100 * (at + after)) - shown, SHORTEST_DELAY)
                palette = picture.resize(PALETTE_SAMPLE, Image.Resampling.NEAREST).quantize()
                frame = picture.quantize(palette=palette)
                data = GifImagePlugin.getdata(frame, duration=10 * delay, include_color_table=True)
                file.writelines(data)
                shown += delay
                advance(float(after - before))
            at += subclip.duration
        file.write(b";")
    return f"{size[0]}x{size[1]}"
