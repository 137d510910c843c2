"""Reading just enough of a file to tell when it was recorded."""

from pathlib import Path

import av

from vsum.base.errors import blaming
from vsum.media.probing import camera
from vsum.media.probing.container import VideoFile
from vsum.media.probing.index import BARE_STREAMS
from vsum.model.header import Header

FEWEST_BYTES = 1000  # a second, even of a small picture in which nothing moves
LONGEST = 365 * 86400.0  # seconds


def read_header(path: Path) -> Header:
    with blaming(path, OSError, av.FFmpegError), VideoFile(path) as file:
        is_avchd = file.demuxer == "mpegts"  # which has its date in its frames
        first_packet = next(map(bytes, file.demux()), b"") if is_avchd else b""
        duration = (file.container.duration or 0) / av.time_base
        if duration <= 0 or file.demuxer in BARE_STREAMS:
            duration = max(duration, path.stat().st_size / FEWEST_BYTES)
        return Header(path, min(duration, LONGEST), *camera.recorded(file, first_packet))
