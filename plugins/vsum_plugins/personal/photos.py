"""Reading the picture files that options name."""

import os
from pathlib import Path

import vsum


def read_picture(text: str, side: int) -> vsum.Pixels:
    """Return a picture file as a viewer shows it, at most `side` pixels long."""
    from vsum.media import read_photo

    return read_photo(Path(os.path.expanduser(text)), side).picture  # noqa: PTH111
