"""What a keyframe really is, and how much of a run of packets can be copied as it stands."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

from av.packet import Packet
from av.video.stream import VideoStream

from vsum.base.arrays import Mask
from vsum.media.bitstream import av1, h264, hevc, nal
from vsum.media.bitstream.nal import Malformed, Unit
from vsum.media.bitstream.parameter_sets import Chain, SetsInForce


class Entry(Enum):
    """What it takes to start decoding at a keyframe."""

    CLOSED = auto()
    SPLICE = auto()
    """HEVC's open GOP: rewrite it as an IDR picture, and drop its leading pictures."""
    RECOVERY = auto()
    """H.264's open GOP: rewrite it as an IDR picture, and renumber what follows."""
    NONE = auto()


@dataclass(frozen=True)
class Keyframe:
    entry: Entry
    extradata: bytes
    """The stream's header for it. An MP4 may have several."""
    signature: bytes
    """Equal for keyframes whose pictures have the same size and format."""
    bundles: bool = False
    """Whether it has several units under one length, so that any unit of its run may have."""

    def continues(self, first: Keyframe) -> bool:
        """Whether a run that began at `first` can go on through this one."""
        return (self.extradata, self.signature) == (first.extradata, first.signature)


def classify(codec: str, data: Unit, extradata: bytes) -> Keyframe:
    """Look into a packet that the container calls a keyframe. May raise `Malformed`."""
    if is_broken(codec, data):
        raise Malformed("not a frame of its codec")
    if codec not in nal.PARAMETER_SETS:
        return Keyframe(Entry.CLOSED, extradata, _signature(codec, data, extradata))
    stored = nal.split(data, nal.length_size(codec, extradata))
    units = nal.unbundled(codec, stored, in_slices=True)
    chains = list(filter(None, map(SetsInForce(codec, extradata).read, units)))
    if not chains:
        raise Malformed("a keyframe has no slice")
    types = {nal.unit_type(codec, unit) for unit in units if nal.is_base_layer(codec, unit)}
    if codec == "h264":
        entry = Entry.CLOSED if h264.IDR_SLICE in types else Entry.RECOVERY
    elif types.intersection(hevc.CLOSED):
        entry = Entry.CLOSED
    else:
        entry = Entry.SPLICE if types.intersection(hevc.OPEN) else Entry.NONE
    return Keyframe(entry, extradata, chains[0][-2], bundles=len(units) > len(stored))


def _signature(codec: str, data: Unit, extradata: bytes) -> bytes:
    if codec != "av1":
        return bytes({"vp8": data[3:10], "vp9": data[:9]}.get(codec, b""))
    header = av1.sequence_header([*av1.split(data), *av1.stored_units(extradata)])
    if not header:
        raise Malformed("a keyframe has no sequence header")
    av1.level(header)
    return header


def is_broken(codec: str, data: Unit) -> bool:
    """Whether a packet plainly is no frame of its codec. H.264 and HEVC are told by their units."""
    start = bytes(data[:32])
    if codec == "av1":
        return not av1.is_whole(data)
    if codec == "vp8":  # only a keyframe has one
        return not int.from_bytes(start[:1]) & 1 and start[3:6] != b"\x9d\x01\x2a"
    if codec == "vp9":
        return int.from_bytes(start[:1]) >> 6 != 2
    return {"mjpeg": b"\xff\xd8", "prores": b"icpf", "dnxhd": b"\0\0"}.get(codec, b"") not in start


def sound_start(
    codec: str, packets: Iterable[Packet[VideoStream]], keyframe: Keyframe, taken: Mask
) -> tuple[int, list[Chain]]:
    """Read a run through. Return how many packets can be copied, and the sets that they use."""
    sets = SetsInForce(codec, keyframe.extradata) if codec in nal.PARAMETER_SETS else None
    size = nal.length_size(codec, keyframe.extradata)

    def sets_used(data: Unit) -> list[Chain]:
        if is_broken(codec, data):
            raise Malformed("not a frame of its codec")
        if sets is None:
            return []
        units = nal.unbundled(codec, nal.split(data, size), in_slices=keyframe.bundles)
        return list(filter(None, map(sets.read, units)))

    chains: dict[Chain, None] = {}
    count = 0
    for is_taken, packet in zip(taken.tolist(), packets, strict=False):
        try:
            used = sets_used(memoryview(packet))
        except Malformed:
            if is_taken:  # damage seldom begins with a packet, so the one before has its start
                return max(count - 1, 0), list(chains)
            used = []
        if any(chain[-2] != keyframe.signature for chain in used):
            break
        chains.update(dict.fromkeys(used if is_taken else []))
        count += 1
    return count, list(chains)
