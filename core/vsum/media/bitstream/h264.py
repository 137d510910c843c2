"""Just enough of H.264's headers to pair fields, cut at an open GOP and describe a track."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import and_

from vsum.media.bitstream import nal
from vsum.media.bitstream.nal import Bits, Malformed, Unit

SLICE, IDR_SLICE, SPS, PPS = 1, 5, 7, 8
B_SLICE, I_SLICE = 1, 2
HIGH_PROFILES = {44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244}
CAVLC_444, HIGH_444 = 44, 244
# The high profiles state what the others imply: 4:2:0, 8 bits, no bypass and no scaling lists.
IMPLIED_FIELDS = "010" + "11" + "00"


class H264Sps:
    def __init__(self, unit: Unit) -> None:
        bits = Bits(nal.unescape(unit), 8)
        profile, self.id = bits.take(24) >> 16, bits.number()
        self.chroma, self.depth = 1, 8
        if profile in HIGH_PROFILES:
            self.chroma = bits.number()
            if self.chroma == 3 and bits.take():
                raise Malformed("separate colour planes")
            self.depth += bits.number()
            bits.number()
            if bits.take(2) & 1:
                _skip_scaling_lists(bits, 12 if self.chroma == 3 else 8)
        self.frame_num_bits, self.order_type = bits.number() + 4, bits.number()
        self.order_bits = bits.number() + 4 if self.order_type == 0 else 0
        if self.order_type == 1:
            bits.take()
            bits.skip_numbers(2)
            bits.skip_numbers(bits.number())
        bits.number()
        bits.take()
        bits.skip_numbers(2)
        self.may_have_fields = not bits.take()


def _skip_scaling_lists(bits: Bits, count: int) -> None:
    for index in range(count):
        scale = 8
        for _ in range(bits.take() * (16 if index < 6 else 64)):
            scale = (scale + bits.signed()) % 256
            if not scale:
                break


class H264Pps:
    def __init__(self, unit: Unit) -> None:
        bits = Bits(nal.unescape(unit), 8)
        self.id, self.sps_id = bits.number(), bits.number()
        self.cabac, self.has_bottom_order = bool(bits.take()), bool(bits.take())
        if bits.number():
            raise Malformed("slice groups")
        self.references = bits.number() + 1, bits.number() + 1
        self.weighted = bool(bits.take()), bits.take(2) == 1
        """Whether P slices, and B slices, carry a table of weights."""
        bits.skip_numbers(3)
        self.has_deblocking, self.has_redundancy = bool(bits.take()), bool(bits.take(2) & 1)


class H264Sets:
    """The parameter sets that a stream has had so far, parsed and by their ids."""

    def __init__(self, extradata: bytes) -> None:
        self.sps: dict[int, H264Sps] = {}
        self.pps: dict[int, H264Pps] = {}
        self.update(nal.stored_units("h264", extradata))

    def update(self, units: Iterable[Unit]) -> None:
        for unit in units:
            if unit[0] & 31 == SPS:
                sps = H264Sps(unit)
                self.sps[sps.id] = sps
            elif unit[0] & 31 == PPS:
                pps = H264Pps(unit)
                self.pps[pps.id] = pps


class SliceStart:
    """The fields that every slice begins with."""

    def __init__(self, bits: Bits, sets: H264Sets) -> None:
        self.kind, pps = slice_kind(bits), sets.pps.get(bits.number())
        if pps is None or pps.sps_id not in sets.sps:
            raise Malformed("a slice has no parameter set")
        self.sps, self.pps = sets.sps[pps.sps_id], pps
        self.frame_num_at, self.frame_num = bits.at, bits.take(self.sps.frame_num_bits)
        self.is_field = self.sps.may_have_fields and bool(bits.take())
        self.is_bottom = self.is_field and bool(bits.take())


def slice_kind(bits: Bits) -> int:
    """Read the first two fields of a slice, and return the second, such as `B_SLICE`."""
    bits.number()
    return bits.number() % 5


def lone_field(units: Iterable[Unit], sets: H264Sets) -> tuple[int, bool] | None:
    """If a packet holds a single field, return its frame number and whether it is the bottom."""
    starts = []
    for unit in units:
        sets.update([unit])
        if unit[0] & 31 in (SLICE, IDR_SLICE):
            starts.append(SliceStart(Bits(nal.unescape(unit[:32]), 8), sets))
    fields = {(start.frame_num, start.is_bottom) for start in starts if start.is_field}
    return fields.pop() if len(fields) == 1 else None


def _common_profile(all_sps: Sequence[bytes]) -> bytes:
    """Return the three bytes of a profile and level that cover all these SPSs."""
    profiles = {unit[1] for unit in all_sps}
    profile = HIGH_444 if CAVLC_444 in profiles and len(profiles) > 1 else max(profiles)
    constraints = reduce(and_, (unit[2] for unit in all_sps))
    return bytes([profile, constraints, max(unit[3] for unit in all_sps)])


def with_common_profile(sps: bytes, all_sps: Sequence[bytes]) -> bytes:
    """Give an SPS a profile and a level that cover `all_sps`."""
    profile, bits = _common_profile(all_sps), Bits(nal.unescape(sps), 32)
    bits.number()
    added = IMPLIED_FIELDS * (profile[0] in HIGH_PROFILES and sps[1] not in HIGH_PROFILES)
    return nal.edited_set(sps, (8, 32, nal.digits(profile)), (bits.at, bits.at, added))


def record(units: Sequence[bytes], all_sps: Sequence[bytes]) -> bytes:
    """Make an `avcC` that lists `units`, with a profile and a level that cover `all_sps`."""
    sps, pps = ([unit for unit in units if unit[0] & 31 == kind] for kind in (SPS, PPS))
    made = b"\1" + _common_profile(all_sps) + bytes([255, 224 | len(sps)])
    made += nal.join(sps, 2) + bytes([len(pps)]) + nal.join(pps, 2)
    if made[1] in HIGH_PROFILES:
        first = H264Sps(sps[0])
        made += bytes([252 | first.chroma & 3, *[248 | first.depth - 8 & 7] * 2, 0])
    return made
