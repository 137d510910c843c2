"""The only code that touches PyAV. Plugins may use what is named here."""

from vsum.media.bars import within_bars
from vsum.media.cut import copied_seconds, lossless_end, write_video
from vsum.media.demo import draw_demo
from vsum.media.interleaving import read_ahead
from vsum.media.matching import mismatch
from vsum.media.picture import Painter
from vsum.media.probe import probe
from vsum.media.reader import Reader
from vsum.media.sound import read_sound

__all__ = [
    "Painter",
    "Reader",
    "copied_seconds",
    "draw_demo",
    "lossless_end",
    "mismatch",
    "probe",
    "read_ahead",
    "read_sound",
    "within_bars",
    "write_video",
]
