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
vsum_formats = one_format(
    "chapters", EXTENSIONS, "FFmpeg chapters, one for each pick", carries=vsum.PARTS
)


@vsum.hookimpl
def vsum_write(
    summary: vsum.Summary, output: vsum.Output, options: vsum.Options, monitor: vsum.Monitor
) -> None:
    subclips, lines, at = iter(subclips_of(summary, monitor)), [";FFMETADATA1"], Fraction(0)
    descriptions = vsum.Descriptions(summary.sources)
    chapters = [(take[0], [next(subclips) for _ in take]) for take in summary.takes]
    if options["in_footage"]:
        if len({pick.source.number for pick in summary.picks}) > 1:
            raise vsum.UsageError("chapters.in_footage needs picks from one file")
        chapters.sort(key=lambda chapter: chapter[0].start)
    for pick, parts in chapters:
        start = parts[0].start if options["in_footage"] else at
        at = start + sum(part.duration for part in parts)
        title = f"{pick.source.path.name} at {vsum.format_time(float(parts[0].start))}"
        title = " ".join(filter(None, [pick.source.camera, pick.clock])) if pick.clock else title
        title = one_line(f"{shown}: {title}" if (shown := descriptions.of(pick)) else title)
        lines += [
            "[CHAPTER]",
            "TIMEBASE=1/1000000",
            f"START={round(start * 10**6)}",
            f"END={round(at * 10**6)}",
            "title=" + re.sub(r"[=;#\\]", r"\\\g<0>", title),
        ]
    write_text(output, "\n".join(lines) + "\n")
