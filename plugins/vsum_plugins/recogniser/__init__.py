"""`--transcribe`: the track `words`, by Whisper, for footage that has no transcript of its own."""

from __future__ import annotations

from pathlib import Path

import vsum
from vsum_plugins.recogniser.published import WHISPER

VERSION = "1"
OPTIONS = {"weights": "", "language": ""}
"""A folder with another Whisper; and a code such as `de`, where it should not be detected."""
MODELS = [WHISPER]
TRACKS = ["words"]
TRACK_SECONDS = 60
TRACK_REACH = 60
TRACK_STAGE = "Recognising"
TRACK_SWITCH = "transcribe"


@vsum.hookimpl
def vsum_options() -> list[vsum.Option]:
    return [vsum.Option("transcribe", "Recognise speech that has no subtitles.", False)]


@vsum.hookimpl
def vsum_check(options: vsum.Options, monitor: vsum.Monitor) -> list[Path]:
    if not options["transcribe"]:
        return []
    folder = WHISPER.find(options["weights"], monitor)
    if options["weights"] or options["language"]:  # only loading the model shows that they suit
        from vsum_plugins.recogniser.whisper import load

        load(folder, options["language"])
    return vsum_side_files(options)


@vsum.hookimpl
def vsum_side_files(options: vsum.Options) -> list[Path]:
    """Another model in the same folder must not find this one's words in the cache."""
    if not (options["transcribe"] and options["weights"]):
        return []
    return sorted(WHISPER.folder(options["weights"]).glob("model.*"))


@vsum.hookimpl
def vsum_tracks(
    source: vsum.Source,
    start: float,
    end: float,
    sound: vsum.Sound,
    options: vsum.Options,
    monitor: vsum.Monitor,
) -> dict[str, list[vsum.Span]] | None:
    if not source.has_sound:
        return None
    if start == 0:  # the engine shows nothing until a block is done
        monitor.progress(TRACK_STAGE, 0)
    folder = WHISPER.find(options["weights"], monitor)
    from vsum_plugins.recogniser.passages import words_between
    from vsum_plugins.recogniser.whisper import load

    model = load(folder, options["language"])
    return {"words": words_between(start, end, sound, model, monitor)}
