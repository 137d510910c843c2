"""A camera's metadata: when and where it recorded, and the moments that its owner marked."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path

from vsum.base.times import zone_offset
from vsum.media.bitstream import nal
from vsum.media.probing import dav
from vsum.media.probing.boxes import boxes_in
from vsum.media.probing.container import VideoFile

# In order of trust: an export or a phone's gallery rewrites `creation_time`.
DATE_TAGS = ("com.apple.quicktime.creationdate", "date", "creation_time")
LOCATION_TAGS = ("com.apple.quicktime.location.iso6709", "location", "location-eng")
FIRST_REAL_YEAR = 1980  # a clock that was never set says 1904 or 1970
LAST_REAL_YEAR = 2200
LARGEST_BOX = 1 << 20  # bytes
EXIF_REACH = 1 << 15  # bytes of metadata that are searched for a date
CLOCKS_APART = timedelta(minutes=4)  # a timecode that drops no frames loses 86 s in a day
WESTMOST = timedelta(hours=-10.5)  # a time of day cannot tell 11 hours west from 13 east

_EXIF_DATE = re.compile(rb"20\d\d:\d\d:\d\d \d\d:\d\d:\d\d")
_AVCHD_DATE = re.compile(rb"MDPM.(?:.{5})*?\x18(.)(...)\x19(....)", re.DOTALL)


def tags_of(file: VideoFile) -> dict[str, str]:
    """FFmpeg 9 joins the values of a repeated tag with semicolons."""
    return {key.lower(): text.partition(";")[0] for key, text in file.container.metadata.items()}


def recorded(file: VideoFile, first_packet: bytes) -> tuple[str | None, bool]:
    """Return when recording began, in ISO 8601, and whether its offset is that of the place."""
    tags = tags_of(file)
    moment = next(filter(None, (real_date(tags.get(name, "")) for name in DATE_TAGS)), None)
    if moment is None:
        moment = dav.recorded(file.path) if file.is_dav else _avchd_date(first_packet)
    elif moment.utcoffset() == timedelta(0) and not real_date(tags.get(DATE_TAGS[0], "")):
        if (local := _local_time(moment, file)) is None:
            return moment.isoformat(), False
        moment = local
    return moment.isoformat() if moment else None, bool(moment and moment.tzinfo)


def real_date(text: str) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.strip())
        if ":" in text and FIRST_REAL_YEAR <= moment.year <= LAST_REAL_YEAR:
            return moment
    return None


def _local_time(claimed: datetime, file: VideoFile) -> datetime | None:
    """Work out the local time from a date that claims to be UTC, if other metadata allows.

    A camera that knows no zone writes its local time there, so the result may have no offset.
    """
    with suppress(ValueError):
        stated = tags_of(file).get("com.samsung.android.utc_offset", "")
        return claimed.astimezone(datetime.strptime(stated, "%z").tzinfo)
    as_local = claimed.replace(tzinfo=None)
    is_gopro = any("gopro" in value.lower() for value in file.stream.metadata.values())
    user_data = boxes_in(file.path, "moov/udta", EXIF_REACH) if file.is_mp4 else []
    offset = None
    if exif := _EXIF_DATE.search(b"".join(user_data)):
        if local := real_date(exif[0].decode().replace(":", "-", 2)):
            offset = zone_offset(local - as_local, CLOCKS_APART)
    elif code := timecode(file):
        hours, minutes, seconds = map(int, code[:8].split(":"))
        midnight = as_local.replace(hour=0, minute=0, second=0, microsecond=0)
        ahead = midnight + timedelta(hours=hours, minutes=minutes, seconds=seconds) - as_local
        offset = zone_offset((ahead - WESTMOST) % timedelta(days=1) + WESTMOST, CLOCKS_APART)
        if offset and not is_gopro:  # only a GoPro's timecode is sure to be the time of day
            return None
    if offset:
        return claimed.astimezone(timezone(offset))
    return as_local if offset is not None or is_gopro else None


def _avchd_date(packet: bytes) -> datetime | None:
    """Read the date that a camcorder puts in its frames: a byte for the zone, then BCD digits."""
    if not (found := _AVCHD_DATE.search(nal.unescape(packet[:EXIF_REACH]))):
        return None
    zone, digits = found[1][0], (found[2] + found[3]).hex()
    moment = real_date(f"{digits[:8]}T{digits[8:10]}:{digits[10:12]}:{digits[12:]}")
    offset = timedelta(minutes=30 * (zone & 31)) * (-1 if zone & 32 else 1)
    is_known = moment and offset == zone_offset(offset, CLOCKS_APART)
    return moment.replace(tzinfo=timezone(offset)) if moment and is_known else moment


def location(file: VideoFile) -> str | None:
    tags = tags_of(file)
    return next((tags[name] for name in LOCATION_TAGS if tags.get(name)), None)


def timecode(file: VideoFile) -> str | None:
    streams = file.stream, *file.container.streams.data
    for tags in (*(stream.metadata for stream in streams), file.container.metadata):
        for key, value in tags.items():
            if key.lower() == "timecode" and re.fullmatch(r"\d\d:\d\d:\d\d[:;]\d{2,3}", value):
                return value
    return None


def highlights(path: Path, duration: float) -> tuple[float, ...]:
    """Read a GoPro's HiLight marks from an MP4, in seconds."""
    marks: set[int] = set()
    for name, marks_in in (("HMMT", _listed_marks), ("GPMF", _manual_marks)):
        for content in boxes_in(path, f"moov/udta/{name}", LARGEST_BOX):
            marks.update(marks_in(content))
    return tuple(mark / 1000 for mark in sorted(marks) if 0 < mark / 1000 <= duration)


def _listed_marks(content: bytes) -> list[int]:
    """Up to the HERO5: a count, then milliseconds."""
    count = min(int.from_bytes(content[:4]), len(content) // 4 - 1)
    return [int.from_bytes(content[at : at + 4]) for at in range(4, 4 + 4 * count, 4)]


def _manual_marks(content: bytes) -> list[int]:
    """From the HERO6: records of three times, a position and then a kind.

    The kind is `MANL` for a button press; marks that the camera set by itself have others.
    """
    _, _, records = content.partition(b"HLMT")
    starts = (kind.start() - 16 for kind in re.finditer(b"MANL", records))
    return [int.from_bytes(records[at : at + 4]) for at in starts if at >= 0]
