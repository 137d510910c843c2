"""What `--share` allows: which containers, and how a size divides between picture and sound."""

import math
from typing import NamedTuple

from vsum.base.errors import UsageError
from vsum.base.times import format_time

SOUND_RATES = {800_000: 128_000, 400_000: 96_000, 200_000: 64_000, 0: 32_000}
"""Bits a second for the sound, by those that there are in all."""
LEAST_PICTURE_RATE = 60_000
INDEX_RATE, HEADERS = 12_000, 8_000
"""What the container takes: bits a second, and bytes once."""
MARGIN = 0.97
BITS_A_PIXEL = 0.05
"""With fewer, a smaller picture looks better."""
FRAME_RATE = 30


class BitRates(NamedTuple):
    picture: int
    sound: int

    @property
    def pixels(self) -> int:
        """The most that a frame should have."""
        return round(self.picture / FRAME_RATE / BITS_A_PIXEL)


def check_shareable(container: str) -> None:
    if container == "webm":
        raise UsageError("--share makes H.264, which WebM cannot hold; write an .mp4")


def bit_rates(size: int, seconds: float) -> BitRates:
    """Raise `UsageError` if no video of that length, worth watching, fits in so many bytes."""
    total = MARGIN * 8 * (size - HEADERS) / seconds - INDEX_RATE
    if total < (least := LEAST_PICTURE_RATE + SOUND_RATES[0]):
        needed = math.ceil(((least + INDEX_RATE) * seconds / 8 / MARGIN + HEADERS) / 1000)
        cause = f"{format_time(seconds)} of video needs at least {needed}K"
        raise UsageError(f"--share {size / 1000:g}K: {cause}; allow more, or shorten it with -t")
    sound = next(rate for enough, rate in SOUND_RATES.items() if total >= enough)
    return BitRates(int(total - sound), sound)
