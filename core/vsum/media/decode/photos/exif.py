"""The few of a photo's tags that vsum reads. Its place is not among them."""

import re
import struct
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base, Interop

from vsum.base.times import zone_offset
from vsum.media.probing.camera import CLOCKS_APART, real_date

DATES = (
    (Base.DateTimeOriginal, Base.SubsecTimeOriginal, Base.OffsetTimeOriginal),
    (Base.DateTimeDigitized, Base.SubsecTimeDigitized, Base.OffsetTimeDigitized),
    (Base.DateTime, Base.SubsecTime, Base.OffsetTime),
)
"""In order of trust: an editor rewrites the last."""
_XMP_DATE = re.compile(rb"(?:exif:DateTimeOriginal|photoshop:DateCreated)(?:>|=[\"'])([^<\"']+)")


class Tags(NamedTuple):
    orientation: int
    taken: datetime | None
    """Local, unless it is aware."""
    is_adobe_rgb: bool
    """A camera that is set to Adobe RGB says so, and embeds no profile."""


def read_tags(file: Image.Image) -> Tags:
    """Damaged tags count as missing, since the picture may still be whole."""
    tags, gps, interop = dict[int, Any](), dict[int, Any](), dict[int, Any]()
    with suppress(LookupError, OSError, SyntaxError, TypeError, ValueError, struct.error):
        exif = file.getexif()
        tags.update(exif)
        tags.update(exif.get_ifd(IFD.Exif))
        gps.update(exif.get_ifd(IFD.GPSInfo))
        interop.update(exif.get_ifd(IFD.Interop))
    dates = [_date(tags, *names) for names in DATES]
    taken = dates[0] or dates[1] or _xmp_date(file.info.get("xmp")) or dates[2]
    if taken and not taken.tzinfo:
        taken = taken.replace(tzinfo=_zone(taken, gps))
    orientation = tags.get(Base.Orientation)
    is_adobe_rgb = _text(interop.get(Interop.InteropIndex)) == "R03"
    return Tags(orientation if isinstance(orientation, int) else 1, taken, is_adobe_rgb)


def _text(value: object) -> str:
    text = value.decode("latin-1") if isinstance(value, bytes) else str(value or "")
    return text.strip("\0 ")


def _date(tags: Mapping[int, Any], date: int, fraction: int, offset: int) -> datetime | None:
    text = re.sub(r"^(\d{4})[:/](\d\d)[:/]", r"\1-\2-", _text(tags.get(date)))
    moment = real_date(text + _text(tags.get(offset))) or real_date(text)
    if moment and (digits := re.match(r"[0-9]{1,6}", _text(tags.get(fraction)))):
        return moment.replace(microsecond=int(digits[0].ljust(6, "0")))
    return moment


def _xmp_date(xmp: object) -> datetime | None:
    found = _XMP_DATE.search(xmp) if isinstance(xmp, bytes) else None
    return real_date(_text(found[1])) if found else None


def _zone(local: datetime, gps: Mapping[int, Any]) -> timezone | None:
    """Older phones state no offset, but do give the satellites' time, which is UTC."""
    with suppress(ArithmeticError, KeyError, TypeError, ValueError):
        hours, minutes, seconds = map(float, gps[GPS.GPSTimeStamp])
        day = datetime.strptime(_text(gps[GPS.GPSDateStamp]), "%Y:%m:%d")
        utc = day + timedelta(hours=hours, minutes=minutes, seconds=seconds)
        if (offset := zone_offset(local - utc, CLOCKS_APART)) is not None:
            return timezone(offset)
    return None
