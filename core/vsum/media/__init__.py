"""The only code that touches PyAV. Plugins may use what is named here."""

from vsum.media.demo import draw_demo
from vsum.media.picture import Painter
from vsum.media.probe import probe
from vsum.media.reader import Reader
from vsum.media.sound import read_sound

__all__ = [
    "Painter",
    "Reader",
    "draw_demo",
    "probe",
    "read_sound",
]
