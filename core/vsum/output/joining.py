"""Making one pick of those that touch, so that no export has a cut where the footage has none."""

from dataclasses import replace
from typing import TypeVar

from vsum.model.cut_list import CutList
from vsum.model.segment import Segment
from vsum.model.timeline import Clip

Listed = TypeVar("Listed", bound=CutList)


def with_picks_joined(summary: Listed) -> Listed:
    """In a film, clips stay apart if they are treated differently."""
    given = iter(summary.timeline.clips if summary.timeline else map(Clip, summary.picks))
    segments, clips, row = list[Segment](), list[Clip](), 0
    for segment in summary.segments:
        if segment.included:
            clip = next(given)
            if clips and _carries_on(clips[-1], clip):
                clips[-1] = _joined(clips[-1], clip)
                segments[row] = clips[-1].pick
                continue
            clips.append(clip)
            row = len(segments)
        segments.append(segment)
    timeline = summary.timeline and replace(summary.timeline, clips=tuple(clips))
    return replace(summary, segments=tuple(segments), timeline=timeline)


def _carries_on(before: Clip, clip: Clip) -> bool:
    is_alike = (clip.gain, clip.fill, bool(clip.crop)) == (
        before.gain,
        before.fill,
        bool(before.crop),
    )
    is_one_file = clip.pick.source.number == before.pick.source.number
    return (
        is_alike
        and is_one_file
        and clip.pick.touches(before.pick)
        and clip.transition.kind == "cut"
    )


def _joined(before: Clip, clip: Clip) -> Clip:
    """Each part keeps its own crop, up to the time at which they meet."""
    main, meeting = max(before.pick, clip.pick, key=lambda pick: pick.score), clip.pick.start
    pick = replace(main, start=before.pick.start, end=clip.pick.end)
    if not clip.crop:
        return replace(before, pick=pick)
    seam = (one.crop_at(meeting)._replace(time=meeting) for one in (before, clip))
    earlier = (one for one in before.crop if one.time < meeting)
    later = (one for one in clip.crop if one.time > meeting)
    return replace(before, pick=pick, crop=(*earlier, *dict.fromkeys(seam), *later))
