"""Pictures of picks, read from the footage itself, so that a bare cut list has them too."""

from collections.abc import Iterator, Sequence

from PIL import Image, ImageFilter, ImageOps

import vsum
from vsum.media import Painter, Reader
from vsum_plugins.writers.sequence import main_source
from vsum_plugins.writers.subclips import Subclip

DECODING_THREADS = 2
LARGEST = 8192
"""Pixels, on the longer side of a picture before it is cropped."""


def picture_size(
    summary: vsum.Summary, subclips: list[Subclip], side: int, height: int | None = None
) -> tuple[int, int]:
    """Return the summary's shape: `height` high or else `side` long, but never enlarged."""
    source, aspect = main_source(subclips), summary.timeline and summary.timeline.aspect
    shape = float(aspect or source.width / source.height)
    wide, high = min(source.width, source.height * shape), min(source.height, source.width / shape)
    scale = min(height / high if height else side / max(wide, high), 1)
    return max(round(wide * scale), 1), max(round(high * scale), 1)


def clips_of(summary: vsum.Summary) -> Sequence[vsum.Clip]:
    """Return one for each pick, even if there is no film."""
    return summary.timeline.clips if summary.timeline else [*map(vsum.Clip, summary.picks)]


def pictures_at(
    subclip: Subclip,
    clip: vsum.Clip,
    times: Sequence[float],
    size: tuple[int, int],
    monitor: vsum.Monitor,
) -> Iterator[Image.Image]:
    """Yield the frame nearest to each of some rising times, framed as in the clip."""
    source, half_frame = subclip.source, 0.5 / float(subclip.source.rate)
    _, left, top, right, bottom = clip.crop_at(times[0])
    scale = min(size[0] / source.width / (right - left), size[1] / source.height / (bottom - top))
    scale = min(scale, LARGEST / max(source.width, source.height))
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
            yield _framed(Image.fromarray(painter.paint(shown)), clip, time, size)


def _framed(
    picture: Image.Image, clip: vsum.Clip, time: float, size: tuple[int, int]
) -> Image.Image:
    _, left, top, right, bottom = clip.crop_at(time)
    width, height = picture.size
    picture = picture.crop((left * width, top * height, right * width, bottom * height))
    if clip.fill != "blur":
        return ImageOps.pad(picture, size)
    canvas = ImageOps.fit(picture, size).filter(ImageFilter.GaussianBlur(max(size) / 27))
    picture = ImageOps.contain(picture, size)
    canvas.paste(picture, ((size[0] - picture.width) // 2, (size[1] - picture.height) // 2))
    return canvas
