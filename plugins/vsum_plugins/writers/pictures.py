"""Pictures of picks, read from the footage itself, so that a bare cut list has them too."""

from collections.abc import Iterator, Sequence

from PIL import Image, ImageOps

import vsum
from vsum.media import Painter, Reader
from vsum_plugins.writers.sequence import main_source
from vsum_plugins.writers.subclips import Subclip

DECODING_THREADS = 2


def picture_size(subclips: list[Subclip], side: int, height: int | None = None) -> tuple[int, int]:
    """Return the main source's shape: `height` high or else `side` long, but never enlarged."""
    source = main_source(subclips)
    scale = min(height / source.height if height else side / max(source.width, source.height), 1)
    return max(round(source.width * scale), 1), max(round(source.height * scale), 1)


def pictures_at(
    subclip: Subclip, times: Sequence[float], size: tuple[int, int], monitor: vsum.Monitor
) -> Iterator[Image.Image]:
    """Yield the frame nearest to each of some rising times, fitted to `size`."""
    source, half_frame = subclip.source, 0.5 / float(subclip.source.rate)
    scale = min(size[0] / source.width, size[1] / source.height)
    painter = Painter(source, max(round(scale * max(source.width, source.height)), 2))
    with Reader(source, threads=DECODING_THREADS) as reader:
        earlier = reader.frame_times(float(subclip.start), times[0] + half_frame)[0]
        start = max([float(subclip.start), *earlier])
        frames = reader.frames(start, float(subclip.end), monitor.check)
        shown, following = next(frames, None), next(frames, None)
        if shown is None:
            place = vsum.format_time(times[0])
            raise vsum.VsumError(f"{source.path}: the picture at {place} cannot be decoded")
        for time in times:
            while following is not None and reader.time(following) < time + half_frame:
                shown, following = following, next(frames, None)
            yield ImageOps.pad(Image.fromarray(painter.paint(shown)), size)
