"""The only code that touches PyAV. Plugins may use what is named here."""

from vsum.media.cut.forecast import copied_seconds, lossless_end
from vsum.media.cut.write import write_video
from vsum.media.decode.picture import Painter
from vsum.media.decode.pool import ReaderPool
from vsum.media.decode.reader import Reader
from vsum.media.decode.sound import read_sound
from vsum.media.decode.streams import read_ahead, stream_info
from vsum.media.decode.subtitles import embedded_subtitles, parse_subtitles
from vsum.media.demo import draw_demo
from vsum.media.measure.bars import within_bars
from vsum.media.measure.matching import mismatch
from vsum.media.sources import probe

__all__ = [
    "Painter",
    "Reader",
    "ReaderPool",
    "copied_seconds",
    "draw_demo",
    "embedded_subtitles",
    "lossless_end",
    "mismatch",
    "parse_subtitles",
    "probe",
    "read_ahead",
    "read_sound",
    "stream_info",
    "within_bars",
    "write_video",
]
