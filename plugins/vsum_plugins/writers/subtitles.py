"""The summary's subtitles, as SubRip or WebVTT."""

from __future__ import annotations

from pathlib import Path

import vsum
from vsum_plugins.words import NO_TRANSCRIPT
from vsum_plugins.words.side_files import named_track
from vsum_plugins.writers.text import write_text


@vsum.hookimpl(trylast=True)  # so that another plugin's format of the same name wins
def vsum_formats() -> list[vsum.Format]:
    return [
        vsum.Format("srt", (".srt",), "the summary's subtitles, as SubRip", carries=vsum.PARTS),
        vsum.Format("vtt", (".vtt",), "the summary's subtitles, as WebVTT", carries=vsum.PARTS),
    ]


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> str:
    from vsum_plugins.words.cues import subtitles_of
    from vsum_plugins.words.reading import transcript_among
    from vsum_plugins.writers.subclips import subclips_of

    for source in summary.sources:
        is_beside = output.path.parent.samefile(source.path.parent)
        if is_beside and named_track(output.path, source.path):
            cause = f"would be taken for the subtitles of {source.path.name}"
            raise vsum.UsageError(f"{output.path}: {cause}; choose another name")
    subclips = subclips_of(summary, monitor)
    ranges = [vsum.Range(one.source, float(one.start), float(one.end)) for one in subclips]
    language = Path(output.path.stem).suffix[1:]  # as in summary.fr.srt
    chosen = {
        source: [transcript_among(tracks, language)]
        for source, tracks in subtitles_of(summary, monitor).items()
        if tracks
    }
    if not any(source.track("text_tracks") for source in summary.sources) and not chosen:
        raise vsum.VsumError(f"{summary.sources[0].path}: there is {NO_TRANSCRIPT}")
    untagged = {source: [vsum.TextTrack(track.cues)] for source, (track,) in chosen.items()}
    cues = [cue for track in vsum.retimed(ranges, untagged) for cue in track.cues]
    is_vtt = output.format.name == "vtt"
    blocks = ["WEBVTT\n\n"] * is_vtt
    for number, cue in enumerate(cues, 1):
        times = f"{_clock(cue.start)} --> {_clock(cue.end)}".replace(",", "." if is_vtt else ",")
        blocks.append(f"{number}\n{times}\n{vsum.as_markup(cue.text, is_vtt=is_vtt)}\n\n")
    write_text(output, "".join(blocks))
    return f"{len(cues)} cue{'s' * (len(cues) != 1)}"


def _clock(seconds: float) -> str:
    whole, thousandths = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02},{thousandths:03}"
