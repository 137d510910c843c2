"""Finding a font for each character: the one that vsum brings, or else one of the machine's."""

import os
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

from PIL import ImageFont, features
from platformdirs import site_data_dir, user_data_path

OWN = Path(__file__).with_name("DejaVuSansCondensed-Bold.ttf")
EXTENSIONS = (".ttf", ".otf", ".ttc", ".otc")
IN_NO_FONT = "\U0010ffff"
TRIAL_SIZE = 24
INDIC = range(0x900, 0x1100)
"""With those written from right to left, these scripts need more than one glyph after another."""


@lru_cache(16)
def font_of(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)


def missing_characters(text: str) -> str:
    """Return those that no font has. They are not drawn."""
    return "".join(one for one in dict.fromkeys(text) if not _font_for(one))


def can_lay_out(text: str) -> bool:
    """Pillow joins and orders letters only if the machine has the FriBiDi library."""
    is_complex = any(is_right_to_left(one) or ord(one) in INDIC for one in text)
    return not is_complex or bool(features.check_feature("raqm"))


def is_right_to_left(text: str) -> bool:
    strong = (kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL"))
    return next(strong, "L") != "L"


def runs_of(line: str) -> list[tuple[Path, str]]:
    """Divide a line into as few runs of one font as is easily done, from left to right."""
    drawn = [(font, one) for one in line if (font := _font_for(one))]
    for font in dict.fromkeys(font for font, _ in drawn):
        if all(_has(font, one) for _, one in drawn):
            return [(font, "".join(one for _, one in drawn))]
    for place, (_, one) in enumerate(drawn):  # a space or a mark goes with the letter before it
        if place and not one.isalpha() and _has(before := drawn[place - 1][0], one):
            drawn[place] = before, one
    runs = [
        (font, "".join(one for _, one in run)) for font, run in groupby(drawn, lambda one: one[0])
    ]
    return runs[::-1] if is_right_to_left(line) else runs


@cache
def _font_for(character: str) -> Path | None:
    if _has(OWN, character):
        return OWN
    return next((path for path in _installed() if _has(path, character)), None)


@lru_cache(4096)
def _has(path: Path, character: str) -> bool:
    if unicodedata.category(character) in ("Zs", "Cf") or character in "\n\ufe0e\ufe0f":
        return True
    with suppress(OSError):  # it is damaged, or holds only pictures of fixed sizes
        font = ImageFont.truetype(path, TRIAL_SIZE, layout_engine=ImageFont.Layout.BASIC)
        glyph = bytes(font.getmask(character))
        return any(glyph) and glyph != bytes(font.getmask(IN_NO_FONT))
    return False


@cache
def _installed() -> list[Path]:
    """Bold and plain faces come first."""

    def order(path: Path) -> tuple[object, ...]:
        name = path.stem.lower()
        is_fancy = any(word in name for word in ("italic", "oblique", "mono", "serif"))
        return is_fancy, "bold" not in name, len(name), path

    found = (path for folder in _folders() for path in folder.rglob("*"))
    return sorted((path for path in found if path.suffix.lower() in EXTENSIONS), key=order)


def _folders() -> Iterator[Path]:
    yield from (user_data_path() / "fonts", Path(os.path.expanduser("~/.fonts")))  # noqa: PTH111 (it never raises)
    yield from (Path(one, "fonts") for one in site_data_dir(multipath=True).split(os.pathsep))
    yield from (Path("/System/Library/Fonts"), Path("/Library/Fonts"), Path("C:/Windows/Fonts"))
