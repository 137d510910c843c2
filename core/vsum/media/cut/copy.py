"""Copying a run's packets."""

from collections.abc import Iterator
from itertools import compress, islice

from vsum.media.bitstream import av1, jpeg, nal
from vsum.media.bitstream.h264 import IDR_SLICE
from vsum.media.bitstream.h264_idr import H264IdrRewriter
from vsum.media.bitstream.hevc_idr import HevcIdrRewriter
from vsum.media.bitstream.parameter_sets import SetsInForce
from vsum.media.cut.description import SampleDescription
from vsum.media.cut.keyframes import SEEK_INTERVAL, GopKind, check_frame
from vsum.media.cut.plan import Copy
from vsum.media.decode.reader import Reader
from vsum.media.probing.packets import AnyPacket, packet_of

ALPHA = (1).to_bytes(8)  # the id of the addition to a Matroska block that holds transparency


def copied(reader: Reader, run: Copy, track: SampleDescription) -> Iterator[AnyPacket]:
    """Yield the run's packets, with the source's `pts`. Skip broken ones, as a decoder would."""
    copy = _nal_packets if track.codec in nal.PARAMETER_SETS else _other_packets
    return copy(reader, run, track)


def _nal_packets(reader: Reader, run: Copy, track: SampleDescription) -> Iterator[AnyPacket]:
    codec, extradata = track.codec, run.keyframe.extradata
    size, sets = nal.length_size(codec, extradata), SetsInForce(codec, extradata)
    rewriter: H264IdrRewriter | HevcIdrRewriter | None = None
    if codec == "hevc":
        rewriter = HevcIdrRewriter(extradata, has_layers=track.metadata.keep_layers)
    elif run.keyframe.kind is GopKind.OPEN_H264:
        rewriter = H264IdrRewriter(extradata)
    seekable = 0.0
    for taken, packet in zip(run.taken.tolist(), reader.packets(run.gop), strict=False):
        try:
            found = nal.split(memoryview(packet), size)
            units = nal.unbundled(codec, found, in_slices=run.keyframe.bundles)
            units = track.metadata.cleaned(units)
            if not taken:
                sets.read_all(units)
                if rewriter:
                    rewriter.drop(units)
                continue
            units = rewriter.rewrite(units) if rewriter else units
            units = track.fitted(units, sets, packet.is_keyframe)
        except nal.Malformed:
            continue
        if packet.is_keyframe and codec == "h264" and all(u[0] & 31 != IDR_SLICE for u in units):
            # Offer an open GOP for seeking only where there has been no closed one for long.
            packet.is_keyframe = reader.time(packet) - seekable > 2 * SEEK_INTERVAL
        if packet.is_keyframe:
            seekable = reader.time(packet)
        is_changed = size != 4 or list(map(id, units)) != list(map(id, found))
        if units:
            yield _without_side_data(packet, nal.join(units) if is_changed else None)


def _other_packets(reader: Reader, run: Copy, track: SampleDescription) -> Iterator[AnyPacket]:
    for packet in compress(islice(reader.packets(run.gop), len(run.taken)), run.taken.tolist()):
        try:
            check_frame(track.codec, memoryview(packet))
        except nal.Malformed:
            continue
        data = None
        if track.codec == "mjpeg" and not track.metadata.keep_location:
            data = jpeg.without_metadata(bytes(packet), reader.stream.codec_context.height)
        elif track.codec == "av1":
            units = track.metadata.cleaned(av1.split(memoryview(packet)))
            lacks_header = packet.is_keyframe and not av1.sequence_header(units)
            data = b"".join([run.keyframe.signature * lacks_header, *units])
        yield _without_side_data(packet, data)


def _without_side_data(packet: AnyPacket, data: bytes | None) -> AnyPacket:
    """Give a packet any new `data`, and keep only the side data that belongs to its picture.

    Other side data could start a second sample description, or hold a location.
    """
    sides = list(packet.iter_sidedata())
    if data is not None or sides:
        packet = packet_of(bytes(packet) if data is None else data, packet.pts, packet.is_keyframe)
    for side in sides:
        is_alpha = side.data_type == "matroska_block_additional" and bytes(side)[:8] == ALPHA
        if is_alpha or side.data_type == "dynamic_hdr10_plus":
            packet.set_sidedata(side)
    return packet
