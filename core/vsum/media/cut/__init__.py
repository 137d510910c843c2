"""Writing picks to a video: packets are copied wherever they can be, and the rest is encoded."""

from vsum.media.cut.plan import copied_seconds, lossless_end
from vsum.media.cut.write import write_video

__all__ = ["copied_seconds", "lossless_end", "write_video"]
