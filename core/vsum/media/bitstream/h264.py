"""Just enough of H.264's headers to pair fields, splice at an open GOP and describe a track."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_

from vsum.media.bitstream.nal import Bits, Malformed, Unit, digits, join, unescape, unit_of

SLICE, IDR_SLICE, SEI, SEQUENCE_SET, PICTURE_SET = 1, 5, 6, 7, 8
P_SLICE, B_SLICE, I_SLICE = 0, 1, 2
HIGH_PROFILES = {44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244}
CAVLC_444, HIGH_444 = 44, 244


@dataclass(frozen=True)
class SequenceSet:
    number: int
    chroma: int
    depth: int
    frame_num_bits: int
    order_type: int
    order_bits: int
    may_have_fields: bool

    @classmethod
    def parse(cls, unit: Unit) -> SequenceSet:
        bits = Bits(unescape(unit), 8)
        profile, number = bits.take(24) >> 16, bits.number()
        chroma, depth = 1, 8
        if profile in HIGH_PROFILES:
            chroma = bits.number()
            if chroma == 3 and bits.take():
                raise Malformed("separate colour planes")
            depth += bits.number()
            bits.number()
            if bits.take(2) & 1:
                _skip_scaling_lists(bits, 12 if chroma == 3 else 8)
        frame_num_bits, order_type = bits.number() + 4, bits.number()
        order_bits = bits.number() + 4 if order_type == 0 else 0
        if order_type == 1:
            bits.take()
            bits.skip_numbers(2)
            bits.skip_numbers(bits.number())
        bits.number()
        bits.take()
        bits.skip_numbers(2)
        return cls(number, chroma, depth, frame_num_bits, order_type, order_bits, not bits.take())


def _skip_scaling_lists(bits: Bits, count: int) -> None:
    for index in range(count):
        scale = 8
        for _ in range(bits.take() * (16 if index < 6 else 64)):
            scale = (scale + bits.signed()) % 256
            if not scale:
                break


@dataclass(frozen=True)
class PictureSet:
    number: int
    sequence: int
    cabac: bool
    has_bottom_order: bool
    references: tuple[int, int]
    weighted: tuple[bool, bool]
    """Whether P slices, and B slices, carry a table of weights."""
    has_deblocking: bool
    has_redundancy: bool

    @classmethod
    def parse(cls, unit: Unit) -> PictureSet:
        bits = Bits(unescape(unit), 8)
        number, sequence = bits.number(), bits.number()
        cabac, bottom = bool(bits.take()), bool(bits.take())
        if bits.number():
            raise Malformed("slice groups")
        references = bits.number() + 1, bits.number() + 1
        weighted = bool(bits.take()), bits.take(2) == 1
        bits.skip_numbers(3)
        deblocking, redundancy = bool(bits.take()), bool(bits.take(2) & 1)
        return cls(number, sequence, cabac, bottom, references, weighted, deblocking, redundancy)


@dataclass(frozen=True)
class SliceStart:
    """The fields that every slice begins with."""

    begins_picture: bool
    kind: int
    sequence: SequenceSet
    picture: PictureSet
    frame_num_at: int
    frame_num: int
    is_field: bool
    is_bottom: bool


class Headers:
    """The parameter sets in force, with which slices are read."""

    def __init__(self, units: Iterable[Unit]) -> None:
        self.sequences: dict[int, SequenceSet] = {}
        self.pictures: dict[int, PictureSet] = {}
        for unit in units:
            self.learn(unit)

    def learn(self, unit: Unit) -> None:
        if unit[0] & 31 == SEQUENCE_SET:
            sequence = SequenceSet.parse(unit)
            self.sequences[sequence.number] = sequence
        elif unit[0] & 31 == PICTURE_SET:
            picture = PictureSet.parse(unit)
            self.pictures[picture.number] = picture

    def slice_start(self, bits: Bits) -> SliceStart:
        first_block, kind = bits.number(), bits.number() % 5
        picture = self.pictures.get(bits.number())
        if picture is None or picture.sequence not in self.sequences:
            raise Malformed("a slice has no parameter set")
        sequence, at = self.sequences[picture.sequence], bits.at
        frame_num = bits.take(sequence.frame_num_bits)
        is_field = sequence.may_have_fields and bool(bits.take())
        is_bottom = is_field and bool(bits.take())
        return SliceStart(
            not first_block, kind, sequence, picture, at, frame_num, is_field, is_bottom
        )

    def lone_field(self, units: Iterable[Unit]) -> tuple[int, bool] | None:
        """If a packet holds only half a frame, return its frame number and if it is the bottom."""
        starts = []
        for unit in units:
            self.learn(unit)
            if unit[0] & 31 in (SLICE, IDR_SLICE):
                starts.append(self.slice_start(Bits(unescape(unit[:32]), 8)))
        fields = {(start.frame_num, start.is_bottom) for start in starts if start.is_field}
        return fields.pop() if len(fields) == 1 else None


def _common_profile(sequences: Sequence[bytes]) -> bytes:
    """Return the three bytes of a profile and level that allow all these SPSs."""
    profiles = {unit[1] for unit in sequences}
    profile = HIGH_444 if CAVLC_444 in profiles and len(profiles) > 1 else max(profiles)
    constraints = reduce(and_, (unit[2] for unit in sequences))
    return bytes([profile, constraints, max(unit[3] for unit in sequences)])


def widened(unit: bytes, covered: Sequence[bytes]) -> bytes:
    """Give an SPS a profile and a level that serve all the `covered` ones."""
    profile, payload = _common_profile(covered), unescape(unit)
    old, bits = digits(payload[:1] + profile + payload[4:]).rstrip("0"), Bits(payload, 32)
    bits.number()
    # The high profiles spell out what the others imply: 4:2:0, 8 bits, no bypass and no matrices.
    implied = (
        "010" + "11" + "00" if profile[0] in HIGH_PROFILES and unit[1] not in HIGH_PROFILES else ""
    )
    return unit_of(old[: bits.at] + implied + old[bits.at :])


def record(units: Sequence[bytes], covered: Sequence[bytes]) -> bytes:
    """Make an `avcC` that lists `units`, with a profile and level that allow the `covered` SPSs."""
    sequences, pictures = (
        [unit for unit in units if unit[0] & 31 == kind] for kind in (SEQUENCE_SET, PICTURE_SET)
    )
    made = b"\1" + _common_profile(covered) + bytes([255, 224 | len(sequences)])
    made += join(sequences, 2) + bytes([len(pictures)]) + join(pictures, 2)
    if made[1] in HIGH_PROFILES:
        first = SequenceSet.parse(sequences[0])
        made += bytes([252 | first.chroma & 3, *[248 | first.depth - 8 & 7] * 2, 0])
    return made
