"""Reading `--like`, `--unlike`, `--person` and `--profile` as typed."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vsum.arrays import Floats, Pixels
from vsum.engine import Engine
from vsum.errors import UsageError, VsumError
from vsum.personal.profiles import Profile
from vsum.ranges import find_source
from vsum.samples import PICTURE_SIDE
from vsum.settings import Wishes
from vsum.source import Source
from vsum.stored import require_file
from vsum.times import format_time, parse_time

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "PPM")
PHOTO_SIDE = 1280
BYSTANDER = 1 / 3
"""A face less than this much as wide as the largest is not what a photo is of."""


def check_wishes(engine: Engine, wishes: Wishes) -> None:
    """Fail now, before any analysis, on whatever is wrong apart from the footage."""
    for text in (*wishes.like, *wishes.unlike):
        if not is_time(text):
            liked_picture(text)
    for text in set(wishes.like) & set(wishes.unlike):
        raise UsageError(f"{text}: is in both --like and --unlike")
    if wishes.profile is not None:
        Profile(wishes.profile).load()
    for text in wishes.person:
        face_in_photo(engine, text)


def is_time(text: str) -> bool:
    """Tell `2:31` and `FILE@2:31` from the name of a picture."""
    try:
        parse_time(text.rpartition("@")[2])
    except UsageError:
        return False
    return True


def find_moment(text: str, sources: Sequence[Source]) -> tuple[Source, float]:
    source, rest = find_source(text, sources)
    if (time := parse_time(rest)) >= source.duration + 0.05:  # as the duration is shown, rounded
        raise UsageError(f"{text}: {source.path.name} ends at {format_time(source.duration)}")
    return source, min(time, max(source.duration - 0.01, 0))


def liked_picture(text: str) -> Pixels:
    if not os.path.lexists(os.path.expanduser(text)):  # noqa: PTH111
        raise UsageError(f"{text}: is neither a time, such as 2:31, nor a picture file that exists")
    return read_picture(text, PICTURE_SIDE)


def face_in_photo(engine: Engine, text: str) -> Floats:
    """Return the vector of the one face in a photo."""
    from PIL import Image

    from vsum.personal.faces import FaceFinder

    photo, finder = Image.fromarray(read_picture(text, PHOTO_SIDE)), FaceFinder(engine)
    # A face may fill a tight crop, or be small in a small picture: add a margin, and enlarge.
    for side in (PHOTO_SIDE // 2, PHOTO_SIDE):
        scale = side / max(photo.size)
        sized = photo.resize((round(photo.width * scale) or 1, round(photo.height * scale) or 1))
        margin = side // 10
        found = finder.find(np.pad(np.asarray(sized), [(margin, margin)] * 2 + [(0, 0)]))
        widths = found.boxes[:, 2] - found.boxes[:, 0]
        subjects = found.vectors[widths >= BYSTANDER * widths.max(initial=0)]
        if len(subjects) > 1:
            raise VsumError(f"{text}: shows {len(subjects)} faces; crop it to the one you mean")
        if len(subjects) and (side == PHOTO_SIDE or widths.max() > 0.15):
            vector: Floats = subjects[0]
            return vector
    raise VsumError(f"{text}: no face was found in it; use a photo taken from the front")


def read_picture(text: str, side: int) -> Pixels:
    """Return a picture file as a viewer shows it, at most `side` pixels long."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    require_file(path := Path(os.path.expanduser(text)), "picture")  # noqa: PTH111
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # about odd tags and large sizes
            Image.open(path, formats=FORMATS) as file,
        ):
            file.draft("RGB", (side, side))
            picture = ImageOps.exif_transpose(file)
            if picture.mode.startswith("I"):  # Pillow would clip 16 bits, not scale them
                picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
            picture = picture.convert("RGB")
    except UnidentifiedImageError as error:
        raise VsumError(f"{text}: not a picture that vsum reads; save it as JPEG or PNG") from error
    except Image.DecompressionBombError as error:
        raise VsumError(f"{text}: has too many pixels; save a smaller copy") from error
    except (OSError, SyntaxError, ValueError) as error:
        cause = getattr(error, "strerror", None) or f"the picture is damaged ({error})"
        raise VsumError(f"{text}: {cause}") from error
    picture.thumbnail((side, side))
    return np.asarray(picture)
