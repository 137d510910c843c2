"""The only code that touches PyAV. Plugins may use what is named here."""

from vsum.media.cut.drawing.fonts import can_lay_out as can_lay_out
from vsum.media.cut.drawing.fonts import missing_characters as missing_characters
from vsum.media.cut.forecast import copied_seconds as copied_seconds
from vsum.media.cut.forecast import lossless_end as lossless_end
from vsum.media.cut.sharing import bit_rates as bit_rates
from vsum.media.cut.write import write_video as write_video
from vsum.media.decode.glances import Glances as Glances
from vsum.media.decode.glances import frames_near as frames_near
from vsum.media.decode.music import music_batches as music_batches
from vsum.media.decode.music import read_music as read_music
from vsum.media.decode.photos.files import read_photo as read_photo
from vsum.media.decode.picture import Painter as Painter
from vsum.media.decode.pool import ReaderPool as ReaderPool
from vsum.media.decode.reader import Reader as Reader
from vsum.media.decode.sound import read_sound as read_sound
from vsum.media.decode.streams import read_ahead as read_ahead
from vsum.media.decode.streams import stream_info as stream_info
from vsum.media.decode.subtitles import embedded_subtitles as embedded_subtitles
from vsum.media.decode.subtitles import parse_subtitles as parse_subtitles
from vsum.media.demo import draw_demo as draw_demo
from vsum.media.measure.bars import within_bars as within_bars
from vsum.media.measure.matching import mismatch as mismatch
from vsum.media.sources import probe as probe
