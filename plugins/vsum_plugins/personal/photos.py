"""Reading the picture files that options name."""

import os
import warnings
from pathlib import Path

import numpy as np

import vsum

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "PPM")


def read_picture(text: str, side: int) -> vsum.Pixels:
    """Return a picture file as a viewer shows it, at most `side` pixels long."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    vsum.require_file(path := Path(os.path.expanduser(text)), "picture")  # noqa: PTH111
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
        advice = "save it as JPEG or PNG"
        raise vsum.VsumError(f"{text}: not a picture that vsum reads; {advice}") from error
    except Image.DecompressionBombError as error:
        raise vsum.VsumError(f"{text}: has too many pixels; save a smaller copy") from error
    except (OSError, SyntaxError, ValueError) as error:
        cause = getattr(error, "strerror", None) or f"the picture is damaged ({error})"
        raise vsum.VsumError(f"{text}: {cause}") from error
    picture.thumbnail((side, side))
    return np.asarray(picture)
