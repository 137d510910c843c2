"""Drawing titles on frames: white, over a soft shadow."""

import threading
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache

import numpy as np
from av.video.frame import VideoFrame
from PIL import Image, ImageFilter

from vsum.base.arrays import Floats
from vsum.media.cut.drawing.lettering import lettering
from vsum.media.cut.drawing.planes import blended, grey, planes_of
from vsum.media.cut.effects import eased
from vsum.media.cut.layout import Box
from vsum.media.cut.picture_format import PictureFormat
from vsum.model.source import EDGE
from vsum.model.timeline import Title

SIZES = {"centre": 0.11, "corner": 0.042}
"""Of the letters, as shares of the picture's shorter side."""
LEGIBLE = 11
ROOM, FADE = 0.84, 0.5
SHADOW, BELOW_FACES = 0.8, 0.85
_setting = threading.Lock()  # a font is for one thread at a time


def with_titles(
    frame: VideoFrame, titles: Sequence[Title], time: float, picture: PictureFormat
) -> VideoFrame:
    """Return the frame with the titles of a time of the film. The decoder's own is not drawn on."""
    for title in (one for one in titles if one.start - EDGE <= time < one.end - EDGE):
        frame, fade = (
            blended(frame, frame, 0, picture.colour),
            min(FADE, (title.end - title.start) / 4),
        )
        edge = min(time - title.start, title.end - time)
        opacity = eased(edge / fade) if title.place == "centre" else 1
        codes = grey(frame, picture.colour, 0), grey(frame, picture.colour, 1)
        for plane, black, white in zip(planes_of(frame), *codes, strict=True):
            with _setting:
                box, shadow, letters = _masks(_text(title, time), title.place, picture, plane.shape)
            under = plane[box.slices].astype(np.float32)
            under += (black - under) * (opacity * shadow)
            plane[box.slices] = under + (white - under) * (opacity * letters) + 0.5
    return frame


def _text(title: Title, time: float) -> str:
    if not title.clock:
        return title.text
    now = datetime.fromisoformat(title.clock) + timedelta(seconds=time - title.start + EDGE)
    return f"{title.text} {now:%Y-%m-%d %H:%M:%S}".strip()


@lru_cache(16)
def _masks(
    text: str, place: str, picture: PictureFormat, shape: tuple[int, int]
) -> tuple[Box, Floats, Floats]:
    """Return where the text is in a plane of a shape, and the opacity of shadow and letters."""
    stored = []
    for mask in _upright(text, place, *picture.shown_size):
        a, b, c, d = picture.orientation
        turned = np.asarray(mask).T[::c, ::b] if picture.is_turned else np.asarray(mask)[::d, ::a]
        stored.append(Image.fromarray(turned).resize(shape[::-1], Image.Resampling.BOX))
    left, top, right, bottom = corners = stored[0].getbbox() or (0, 0, 0, 0)
    shadow, letters = (np.asarray(one.crop(corners), np.float32) / 255 for one in stored)
    return Box(left, top, right - left, bottom - top), SHADOW * shadow, letters


@lru_cache(4)
def _upright(text: str, place: str, width: int, height: int) -> list[Image.Image]:
    size = max(round(SIZES[place] * min(width, height)), LEGIBLE)
    letters, size = lettering(text, size, round(ROOM * width), round(ROOM * height))
    shadow = letters.filter(ImageFilter.GaussianBlur(size / 8)).point(
        lambda level: min(2 * level, 255)
    )
    spare = width - letters.width, height - letters.height
    corner = (spare[0] // 2, round(spare[1] * BELOW_FACES)) if place == "centre" else (0, spare[1])
    masks = [Image.new("L", (width, height)) for _ in range(2)]
    for mask, part in zip(masks, (shadow, letters), strict=True):
        mask.paste(part, corner)
    return masks
