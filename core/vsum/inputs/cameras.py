"""What cameras mean by the names of their files and folders: chapters, proxies and dates."""

import os
import re
from contextlib import suppress
from datetime import UTC, date, datetime, time
from pathlib import Path

_PROXY = re.compile(
    r"(?:^|/)(?:(?:M4ROOT|XDROOT)/Sub/|Proxy/|Proxies/|LRV_\d[^/]*$"
    r"|clips/previews/|RecS\w\w_(?:DST)?\d{8}_[^/]*$)",  # Frigate's, and Reolink's second stream
    re.I,
)
_GOPRO = re.compile(r"(?:GOPR|(G[HXSP])(\d\d))(\d{4})", re.IGNORECASE)

_TIME = r"(?:[-_ T]|[ ,]+[^\W\d]+ )?(?P<H>\d\d|\d(?=\.))[-_.:h]?(?P<M>\d\d)[-_.:m]?(?P<S>\d\d)"
_AFTER_TIME = r"(?!\d{4})(?:\s?(?P<half>[AP]M))?"  # milliseconds may follow, but no more digits
_DAY = r"(?<!\d)(?P<y>19[7-9]\d|20[0-6]\d)[-_.]?(?P<m>\d\d)[-_.]?(?P<d>\d\d)"
_DATED_NAMES = [
    re.compile(_DAY + _TIME + _AFTER_TIME),  # VID_20240518_103000, 2024-05-18 at 10.30.00 AM
    re.compile(r"_(?P<m>\d\d)-(?P<d>\d\d)-(?P<y>20\d\d)" + _TIME + _AFTER_TIME),  # iOS's screen
    re.compile(r"(?<!\d)(?P<y>[1-3]\d)(?P<m>\d\d)(?P<d>\d\d)(?=[-_]\d{6})" + _TIME),  # dashcams
    re.compile(_DAY + r"(?!\d)"),  # VID-20240517-WA0001
]
_NAMED_IN_UTC = ("PXL_", "GMT")  # by Pixel phones and by Zoom
_UNIX_TIME = re.compile(r"(?:RPReplay_Final|mmexport|wx_camera_|FB_VID_)(1\d{9})")


def name_order(path: Path) -> list[tuple[str, int]]:
    """Sort `clip2` before `clip10`."""
    parts = re.findall(r"(\D*)(\d*)", path.as_posix().casefold())
    return [(text, int(digits or -1)) for text, digits in parts]


def is_proxy(path: Path, folder: Path) -> bool:
    """Whether a file is a small copy for editing, by what lies between a folder and it."""
    within = "/".join(path.parts[len(folder.parts) :])
    if within.lower().startswith("sub/"):  # which means proxies only in a card's root
        within = f"{Path(os.path.realpath(folder)).name}/{within}"
    return bool(_PROXY.search(within))


def chapter_of(path: Path) -> tuple[Path, int]:
    """Return a name for the take that a file belongs to, and its place in that take."""
    match = _GOPRO.fullmatch(path.stem)
    if not match:
        return path, 0
    series = (match[1] or "GP").upper()  # GOPR0042 is followed by GP010042
    return path.with_name(f"G{match[3]}{series}"), int(match[2] or 0)


def date_in_name(path: Path) -> datetime | date | None:
    """Return the moment, or just the day, that a file is named after. It is local, unless aware."""
    if match := _UNIX_TIME.match(path.stem):
        return datetime.fromtimestamp(int(match[1]), UTC)
    for match in (match for pattern in _DATED_NAMES for match in pattern.finditer(path.stem)):
        parts = match.groupdict()
        with suppress(ValueError):  # digits that are no date
            year = int(parts["y"]) + (2000 if len(parts["y"]) == 2 else 0)
            day = date(year, int(parts["m"]), int(parts["d"]))
            if "H" not in parts:
                return day
            hour = int(parts["H"])
            if half := parts.get("half"):
                hour = hour % 12 + (12 if half == "PM" else 0)
            zone = UTC if path.name.startswith(_NAMED_IN_UTC) else None
            return datetime.combine(day, time(hour, int(parts["M"]), int(parts["S"])), zone)
    return None


def without_date(stem: str) -> str:
    """Return the rest of a name that has a time in it."""
    for pattern in _DATED_NAMES:
        stem = pattern.sub("", stem)
    return stem.strip("-_. ")
