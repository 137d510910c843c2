"""Encoding a run's frames."""

from collections.abc import Callable, Iterator

from av.video.frame import PictureType

from vsum.media.bitstream import nal
from vsum.media.bitstream.parameter_sets import SetsInForce
from vsum.media.cut.encoders import open_encoder
from vsum.media.cut.fit import fitted
from vsum.media.cut.plan import Encode
from vsum.media.cut.video_plan import VideoPlan
from vsum.media.decode.reader import Reader
from vsum.media.probing.packets import AnyPacket, packet_of
from vsum.model.source import EDGE

FRAME_PACKING = 45  # the SEI message that x264 makes of a frame's 3D side data


def encoded(
    reader: Reader, run: Encode, plan: VideoPlan, check: Callable[[], None]
) -> Iterator[AnyPacket]:
    """Yield the run's packets, with the source's `pts`."""
    source, target = plan.videos[reader.source].picture, plan.target
    encoder, codec, ticks = open_encoder(target), target.codec, list[int]()
    sets = SetsInForce(codec, encoder.extradata or b"") if codec in nal.PARAMETER_SETS else None

    def finished(packet: AnyPacket) -> AnyPacket:
        packet.pts = ticks[packet.pts or 0]
        if not sets:
            return packet
        units = nal.split(memoryview(packet), 0)
        if not target.spatial.packing:
            units = nal.without_sei(codec, units, lambda kind, _: kind == FRAME_PACKING)
        units = plan.description.fitted(units, sets, packet.is_keyframe)
        return packet_of(nal.join(units), packet.pts, packet.is_keyframe)

    # Half a tick either side takes exactly these frames, however close their neighbours are.
    start, end = ((run.ticks[[0, -1]] + (-0.5, 0.5)) * reader.tick + EDGE).tolist()
    for frame in fitted(reader.frames(start, end, check), reader, source, target.picture, encoder):
        ticks.append(frame.pts or 0)
        frame.pts, frame.time_base = len(ticks) - 1, encoder.time_base
        frame.pict_type = PictureType.NONE
        yield from map(finished, encoder.encode(frame))
    if ticks:
        yield from map(finished, encoder.encode(None))
