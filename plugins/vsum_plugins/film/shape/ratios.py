"""The shapes of pictures, and that of the film."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

import vsum

WIDEST = 10
ALIKE = 0.005
"""Shapes closer than this differ only by rounding, as 854x480 does from 16:9."""
NAMED = {"square": "1:1", "portrait": "9:16", "vertical": "9:16", "landscape": "16:9"}
NUMBER = r"(\d{1,6}(?:\.\d{0,20})?|\.\d{1,20})"
RATIO = re.compile(rf"{NUMBER}(?:\s*(?:[:/x*\u00d7\u2236]|by|to)\s*{NUMBER})?")


def parse_aspect(given: object) -> Fraction:
    """Read a ratio as people type it: `9:16`, `1080x1920`, `4/5`, `2.39` or `square`."""
    text = unicodedata.normalize("NFKC", str(given)).strip().lower().replace(",", ".")
    if not (match := RATIO.fullmatch(NAMED.get(text, text))):
        raise vsum.UsageError(f"--aspect {given}: give the width and the height, such as 9:16")
    width, height = (Fraction(number or 1) for number in match.groups())
    if not (height and Fraction(1, WIDEST) <= width / height <= WIDEST):
        raise vsum.UsageError(f"--aspect {given}: it must be from 1:{WIDEST} to {WIDEST}:1")
    return (width / height).limit_denominator(1000)


def shape_of(source: vsum.Source) -> Fraction:
    return Fraction(source.width, source.height)


def are_alike(one: Fraction, other: Fraction) -> bool:
    return max(one / other, other / one) < 1 + ALIKE


def usual_shape(picks: Sequence[vsum.Segment]) -> Fraction:
    """Return the commonest shape, by seconds, of those that are the commonest way up.

    Video goes before photos, since only video can be copied.
    """
    picks = [pick for pick in picks if not pick.source.is_photo] or picks
    portrait = [pick for pick in picks if shape_of(pick.source) < 1]
    others = [pick for pick in picks if shape_of(pick.source) >= 1]
    most = max(others, portrait, key=lambda some: sum(pick.duration for pick in some))
    seconds = defaultdict[Fraction, float](float)
    for pick in most:
        shape = shape_of(pick.source)
        seconds[next((one for one in seconds if are_alike(one, shape)), shape)] += pick.duration
    usual = max(seconds, key=seconds.__getitem__)
    return min(max(usual, Fraction(1, WIDEST)), Fraction(WIDEST)).limit_denominator(WIDEST * 10)
