"""What writing needs to know about a source's video, beyond what probing found."""

from typing import Self

from vsum.base.errors import VsumError
from vsum.media.cut.picture_format import PictureFormat, side_data
from vsum.media.cut.spatial import Spatial
from vsum.media.decode.reader import Reader
from vsum.media.probing.container import fraction, pixel_aspect


class SourceVideo:
    def __init__(self, reader: Reader) -> None:
        self.source = source = reader.source
        frames = reader.frames(0, source.duration)
        frame = reader.still.blank() if reader.still else next(frames, None)
        if frame is None:
            raise VsumError(f"{source.path}: no frame of its video can be decoded")
        decoder, sides = reader.stream.codec_context, side_data(frame)
        self.picture = PictureFormat.of(frame, pixel_aspect(reader.stream))
        self.profile, self.field_order = decoder.profile or "", decoder.field_order
        self.reordering = decoder.reorder_depth
        """How many frames a decoder holds back."""
        self.is_hvc1 = reader.is_mp4 and decoder.codec_tag in ("hvc1", "dvh1")
        """Whether it is HEVC as Apple's players take it."""
        has_aspect = source.codec in ("h264", "hevc")
        self.coded_aspect = fraction(decoder.sample_aspect_ratio if has_aspect else None)
        """The pixels' aspect in the packets themselves, which the container may overrule."""
        self.side_data_names, self.spatial = set(sides), Spatial.of(sides, reader)

    def matches(self, other: Self) -> bool:
        """Whether the packets of both can be copied into one track."""
        return self.source.codec == other.source.codec and self.picture.matches(other.picture)
