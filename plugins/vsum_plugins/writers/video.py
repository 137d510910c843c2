"""The summary as a video: MP4, MOV, Matroska or WebM."""

from dataclasses import replace

import vsum


@vsum.hookimpl
def vsum_formats() -> list[vsum.Format]:
    formats = [
        vsum.Format("mp4", (".mp4", ".m4v"), "MP4 video, which plays while it downloads"),
        vsum.Format("mov", (".mov",), "QuickTime video, which also takes ProRes"),
        vsum.Format("mkv", (".mkv",), "Matroska video, which takes most codecs", streams=True),
        vsum.Format("webm", (".webm",), "WebM video: VP9, VP8 or AV1, with Opus", streams=True),
    ]
    return [replace(one, carries=vsum.PARTS) for one in formats]


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> str:
    from vsum.media import write_video
    from vsum_plugins.words.cues import subtitles_of

    target = output.file() if output.stream is None else output.stream
    texts = subtitles_of(summary, monitor)
    played = summary.timeline or summary.picks
    report = write_video(played, target, output.format.name, output.settings, monitor, texts)
    output.seconds_short = report.seconds_short
    return report
