"""One video for each pick, numbered in the summary's order."""

import re

import vsum
from vsum_plugins.writers import one_format
from vsum_plugins.writers.subclips import picks_of

CONTAINERS = ("mp4", "mov", "mkv", "webm")
EXTENSIONS = " ".join(f".clips.{container}" for container in CONTAINERS)
CARRIED = "framing", "titles", "share"
vsum_formats = one_format(
    "clips", EXTENSIONS, "one video for each pick", several=True, carries=CARRIED
)


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> str | None:
    from vsum.media import write_video
    from vsum_plugins.words.cues import subtitles_of

    takes = vsum.takes(picks_of(summary))
    pattern = rf"(?is)(.+?)(?:\.clips)?(\.(?:{'|'.join(CONTAINERS)}))?"
    parts = re.fullmatch(pattern, output.path.name)
    assert parts is not None
    stem, extension, digits = parts[1], parts[2] or ".mp4", max(len(str(len(takes))), 3)
    *names, beyond = (f"{stem}-{n:0{digits}}{extension}" for n in range(1, len(takes) + 2))
    files = [output.file(name) for name in names]  # so that a name in use fails at once
    missing, texts, first = [], subtitles_of(summary, monitor), 0
    for number, (take, file) in enumerate(zip(takes, files, strict=True)):

        def on_progress(stage: str, share: float, done: int = number) -> None:
            monitor.progress("Writing", (done + share) / len(takes))

        own = vsum.Monitor(on_progress, monitor.notice)
        played = _own_film(summary.timeline, first, len(take)) if summary.timeline else take
        first += len(take)
        report = write_video(played, file, extension[1:].lower(), output.settings, own, texts)
        output.seconds_short += report.seconds_short
        missing += [report.missing] if report.missing else []
    if output.path.with_name(beyond).exists():
        monitor.notice(f"{beyond} and any later clips are from before, and not of this summary")
    return "; ".join(missing) or None


def _own_film(film: vsum.Timeline, first: int, count: int) -> vsum.Timeline:
    """Return some clips of a film alone, with their framing and the titles over them."""
    clips = (vsum.Clip(one.pick, one.crop, one.fill) for one in film.clips[first : first + count])
    at = film.edges[first]
    titles = (one._replace(start=one.start - at, end=one.end - at) for one in film.titles)
    return vsum.Timeline(tuple(clips), film.aspect, titles=tuple(titles), share=film.share)
