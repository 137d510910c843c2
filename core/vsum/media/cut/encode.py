"""Encoding a passage's frames."""

from collections.abc import Callable, Iterator

from av.video.frame import PictureType, VideoFrame

from vsum.media.bitstream import nal
from vsum.media.bitstream.parameter_sets import SetsInForce
from vsum.media.cut.encoders import open_encoder
from vsum.media.cut.fit import padded
from vsum.media.cut.passage import passage_frames
from vsum.media.cut.plan import Encode
from vsum.media.cut.video_plan import VideoPlan
from vsum.media.decode.pool import ReaderPool
from vsum.media.probing.packets import AnyPacket, packet_of

FRAME_PACKING = 45  # the SEI message that x264 makes of a frame's 3D side data


def encoded(
    runs: list[tuple[int, Encode]], plan: VideoPlan, readers: ReaderPool, check: Callable[[], None]
) -> Iterator[tuple[int, AnyPacket]]:
    """Yield the packets, each with the number of its pick, and with its source's `pts`."""
    target, places = plan.target, list[tuple[int, int]]()
    encoder, codec = open_encoder(target), target.codec
    sets = SetsInForce(codec, encoder.extradata or b"") if codec in nal.PARAMETER_SETS else None

    def frames() -> Iterator[VideoFrame]:
        for number, tick, frame in passage_frames(
            runs, plan, readers, encoder.pix_fmt or "", check
        ):
            places.append((number, tick))
            yield frame

    def finished(packet: AnyPacket) -> tuple[int, AnyPacket]:
        number, packet.pts = places[packet.pts or 0]
        if not sets:
            return number, packet
        units = nal.split(memoryview(packet), 0)
        if not target.spatial.packing:
            units = nal.without_sei(codec, units, lambda kind, _: kind == FRAME_PACKING)
        units = plan.description.fitted(units, sets, packet.is_keyframe)
        return number, packet_of(nal.join(units), packet.pts, packet.is_keyframe)

    for count, frame in enumerate(padded(frames(), target.picture, encoder)):
        frame.pts, frame.time_base, frame.pict_type = count, encoder.time_base, PictureType.NONE
        yield from map(finished, encoder.encode(frame))
    if places:
        yield from map(finished, encoder.encode(None))
