"""SMPTE timecode: the labels that editors give to frames."""

import re
from fractions import Fraction
from typing import NamedTuple, Self

import vsum
from vsum_plugins.writers.rates import is_nominal, standard_rate

Label = tuple[int, int, int, int]
"""Hours, minutes, seconds and frames."""


class TimecodeFormat(NamedTuple):
    """A way of labelling frames. Drop-frame skips labels, never frames, to keep up with time."""

    rate: Fraction
    drop: bool = False

    @classmethod
    def of(cls, source: vsum.Source) -> Self:
        """Drop-frame is meant for 29.97 fps and its multiples, but phones use it at 30 as well."""
        rate = source.rate if is_nominal(source.rate) else standard_rate(source.rate)
        return cls(rate, ";" in (source.timecode or "") and round(rate) % 30 == 0)

    @property
    def base(self) -> int:
        return max(round(self.rate), 1)

    @property
    def mode(self) -> str:
        return "DF" if self.drop else "NDF"

    @property
    def _skipped(self) -> int:
        """Labels left out at the start of each minute but every tenth."""
        return self.base // 15 if self.drop else 0

    def frame(self, label: Label) -> int:
        hours, minutes, seconds, frames = label
        minutes += 60 * hours
        skipped = self._skipped * (minutes - minutes // 10)
        return (60 * minutes + seconds) * self.base + frames - skipped

    def label(self, frame: int) -> Label:
        minute = 60 * self.base - self._skipped
        tens, rest = divmod(frame, 10 * minute + self._skipped)
        frame += self._skipped * (9 * tens + max(rest - self._skipped, 0) // minute)
        seconds, frames = divmod(frame, self.base)
        return seconds // 3600, seconds // 60 % 60, seconds % 60, frames

    def text(self, frame: int) -> str:
        hours, minutes, seconds, frames = self.label(frame)
        return f"{hours:02}:{minutes:02}:{seconds:02}{';' if self.drop else ':'}{frames:02}"

    def parse(self, text: str) -> int:
        hours, minutes, seconds, frames = map(int, re.split("[:;]", text))
        return self.frame((hours, minutes, seconds, frames))
