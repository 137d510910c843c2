"""`--level`: picks that are as loud as each other, in a film at the usual loudness."""

from __future__ import annotations

import vsum

OPTIONS = {"loudness": -16.0}
"""In LUFS."""
QUIETEST, LOUDEST = -36, -10


@vsum.hookimpl
def vsum_options() -> list[vsum.Option]:
    return [vsum.Option("level", "Even out the loudness of the picks.", False)]


@vsum.hookimpl
def vsum_check(options: vsum.Options) -> None:
    if not QUIETEST <= options["loudness"] <= LOUDEST:
        raise vsum.UsageError(f"level.loudness must be from {QUIETEST} to {LOUDEST} LUFS")


@vsum.hookimpl(trylast=True)
def vsum_compose(
    timeline: vsum.Timeline, services: vsum.Services, options: vsum.Options, monitor: vsum.Monitor
) -> vsum.Timeline | None:
    if not options["level"]:
        return None
    from vsum_plugins.film.gains import levelled

    timeline = levelled(timeline, target := float(options["loudness"]), services)
    if timeline.loudness is not None and timeline.loudness < target - 1:
        monitor.notice(
            f"the sound is only a faint background, so it stays at {timeline.loudness:.0f} LUFS"
        )
    return timeline
