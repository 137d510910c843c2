"""`--film`: the choices that make a finished film, and a fade at each end."""

from __future__ import annotations

from dataclasses import replace

import vsum

OPTIONS = {"fade_in": 0.5, "fade_out": 1.5}
"""In seconds."""
IMPLIED = {"photos": True, "level": True, "pace": True, "fit": "blur", "transition": "dissolve"}
MOST_FADED = 0.2
"""The share of a brief film that each fade may take."""


@vsum.hookimpl
def vsum_options() -> list[vsum.Option]:
    about = "A finished film: photos, brief shots, even sound, dissolves, and blur for black bars."
    return [vsum.Option("film", about, False, implies=IMPLIED)]


@vsum.hookimpl
def vsum_check(options: vsum.Options) -> None:
    if min(options["fade_in"], options["fade_out"]) < 0:
        raise vsum.UsageError("film.fade_in and film.fade_out must be 0 or more")


@vsum.hookimpl
def vsum_compose(timeline: vsum.Timeline, options: vsum.Options) -> vsum.Timeline | None:
    if not options["film"]:
        return None
    longest = round(MOST_FADED * timeline.edges[-1], 2)
    fade_in, fade_out = (min(options[name], longest) for name in ("fade_in", "fade_out"))
    return replace(timeline, fade_in=fade_in, fade_out=fade_out)
