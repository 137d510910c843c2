"""Counting each moment once: phones save a Live Photo, or an edited one, as several files."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path

import vsum

LONGEST_LIVE = 4.5
"""Seconds. The clip of a Live Photo is about three."""
LIVE_SLACK = 2.0
"""Seconds by which its date may come after the photo's: some phones date it at the shutter."""
SMALLEST = 300
"""Pixels on the longer side, below which a picture with no date is an icon or a thumbnail."""

_EDITED = re.compile(r"(?<=^IMG_)E(?=\d{4})|[-_ ]edit(?:ed)?$", re.I)  # Apple's, and Google's
_LIVE_CLIP = re.compile(r"_HEVC$|\.MP$", re.I)  # from iCloud, and from a Pixel


def each_once(
    sources: Sequence[vsum.Source], wants_photos: bool, monitor: vsum.Monitor
) -> list[vsum.Source]:
    """A photo that was named always stays, and so does a named clip unless `wants_photos`."""
    videos = [source for source in sources if not source.is_photo]
    photos = [source for source in sources if source.is_photo]
    photos = _without_copies(_without_thumbnails(photos, videos, monitor))
    live = [clip for clip in _live_clips(videos, photos) if wants_photos or not clip.is_named]
    monitor.skipped([clip.path for clip in live], "clip", "a Live Photo counts once, as a photo")
    used = {*map(id, [*photos, *videos])} - {*map(id, live)}
    return [source for source in sources if id(source) in used]


def _moment(source: vsum.Source) -> tuple[Path, str]:
    """Return what the names of all the files of one photo share."""
    return source.path.parent, _EDITED.sub("", _LIVE_CLIP.sub("", source.path.stem)).casefold()


def _without_thumbnails(
    photos: Sequence[vsum.Source], videos: Sequence[vsum.Source], monitor: vsum.Monitor
) -> list[vsum.Source]:
    """A camera dates its photos. Of the others, some were only made from the video."""
    long_videos = [video for video in videos if video.duration > LONGEST_LIVE]
    names = {name for one in long_videos for name in (one.path, one.path.with_suffix(""))}
    is_recorder = bool(videos) and all(vsum.is_from_recorder(video.path) for video in videos)

    def is_thumbnail(photo: vsum.Source) -> bool:
        if photo.is_named or photo.recorded:
            return False
        is_small = max(photo.width, photo.height) < SMALLEST
        return is_small or is_recorder or photo.path.with_suffix("") in names

    found = [photo.path for photo in photos if is_thumbnail(photo)]
    monitor.skipped(found, "thumbnail", "name one to use it")
    return [photo for photo in photos if not is_thumbnail(photo)]


def _without_copies(photos: Sequence[vsum.Source]) -> list[vsum.Source]:
    """Prefer an edited photo to its original, and keep one of a photo that is there twice."""
    edited = {_moment(photo) for photo in photos if _EDITED.search(photo.path.stem)}
    kept, seen = list[vsum.Source](), set[object]()
    for photo in sorted(photos, key=lambda photo: not photo.is_named):
        is_original = _moment(photo) in edited and not _EDITED.search(photo.path.stem)
        marks = {photo.index.first_digest, (_moment(photo), photo.recorded or photo.path)}
        if photo.is_named or not (is_original or marks & seen):
            kept.append(photo)
            seen |= marks
    return kept


def _live_clips(videos: Sequence[vsum.Source], photos: Sequence[vsum.Source]) -> list[vsum.Source]:
    """Go by the name or, since exporting renames them, by a photo having been taken meanwhile."""
    names = set(map(_moment, photos))
    taken = sorted(clock.timestamp() for photo in photos if (clock := photo.clock(0)))

    def has_photo(clip: vsum.Source) -> bool:
        if _moment(clip) in names:
            return True
        if not (began := clip.clock(0)):
            return False
        first = bisect_left(taken, began.timestamp() - LIVE_SLACK)
        return first < len(taken) and taken[first] <= began.timestamp() + clip.duration

    return [clip for clip in videos if clip.duration <= LONGEST_LIVE and has_photo(clip)]
