"""Setting text as a mask: wrapped, centred, and made smaller until it fits."""

import re
import unicodedata

from PIL import Image, ImageDraw

from vsum.media.cut.drawing.fonts import font_of, runs_of
from vsum.model.subtitles import UNSPACED

LEADING, SHRINKING, SMALLEST = 1.25, 0.9, 6
MOST_LINES = 3


def lettering(text: str, size: int, width: int, height: int) -> tuple[Image.Image, int]:
    """Return white text on black, no larger than a box, and the size that it was set at."""
    paragraphs = [one.strip() for one in unicodedata.normalize("NFC", text).splitlines()] or [""]
    most = max(MOST_LINES, len(paragraphs), len(text) // 30)
    while True:
        lines = [line for one in paragraphs for line in _wrapped(one, size, width)]
        widest, tall = max(_length(line, size) for line in lines), LEADING * size * len(lines)
        if (widest <= width and tall <= height and len(lines) <= most) or size <= SMALLEST:
            break
        size = int(size * SHRINKING)
    mask = Image.new(
        "L", (min(round(widest) + size, width + size), min(round(tall), height) + size)
    )
    draw = ImageDraw.Draw(mask)
    for row, line in enumerate(lines):
        x, y = (mask.width - _length(line, size)) / 2, size * (1.45 + LEADING * row)
        for path, run in runs_of(line):
            draw.text((x, y), run, 255, font_of(path, size), anchor="ls")
            x += font_of(path, size).getlength(run)
    return mask, size


def _wrapped(text: str, size: int, width: int) -> list[str]:
    """Break into as few lines as fit, and then into lines of more even length."""
    words = re.findall(
        rf"[{UNSPACED}][\u3001\u3002\uff01\uff0c\uff1f]*\s*|[^\s{UNSPACED}]+\s*", text
    )
    lines = _filled(words, size, width)
    for percent in range(90, 40, -10) if lines[1:] else ():
        if len(evener := _filled(words, size, width * percent // 100)) == len(lines):
            lines = evener
    return lines


def _filled(words: list[str], size: int, width: int) -> list[str]:
    lines = [""]
    for word in words:
        if lines[-1] and _length((lines[-1] + word).rstrip(), size) > width:
            lines.append("")
        lines[-1] += word
    return [line.rstrip() for line in lines]


def _length(line: str, size: int) -> float:
    return sum(font_of(path, size).getlength(run) for path, run in runs_of(line))
