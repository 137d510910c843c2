"""Letting voices be heard in a film: the music dips under them, and no fade swallows a word.

Of the composers that come last, this one follows `level`, by the order of their names.
"""

from __future__ import annotations

from dataclasses import replace

import vsum

OPTIONS = {"margin": 15.0}
"""The dB by which music is under speech."""
WIDEST_MARGIN = 60
PAUSE, BREATH = 1.0, 0.1
"""Seconds that count as speech: between words, and for the soft sounds at each end."""


@vsum.hookimpl
def vsum_check(options: vsum.Options) -> None:
    if not 0 <= options["margin"] <= WIDEST_MARGIN:
        raise vsum.UsageError(f"voices.margin must be from 0 to {WIDEST_MARGIN} dB")


@vsum.hookimpl(trylast=True)
def vsum_compose(
    timeline: vsum.Timeline, services: vsum.Services, options: vsum.Options
) -> vsum.Timeline | None:
    if not {"music", "transitions", "fades"} & {*timeline.parts}:
        return None
    from vsum_plugins.film.ducking import ducking
    from vsum_plugins.film.listening import music_at, steps_of

    steps = steps_of(timeline, services)
    spoken = tuple(
        (round(max(start - BREATH, 0), 2), round(end + BREATH, 2))
        for start, end in steps.spans(steps.speech, PAUSE)
    )
    if timeline.music and (steps.speech | steps.cheers).any():
        music = music_at(steps.times, timeline.music, services)
        timeline = replace(timeline, ducking=ducking(timeline, steps, music, options["margin"]))
    return replace(timeline, spoken=spoken)
