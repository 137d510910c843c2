"""`--transition`: a dissolve, or a fade through black, between picks that do not touch."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import vsum

USUAL_SECONDS = {"cut": 0.0, "dissolve": 0.5, "fade": 0.8}
LONGEST = 10.0


@vsum.hookimpl
def vsum_options() -> list[vsum.Option]:
    about = "Between picks: cut, dissolve or fade, with an optional =SECONDS."
    return [vsum.Option("transition", about, metavar="KIND")]


@vsum.hookimpl
def vsum_check(options: vsum.Options) -> None:
    transition_of(options)


@vsum.hookimpl
def vsum_compose(timeline: vsum.Timeline, options: vsum.Options) -> vsum.Timeline | None:
    if not (transition := transition_of(options)):
        return None
    clips = [
        clip if clip.pick.touches(before.pick) else replace(clip, transition=transition)
        for before, clip in pairwise(timeline.clips)
    ]
    return replace(timeline, clips=(timeline.clips[0], *clips))


def transition_of(options: vsum.Options) -> vsum.Transition | None:
    """Return None for a plain cut."""
    text = str(options["transition"] or "cut")
    kind, equals, time = (part.strip() for part in text.lower().partition("="))
    if kind not in USUAL_SECONDS:
        raise vsum.UsageError(f"--transition {text}: choose from {', '.join(USUAL_SECONDS)}")
    try:
        seconds = vsum.parse_time(time) if equals else USUAL_SECONDS[kind]
    except vsum.UsageError as error:
        raise vsum.UsageError(f"--transition {text}: write seconds, as in {kind}=0.5") from error
    if seconds > LONGEST:
        raise vsum.UsageError(f"--transition {text}: it may last at most {LONGEST:g} s")
    return vsum.Transition(kind, seconds) if seconds and kind != "cut" else None
