"""Decoding a picture file as a viewer shows it, and no larger than it is needed."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, UnidentifiedImageError

from vsum.base.arrays import Pixels
from vsum.base.errors import VsumError
from vsum.base.stored import require_file
from vsum.media.decode.photos.colour import in_srgb, with_8_bits
from vsum.media.decode.photos.exif import Tags, read_tags

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF", "PPM")
"""The content decides, since messengers and browsers get extensions wrong."""
MOST_PIXELS = 110_000_000
"""Many phones reach 108 megapixels. Pillow refuses the 200 of a few."""
UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class Photo(NamedTuple):
    picture: Pixels
    """Upright, in sRGB."""
    size: tuple[int, int]
    """The width and height of the whole photo, upright."""
    kind: str
    tags: Tags


def read_photo(path: Path, side: int) -> Photo:
    """Decode a picture file, at most `side` pixels long. Raises `VsumError`."""
    with _opened(path) as file:
        width, height = size = file.size
        scale = min(side / max(size), 1)
        small = max(round(width * scale), 1), max(round(height * scale), 1)
        file.draft(None, small)
        file.load()
        tags = read_tags(file)
        picture = with_8_bits(file).resize(small, Image.Resampling.BICUBIC, reducing_gap=2)
        picture = in_srgb(picture, file.info, tags.is_adobe_rgb)
    if tags.orientation in UPRIGHT:
        picture = picture.transpose(UPRIGHT[tags.orientation])
        size = (height, width) if tags.orientation > 4 else size
    return Photo(np.asarray(picture), size, str(file.format).lower(), tags)


def read_only_tags(path: Path) -> Tags:
    with _opened(path) as file:
        return read_tags(file)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    require_file(path, "picture")
    _prepare_pillow()
    with _explained(path), Image.open(path, formats=FORMATS) as file:
        if file.width * file.height > MOST_PIXELS:
            raise Image.DecompressionBombError
        yield file


@cache
def _prepare_pillow() -> None:
    from pillow_heif import register_heif_opener

    register_heif_opener(depth_images=False, aux_images=False)
    # About odd tags and large sizes. `catch_warnings` cannot be used on several threads.
    warnings.filterwarnings("ignore", module=r"PIL\.(Image|TiffImagePlugin|JpegImagePlugin)$")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError as error:
        cause = "not a picture that vsum reads, or an empty or damaged one"
        raise VsumError(f"{path}: {cause}") from error
    except Image.DecompressionBombError as error:
        raise VsumError(
            f"{path}: has too many pixels (over {MOST_PIXELS // 10**6} million)"
        ) from error
    except Exception as error:  # Pillow's parsers fail in many ways
        detail = " ".join(str(error).split())
        cause = getattr(error, "strerror", None) or f"the picture is damaged ({detail})"
        raise VsumError(f"{path}: {cause}") from error
