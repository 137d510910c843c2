"""What security recorders and dashcams mean by a file's path: its camera, and when it began."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from vsum.inputs.cameras import date_in_name, without_date

_DAY = r"(?P<y>20\d\d)[-_/]?(?P<m>\d\d)[-_/]?(?P<d>\d\d)"
_TIME = r"(?P<H>\d\d)[-_.]?(?P<M>\d\d)[-_.]?(?P<S>\d\d)"
_IN_HOUR = r"/(?P<H>\d\d)/(?P<label>[^/]+)/(?P<M>\d\d)\.(?P<S>\d\d)$"
_FRIGATE = re.compile(r"/(?P<y>20\d\d)-(?P<m>\d\d)-(?P<d>\d\d)" + _IN_HOUR)
_DATED_FOLDERS = [
    _FRIGATE,
    re.compile(r"/(?P<y>20\d\d)-(?P<m>\d\d)/(?P<d>\d\d)" + _IN_HOUR),  # Frigate before 0.12
    # Dahua and Amcrest: 2024-05-18/001/dav/10/10.30.00-10.31.00[M][0@0][0]
    re.compile(
        rf"/{_DAY}/(?:(?:video_)?(?P<channel>\d{{3}})/)?(?:dav/)?(?:\d\d/)?{_TIME}-[^/]*\]$"
    ),
    re.compile(rf"/{_DAY}/(?P<H>\d\d)[-.](?P<M>\d\d)[-.](?P<S>\d\d)(?:-[\d.]{{8}})?$"),  # motionEye
]
_RECORDER_NAMES = [
    re.compile(r"Rec[MS][0-9A-F]{2}_(?:DST)?\d{8}_\d{6}_\d{6}(?P<label>)(?:_.*)?"),  # Reolink cards
    re.compile(r"(?P<label>.+_\d\d)_\d{14}(?:\d{3})?(?:_\d+)?"),  # Reolink's FTP, Hikvision's web
    re.compile(r"(?P<label>(?:ch|[AD])\d\d)_\d{14}(?:_.*)?", re.I),  # Hikvision's exports
    re.compile(r"(?P<label>.+_ch\d+)_main_\d{8}_?\d{6}(?:_.*)?"),  # Dahua's exports
]
_DASHCAM_NAMES = [
    re.compile(r"\d{4}_\d{4}_\d{6}_\d*[PE]?(?P<label>[FRI])"),  # Viofo
    re.compile(r"\d{8}_\d{6}_[A-Z](?P<label>[FRI])"),  # BlackVue
    re.compile(r"\d{6}_\d{6}_\d+_(?P<label>[FR])H"),  # Nextbase
    re.compile(r"(?:NO|EV|PA)\d{8}-\d{6}(?:-\d+)?(?P<label>[FRB])"),  # 70mai
    re.compile(r"[-\d]{10}_[-\d]{8}-(?P<label>front|back|(?:left|right)_[a-z]+)"),  # Tesla
]
_LENSES = {"F": "front", "R": "rear", "B": "rear", "I": "inside"}
_TIME_FOLDERS = re.compile(r"(?:/Mp4Record)?/20\d\d(?:[-_/]?\d\d){0,6}$")
# A dashcam files each part of one drive by what happened in it.
_KIND_FOLDERS = re.compile(
    r"(?:/(?:DCIM|Movie|Video|RO|Protected|Normal|Event|Parking|Front|Back|Rear|\w+Clips))+$", re.I
)


class Series(NamedTuple):
    """The files that one camera names alike."""

    home: str
    """Their folder, less the folders that only sort them."""
    label: str
    is_recorder: bool
    """Whether the layout is a known one. If not, a phone may have made the names."""


class Named(NamedTuple):
    series: Series
    moment: datetime
    """Local, unless it is aware."""


@lru_cache(2**16)
def read_path(path: Path) -> Named | None:
    """Return what an absolute path says, if that includes the time of day."""
    folder, stem = posixpath.normpath(path.as_posix()).rpartition("/")[0], path.stem
    for pattern in _DATED_FOLDERS:
        if match := pattern.search(f"{folder}/{stem}"):
            with suppress(ValueError):  # digits that are no date
                return _from_folders(match)
    if not isinstance(moment := date_in_name(path), datetime):
        return None
    home = _TIME_FOLDERS.sub("", folder)
    for pattern in _DASHCAM_NAMES:
        if match := pattern.fullmatch(stem):
            lens = _LENSES.get(match["label"], match["label"])
            return Named(Series(_KIND_FOLDERS.sub("", home), lens, True), moment)
    for pattern in _RECORDER_NAMES:
        if match := pattern.fullmatch(stem):
            return Named(Series(home, match["label"], True), moment)
    return Named(Series(home, without_date(stem), False), moment)


def is_from_recorder(path: Path) -> bool:
    """Whether a file is named as a known recorder or dashcam names its own."""
    return bool((named := read_path(path.absolute())) and named.series.is_recorder)


def _from_folders(match: re.Match[str]) -> Named:
    parts, home = match.groupdict(), match.string[: match.start()]
    year, month, day, hour, minute, second = (int(parts[name]) for name in "ymdHMS")
    zone = UTC if match.re is _FRIGATE else None
    channel = int(parts.get("channel") or 1)
    label = parts.get("label") or (f"{Path(home).name} {channel}" if channel > 1 else "")
    moment = datetime(year, month, day, hour, minute, second, tzinfo=zone)
    return Named(Series(home, label, True), moment)


def camera_names(cameras: Iterable[Series]) -> dict[Series, str]:
    """Name each by its label or its folder, and by as many more folders as tell it apart."""
    parts = {one: [*filter(None, [*one.home.split("/"), one.label])] or ["/"] for one in cameras}
    names: dict[Series, str] = {}
    for depth in range(1, max(map(len, parts.values()), default=0) + 1):
        tails = {one: "/".join(parts[one][-depth:]) for one in parts}
        counts = Counter(tails.values())
        names = {one: tail for one, tail in tails.items() if counts[tail] == 1} | names
    return {one: names.get(one, "/".join(parts[one])) for one in parts}
