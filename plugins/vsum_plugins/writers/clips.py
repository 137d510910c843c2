"""One video for each pick, numbered in the summary's order."""

import re

import vsum
from vsum_plugins.writers import one_format
from vsum_plugins.writers.subclips import picks_of

CONTAINERS = ("mp4", "mov", "mkv", "webm")
EXTENSIONS = " ".join(f".clips.{container}" for container in CONTAINERS)
vsum_formats = one_format("clips", EXTENSIONS, "one video for each pick", several=True)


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
    missing, texts = [], subtitles_of(summary, monitor)
    for number, (take, file) in enumerate(zip(takes, files, strict=True)):

        def on_progress(stage: str, share: float, done: int = number) -> None:
            monitor.progress("Writing", (done + share) / len(takes))

        own = vsum.Monitor(on_progress, monitor.notice)
        report = write_video(take, file, extension[1:].lower(), output.settings, own, texts)
        output.seconds_short += report.seconds_short
        missing += [report.missing] if report.missing else []
    if output.path.with_name(beyond).exists():
        monitor.notice(f"{beyond} and any later clips are from before, and not of this summary")
    return "; ".join(missing) or None
