"""The only code that touches PyAV. Plugins may use what is named here."""

from vsum.media.probe import probe
from vsum.media.reader import Reader

__all__ = ["Reader", "probe"]
