"""`--music`: music under the picks, with the cuts on its beat."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import vsum


@vsum.hookimpl
def vsum_options() -> list[vsum.Option]:
    about = "Music under the picks, with the cuts on its beat. Several pieces follow each other."
    implied = {"level": True, "pace": True}
    return [vsum.Option("music", about, (), metavar="FILE", implies=implied, is_file=True)]


@vsum.hookimpl
def vsum_check(services: vsum.Services, options: vsum.Options) -> list[Path] | None:
    if not options["music"]:
        return None
    from vsum_plugins.film.music.pieces import pieces_of

    return [piece.path for piece in pieces_of(options, services)]


@vsum.hookimpl(trylast=True)  # any later move would take the cuts off the beat
def vsum_adjust(
    picks: Sequence[vsum.Segment],
    segments: Sequence[vsum.Segment],
    room: float,
    footage: vsum.Footage,
    options: vsum.Options,
) -> list[tuple[float, float]] | None:
    if not options["music"]:
        return None
    from vsum_plugins.film.music.aligning import aligned_by_growing
    from vsum_plugins.film.music.pieces import pieces_of

    return aligned_by_growing(picks, segments, room, pieces_of(options, footage), footage)


@vsum.hookimpl(tryfirst=True)  # the others work from the clips' final times
def vsum_compose(
    timeline: vsum.Timeline, services: vsum.Services, options: vsum.Options
) -> vsum.Timeline | None:
    if not options["music"]:
        return None
    from vsum_plugins.film.music.aligning import aligned_by_shrinking
    from vsum_plugins.film.music.pieces import pieces_of
    from vsum_plugins.film.music.soundtrack import arrange

    pieces, picks = pieces_of(options, services), [clip.pick for clip in timeline.clips]
    pairs = zip(timeline.clips, aligned_by_shrinking(picks, pieces, services), strict=True)
    clips = (replace(one, pick=replace(one.pick, start=a, end=b)) for one, (a, b) in pairs)
    timeline = replace(timeline, clips=tuple(clips))
    music = arrange(pieces, timeline.edges[-1]).music
    for unused in pieces[len(music) :]:
        services.monitor.notice(f"{unused.path}: is not heard, as the film ends before its turn")
    return replace(timeline, music=music)
