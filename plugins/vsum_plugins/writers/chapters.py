"""FFmpeg's metadata file, with a chapter for each pick."""

import re
from fractions import Fraction

import vsum
from vsum_plugins.writers import one_format
from vsum_plugins.writers.subclips import subclips_of
from vsum_plugins.writers.text import one_line, write_text

OPTIONS = {"in_footage": False}
"""`in_footage`: mark the picks in the footage itself, rather than in the summary."""
EXTENSIONS = ".ffmetadata .ffmeta .chapters .chapters.txt"
vsum_formats = one_format("chapters", EXTENSIONS, "FFmpeg chapters, one for each pick")


@vsum.hookimpl
def vsum_write(
    summary: vsum.Summary, output: vsum.Output, options: vsum.Options, monitor: vsum.Monitor
) -> None:
    subclips, lines, at = subclips_of(summary, monitor), [";FFMETADATA1"], Fraction(0)
    shows = map(vsum.Descriptions(summary.sources).of, summary.picks)
    chapters = list(zip(subclips, shows, strict=True))
    if options["in_footage"]:
        if len({subclip.source.number for subclip in subclips}) > 1:
            raise vsum.UsageError("chapters.in_footage needs picks from one file")
        chapters.sort(key=lambda chapter: chapter[0].start)
    for subclip, shown in chapters:
        start = subclip.start if options["in_footage"] else at
        at = start + subclip.duration
        title = f"{one_line(subclip.source.path.name)} at {vsum.format_time(float(subclip.start))}"
        title = f"{one_line(shown)}: {title}" if shown else title
        lines += [
            "[CHAPTER]",
            "TIMEBASE=1/1000000",
            f"START={round(start * 10**6)}",
            f"END={round(at * 10**6)}",
            "title=" + re.sub(r"[=;#\\]", r"\\\g<0>", title),
        ]
    write_text(output, "\n".join(lines) + "\n")
