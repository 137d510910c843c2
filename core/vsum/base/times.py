"""Times, lengths and ranges, as people type and read them."""

import re
from datetime import timedelta

from vsum.base.errors import UsageError

DEFAULT_SHARE, SHORTEST_DEFAULT, LONGEST_DEFAULT = 0.15, 10.0, 180.0
ZONE_STEP, WIDEST_ZONE = timedelta(minutes=15), timedelta(hours=14)

_NUMBER = r"(?:\d{1,9}(?:\.\d*)?|\.\d+)"
_CLOCK = re.compile(r"(?:(\d{1,6}):(?=[0-5]?\d:))?(\d{1,6}):([0-5]?\d(?:\.\d*)?)")
_UNITS = re.compile(
    rf"(?:({_NUMBER})\s*h)?\s*(?:({_NUMBER})\s*m(?:in)?)?\s*(?:({_NUMBER})\s*(?:s|sec)?)?", re.I
)


def parse_time(text: str) -> float:
    """Read `90`, `90s`, `2m`, `1m30s`, `1:30` or `00:01:30.5` as seconds."""
    match = _CLOCK.fullmatch(text.strip()) or _UNITS.fullmatch(text.strip())
    if not match or not any(match.groups()):
        raise UsageError(f"{text!r} is not a time; write 90, 90s, 2m, 1:30 or 00:01:30.5")
    hours, minutes, seconds = (float(part or 0) for part in match.groups())
    return hours * 3600 + minutes * 60 + seconds


def parse_length(length: str | float | None, footage: float) -> float:
    """Return the budget in seconds, for `footage` seconds of input."""
    if length is None:
        return min(max(DEFAULT_SHARE * footage, SHORTEST_DEFAULT), LONGEST_DEFAULT)
    if not isinstance(length, str):
        seconds = float(length)
    elif share := re.fullmatch(rf"\s*({_NUMBER})\s*%\s*", length):
        if float(share[1]) > 100:
            raise UsageError(f"the length {length} is more than all the footage")
        seconds = float(share[1]) / 100 * footage
    else:
        seconds = parse_time(length)
    if not 0 < seconds < float("inf"):
        raise UsageError(f"the length must be more than zero, not {length}")
    return seconds


def zone_offset(difference: timedelta, tolerance: timedelta) -> timedelta | None:
    """Return the time zone's offset, if the difference of a local time and UTC fits one."""
    offset = round(difference / ZONE_STEP) * ZONE_STEP
    return offset if abs(offset) <= WIDEST_ZONE and abs(difference - offset) <= tolerance else None


def format_time(seconds: float, decimals: int = 1) -> str:
    """Write `1:02.5`, or `1:01:02.5` from an hour on."""
    minutes, rest = divmod(round(seconds, decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    tail = f"{rest:0{decimals + 3 if decimals else 2}.{decimals}f}"
    return f"{hours}:{minutes:02}:{tail}" if hours else f"{minutes}:{tail}"
