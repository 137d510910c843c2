"""Which picture files in a folder are photos, as far as their names and headers tell."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import vsum

_THUMBNAIL = re.compile(
    r"(?:.*[-_. ])?(?:thumb(?:nail)?|fanart)|(?:.*-)?poster|cover|folder|AlbumArt.*", re.I
)
_THUMBNAIL_FOLDER = re.compile(r"_?thumb(?:nail)?s|.*\.trickplay", re.I)
_SCREENSHOT = re.compile(r"Screen ?shot[-_ ]", re.I)
_SCREENSHOT_TAG = re.compile(rb">Screenshot<|ASCII\0\0\0Screenshot")  # Apple's user comment
HEADER_BYTES = 16384


def worth_opening(
    photos: Sequence[Path], videos: Sequence[Path], monitor: vsum.Monitor
) -> list[Path]:
    usable = [path for path in photos if path.suffix.lower() in vsum.USABLE_PHOTO_EXTENSIONS]
    developed = set(map(_exposure, usable))
    lone = [path for path in photos if _exposure(path) not in developed]
    monitor.skipped(lone, "photo", "vsum reads no RAW, JPEG XL or 360° photos; save them as JPEG")
    has_recorder = bool(usable) and any(map(vsum.is_from_recorder, videos))
    for kind, is_one in (
        ("thumbnail", _is_thumbnail),
        ("snapshot", lambda path: has_recorder and vsum.is_from_recorder(path)),
        ("screenshot", _is_screenshot),
    ):
        found = set(filter(is_one, usable))
        monitor.skipped([path for path in usable if path in found], kind, "name one to use it")
        usable = [path for path in usable if path not in found]
    return [path for path in usable if not vsum.is_summary(path)]


def _exposure(path: Path) -> tuple[Path, str]:
    """Return what a RAW file and its JPEG share. A Pixel adds `.RAW-01.COVER` and the like."""
    return path.parent, path.stem.partition(".RAW-")[0].casefold()


def _is_thumbnail(path: Path) -> bool:
    return bool(_THUMBNAIL.fullmatch(path.stem) or _THUMBNAIL_FOLDER.fullmatch(path.parent.name))


def _is_screenshot(path: Path) -> bool:
    """One may show a message or a ticket, which nobody means to send along in a film."""
    if _SCREENSHOT.match(path.name):
        return True
    with suppress(OSError):  # probing will say why
        if path.is_file():
            with path.open("rb", buffering=0) as file:
                return bool(_SCREENSHOT_TAG.search(file.read(HEADER_BYTES)))
    return False
