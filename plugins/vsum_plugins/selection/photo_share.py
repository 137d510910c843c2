"""Keeping a summary of many photos and a few clips from becoming a slide show."""

from collections.abc import Sequence

import vsum

BRIEFEST = 2.0
"""Seconds. Less of a photo than this is not worth a cut."""
WANTED = 0.9
"""The favour from which a photo was asked for, and does not have to wait its turn."""


def within_share(
    segments: Sequence[vsum.Segment], budget: float, kept: Sequence[vsum.Segment], share: float
) -> list[int]:
    """Return the rows of all the video, and of as many of the best photos as their share holds.

    Photos also get whatever time there is no video for.
    """
    rows = [row for row, one in enumerate(segments) if not one.source.is_photo]
    photos = [(row, one) for row, one in enumerate(segments) if one.source.is_photo]
    length = budget + sum(one.duration for one in kept)
    room = share * length - sum(one.duration for one in kept if one.source.is_photo)
    room = max(room, budget - sum(segments[row].duration for row in rows))
    for row, photo in sorted(photos, key=lambda pair: -pair[1].score - pair[1].favour):
        if photo.duration >= BRIEFEST and (room >= photo.duration / 2 or photo.favour >= WANTED):
            rows.append(row)
            room -= photo.duration
    return sorted(rows)
