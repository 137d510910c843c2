"""Checking packets before they are copied: where a copy can start, and where it must end."""

import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

import av
import numpy as np
from av.video.frame import VideoFrame

from vsum.base.arrays import Mask
from vsum.media.bitstream import av1, h264, hevc, nal
from vsum.media.bitstream.h264_idr import H264IdrRewriter
from vsum.media.bitstream.nal import Malformed, Unit
from vsum.media.bitstream.parameter_sets import Chain, SetsInForce
from vsum.media.probing.packets import AnyPacket, packet_of

FRAME_MARKS = {"mjpeg": b"\xff\xd8", "prores": b"icpf", "dnxhd": b"\0\0"}  # near a frame's start
COMPARED_PACKETS = 16
SEEK_INTERVAL = 8.0
"""Seconds after which a summary gets a closed GOP. Chromium cannot seek to an open one of H.264."""


class GopKind(Enum):
    """The kind of GOP that a keyframe starts. An open one is rewritten to start with an IDR."""

    CLOSED = auto()
    OPEN_HEVC = auto()
    OPEN_H264 = auto()
    UNUSABLE = auto()


@dataclass(frozen=True)
class Keyframe:
    codec: str
    kind: GopKind
    extradata: bytes
    """The decoder's configuration for it. An MP4 may have several."""
    signature: bytes
    """Equal for keyframes whose pictures have the same size and format."""
    bundles: bool = False
    """Whether it has several units under one length, so that any unit of its run may have."""

    def continues(self, first: Self) -> bool:
        """Whether a run that began at `first` can go on through this one."""
        return (self.extradata, self.signature) == (first.extradata, first.signature)


def classify(codec: str, data: Unit, extradata: bytes) -> Keyframe:
    """Look into a packet that the container calls a keyframe. May raise `Malformed`."""
    check_frame(codec, data)
    if codec not in nal.PARAMETER_SETS:
        return Keyframe(codec, GopKind.CLOSED, extradata, _signature(codec, data, extradata))
    stored = nal.split(data, nal.length_size(codec, extradata))
    units = nal.unbundled(codec, stored, in_slices=True)
    if not (chains := SetsInForce(codec, extradata).read_all(units)):
        raise Malformed("a keyframe has no slice")
    types = {nal.unit_type(codec, unit) for unit in units if nal.is_base_layer(codec, unit)}
    if types.intersection([h264.IDR_SLICE] if codec == "h264" else hevc.CLOSED):
        kind = GopKind.CLOSED
    elif codec == "h264":
        kind = GopKind.OPEN_H264
    else:
        kind = GopKind.OPEN_HEVC if types.intersection(hevc.OPEN) else GopKind.UNUSABLE
    return Keyframe(codec, kind, extradata, chains[0][-2], bundles=len(units) > len(stored))


def _signature(codec: str, data: Unit, extradata: bytes) -> bytes:
    if codec != "av1":
        return bytes({"vp8": data[3:10], "vp9": data[:9]}.get(codec, b""))
    header = av1.sequence_header([*av1.split(data), *av1.stored_units(extradata)])
    if not header:
        raise Malformed("a keyframe has no sequence header")
    av1.level(header)
    return header


def check_frame(codec: str, data: Unit) -> None:
    """Raise `Malformed` for what plainly is no frame. For H.264 and HEVC, splitting does that."""
    start, first = bytes(data[:32]), int.from_bytes(data[:1])
    if codec == "av1":
        is_frame = bool(av1.split(data))
    elif codec == "vp8":  # only a keyframe has a start code
        is_frame = bool(first & 1) or start[3:6] == b"\x9d\x01\x2a"
    else:
        is_frame = first >> 6 == 2 if codec == "vp9" else FRAME_MARKS.get(codec, b"") in start
    if not is_frame:
        raise Malformed("not a frame of its codec")


def intact_packets(
    packets: Iterable[AnyPacket], keyframe: Keyframe, taken: Mask
) -> tuple[int, list[Chain]]:
    """Read a run through. Return how many packets can be copied, and the sets that they use."""
    codec, chains, count = keyframe.codec, dict[Chain, None](), 0
    sets = SetsInForce(codec, keyframe.extradata) if codec in nal.PARAMETER_SETS else None
    size = nal.length_size(codec, keyframe.extradata)
    for is_taken, packet in zip(taken.tolist(), packets, strict=False):
        used = []
        try:
            check_frame(codec, data := memoryview(packet))
            if sets:
                units = nal.unbundled(codec, nal.split(data, size), in_slices=keyframe.bundles)
                used = sets.read_all(units)
        except Malformed:
            if is_taken:  # the damage probably began within the packet before
                return max(count - 1, 0), list(chains)
        if any(chain[-2] != keyframe.signature for chain in used):
            break
        chains.update(dict.fromkeys(used if is_taken else []))
        count += 1
    return count, list(chains)


def survives_rewriting(packets: Iterable[AnyPacket], keyframe: Keyframe, taken: Mask) -> bool:
    """Decode the start of an open GOP of H.264 both as it is and as an IDR, and compare."""
    size, originals, rewritten = nal.length_size("h264", keyframe.extradata), [], []
    with suppress(Malformed, av.FFmpegError):
        rewriter = H264IdrRewriter(keyframe.extradata, strict=True)
        for is_taken, packet in zip(taken[:COMPARED_PACKETS], packets, strict=False):
            units = nal.unbundled("h264", nal.split(memoryview(packet), size), in_slices=True)
            originals.append(packet_of(nal.annex_b(units), packet.pts))
            if is_taken:
                rewritten.append(packet_of(nal.annex_b(rewriter.rewrite(units)), packet.pts))
            else:
                rewriter.drop(units)
        before, after = (_checksums(keyframe.extradata, one) for one in (originals, rewritten))
        return len(after) == len(rewritten) and after.items() <= before.items()
    return False


def _checksums(extradata: bytes, packets: list[AnyPacket]) -> dict[int | None, int]:
    decoder = av.CodecContext.create("h264", "r")
    decoder.extradata = nal.annex_b(nal.stored_units("h264", extradata)) or None
    decoder.options = {"skip_loop_filter": "all"}
    return {one.pts: _checksum(one) for data in [*packets, None] for one in decoder.decode(data)}


def _checksum(frame: VideoFrame) -> int:
    luma, sample_bytes = frame.planes[0], (frame.format.components[0].bits + 7) // 8
    rows = np.frombuffer(memoryview(luma), np.uint8).reshape(-1, luma.line_size)
    return zlib.crc32(rows[:, : frame.width * sample_bytes].tobytes())
