"""Just enough of HEVC's headers to splice at an open GOP, drop layers and describe a track."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_
from typing import NamedTuple

from vsum.media.bitstream import nal
from vsum.media.bitstream.nal import Bits, Malformed, Unit

BLA_N_LP, CRA, VIDEO_SET = 18, 21, 32
CLOSED, OPEN = (18, 19, 20), (16, 17, 21)
"""The types of a keyframe's slices."""
STILL_PICTURE_PROFILE = 3  # despite its number, a subset of Main
CROP = ("crop_left", "crop_right", "crop_top", "crop_bottom")


class Ordering(NamedTuple):
    """The part of a VPS or an SPS that says how many pictures a decoder holds."""

    first: int
    end: int
    """Where it lies, in bits."""
    buffered: int
    reordered: int

    @classmethod
    def read(cls, bits: Bits, sub_layers: int) -> Ordering:
        first = bits.at
        bits.skip_numbers(3 * (sub_layers - 1) * bits.take())  # the last layer's needs are greatest
        buffered, reordered, _ = bits.number(), bits.number(), bits.number()
        return cls(first, bits.at, buffered, reordered)


@dataclass(frozen=True)
class SequenceSet:
    """The start of an SPS."""

    sub_layers: int
    is_nested: bool
    profile: int
    tier: int
    flags: int
    """Ten bytes: the profiles that it is compatible with, and its constraints."""
    level: int
    number_at: int
    """The bit at which its id begins."""
    picture: dict[str, int]
    """The picture's size and format, by the names of `hevc_syntax`."""
    ordering: Ordering

    @classmethod
    def parse(cls, unit: Unit) -> SequenceSet:
        bits = Bits(nal.unescape(unit), 20)
        sub_layers, is_nested = bits.take(3) + 1, bool(bits.take())
        tier, profile, flags, level = bits.take(3) & 1, bits.take(5), bits.take(80), bits.take(8)
        _skip_sub_layer_profiles(bits, sub_layers)
        at, _, picture = bits.at, bits.number(), {"chroma": bits.number()}
        picture["separate_planes"] = bits.take(picture["chroma"] == 3)
        picture |= {"width": bits.number(), "height": bits.number()}
        picture |= {side: bits.number() for side in CROP * bits.take()}
        picture |= {"luma_depth": bits.number() + 8, "chroma_depth": bits.number() + 8}
        picture["order_bits"] = bits.number() + 4
        if picture["order_bits"] > 16:
            raise Malformed("the picture order is too long")
        ordering = Ordering.read(bits, sub_layers)
        return cls(sub_layers, is_nested, profile, tier, flags, level, at, picture, ordering)


def _skip_sub_layer_profiles(bits: Bits, sub_layers: int) -> None:
    present = [(bits.take(), bits.take()) for _ in range(8 if sub_layers > 1 else 0)]
    bits.take(sum(88 * profile + 8 * level for profile, level in present[: sub_layers - 1]))


def _common_profile(sets: Sequence[SequenceSet]) -> bytes:
    """Return the twelve bytes of a profile, tier and level that allow them all."""
    profile = max((one.profile != STILL_PICTURE_PROFILE, one.profile) for one in sets)[1]
    flags = reduce(and_, (one.flags for one in sets)).to_bytes(10)
    tier, level = max(one.tier for one in sets), max(one.level for one in sets)
    return bytes([tier << 5 | profile, *flags, level])


def widened(unit: bytes, covered: Sequence[bytes]) -> bytes:
    """Give a VPS or an SPS a profile, a level and buffers that serve all the `covered` SPSs.

    A VPS is left with the base layer alone.
    """
    kind, payload = nal.unit_type("hevc", unit), nal.unescape(unit)
    sets, old = list(map(SequenceSet.parse, covered)), nal.digits(payload).rstrip("0")
    if kind == VIDEO_SET:
        bits, profile_at = Bits(payload, 22), 48
        has_layers, sub_layers = bits.take(6), bits.take(3) + 1
        bits.take(17 + 96)
        _skip_sub_layer_profiles(bits, sub_layers)
        ordering = Ordering.read(bits, sub_layers)
        if has_layers:  # then: layer 0 is the highest, in one set, with no timing or extension
            old = old[:22] + "000000" + old[28 : ordering.end] + "000000" + "1" + "00" + "1"
    else:
        profile_at, ordering = 24, SequenceSet.parse(unit).ordering
    if len(set(covered)) > 1:
        buffered = max(one.ordering.buffered for one in sets)
        reordered = max(one.ordering.reordered for one in sets)
        needs = "0" + nal.code(buffered) + nal.code(reordered) + nal.code(0)  # of any latency
        old = old[: ordering.first] + needs + old[ordering.end :]
        old = old[:profile_at] + nal.digits(_common_profile(sets)) + old[profile_at + 96 :]
    return nal.unit_of(old)


def as_splice_point(unit: Unit) -> Unit:
    """Make a keyframe's slice that of a broken link, which still lets earlier pictures be shown."""
    kind = nal.unit_type("hevc", unit)
    if not 16 <= kind <= CRA or len(unit) < 3 or not nal.is_base_layer("hevc", unit):
        return unit
    return bytes([(BLA_N_LP if kind in OPEN else kind) << 1, unit[1], unit[2] & ~64]) + unit[3:]


def record(units: Sequence[bytes], covered: Sequence[bytes]) -> bytes:
    """Make an `hvcC` that lists `units`, with a profile and level that allow the `covered` SPSs."""
    sets = list(map(SequenceSet.parse, covered))
    picture = sets[0].picture
    made = b"\1" + _common_profile(sets) + bytes([240, 0, 252, 252 | picture["chroma"] & 3])
    made += bytes([*(248 | picture[name] - 8 & 7 for name in ("luma_depth", "chroma_depth")), 0, 0])
    sub_layers, is_nested = max(one.sub_layers for one in sets), all(one.is_nested for one in sets)
    kinds = sorted({nal.unit_type("hevc", unit) for unit in units})
    made += bytes([(sub_layers & 7) << 3 | is_nested << 2 | 3, len(kinds)])
    for kind in kinds:  # the muxer marks the arrays as complete, or not, by the track's tag
        array = [unit for unit in units if nal.unit_type("hevc", unit) == kind]
        made += bytes([kind]) + len(array).to_bytes(2) + nal.join(array, 2)
    return made
