"""The frame rates that editors accept."""

import math
from fractions import Fraction

NTSC = Fraction(1000, 1001)
STANDARD_RATES = (*map(Fraction, (24, 25, 30, 50, 60)), 24 * NTSC, 30 * NTSC, 60 * NTSC)
"""Those at which every editor makes a timeline."""


def standard_rate(rate: Fraction) -> Fraction:
    """Return the nearest standard rate, preferring one that repeats or skips frames evenly."""
    even = [
        standard
        for standard in STANDARD_RATES
        if (standard / rate).denominator == 1 or rate / standard in (2, 3, 4)
    ]
    return min(even or STANDARD_RATES, key=lambda standard: abs(math.log(standard / rate)))


def is_ntsc(rate: Fraction) -> bool:
    return rate == round(rate) * NTSC


def is_nominal(rate: Fraction) -> bool:
    """Tell a rate that a camera is set to from the average of one that varies."""
    return rate.denominator == 1 or is_ntsc(rate)


def fps(rate: Fraction) -> str:
    return f"{float(rate):.5g} fps"
