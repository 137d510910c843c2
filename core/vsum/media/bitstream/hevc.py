"""The profile, level and buffer sizes in HEVC's VPS and SPS, and the `hvcC` that repeats them."""

from collections.abc import Sequence
from functools import reduce
from operator import and_

from vsum.media.bitstream import nal
from vsum.media.bitstream.nal import Bits, Malformed, Unit

VPS, PPS, FIRST_KEYFRAME_TYPE = 32, 34, 16
CLOSED, OPEN = (18, 19, 20), (16, 17, 21)
"""The unit types of a keyframe that starts a closed GOP, and an open one."""
STILL_PICTURE_PROFILE = 3  # despite its number, a subset of Main
CROP = ("crop_left", "crop_right", "crop_top", "crop_bottom")


class Buffering:
    """How many pictures a decoder must store and reorder, from bit `first` to `end` of a set."""

    def __init__(self, bits: Bits, sub_layers: int) -> None:
        self.first = bits.at
        bits.skip_numbers(3 * (sub_layers - 1) * bits.take())  # the last layer's needs are greatest
        self.stored, self.reordered, _ = bits.number(), bits.number(), bits.number()
        self.end = bits.at


class HevcSps:
    """The start of an SPS. `hevc_syntax` reads the rest."""

    def __init__(self, unit: Unit) -> None:
        bits = Bits(nal.unescape(unit), 20)
        self.sub_layers, self.is_nested = bits.take(3) + 1, bool(bits.take())
        self.tier, self.profile = bits.take(3) & 1, bits.take(5)
        self.constraint_flags, self.level = bits.take(80), bits.take(8)
        _skip_sub_layer_profiles(bits, self.sub_layers)
        self.id_at, _, picture = bits.at, bits.number(), {"chroma": bits.number()}
        picture["separate_planes"] = bits.take(picture["chroma"] == 3)
        picture |= {"width": bits.number(), "height": bits.number()}
        picture |= {side: bits.number() for side in CROP * bits.take()}
        picture |= {"luma_depth": bits.number() + 8, "chroma_depth": bits.number() + 8}
        picture["order_bits"] = bits.number() + 4
        if picture["order_bits"] > 16:
            raise Malformed("the picture order is too long")
        self.picture, self.buffering = picture, Buffering(bits, self.sub_layers)


def _skip_sub_layer_profiles(bits: Bits, sub_layers: int) -> None:
    present = [(bits.take(), bits.take()) for _ in range(8 if sub_layers > 1 else 0)]
    bits.take(sum(88 * profile + 8 * level for profile, level in present[: sub_layers - 1]))


def _common_profile(sets: Sequence[HevcSps]) -> bytes:
    """Return the twelve bytes of a profile, tier and level that cover them all."""
    profile = max((one.profile != STILL_PICTURE_PROFILE, one.profile) for one in sets)[1]
    flags = reduce(and_, (one.constraint_flags for one in sets)).to_bytes(10)
    tier, level = max(one.tier for one in sets), max(one.level for one in sets)
    return bytes([tier << 5 | profile, *flags, level])


def with_common_profile(unit: bytes, all_sps: Sequence[bytes]) -> bytes:
    """Give a VPS or an SPS a profile, a level and buffer sizes that cover `all_sps`.

    A VPS also loses every layer but the base.
    """
    sets, edits = list(map(HevcSps, all_sps)), []
    if nal.unit_type("hevc", unit) == VPS:
        bits, profile_at = Bits(nal.unescape(unit), 22), 48
        has_layers, sub_layers = bits.take(6), bits.take(3) + 1
        bits.take(17 + 96)
        _skip_sub_layer_profiles(bits, sub_layers)
        buffering = Buffering(bits, sub_layers)
        if has_layers:  # the new ending says: layer 0 only, in one set, no timing, no extension
            edits += [(22, 28, "000000"), (bits.at, 8 * len(unit), "000000" + "1" + "00" + "1")]
    else:
        profile_at, buffering = 24, HevcSps(unit).buffering
    if len(set(all_sps)) > 1:
        stored = max(one.buffering.stored for one in sets)
        reordered = max(one.buffering.reordered for one in sets)
        needs = "0" + nal.code(stored) + nal.code(reordered) + nal.code(0)  # with any latency
        edits.append((buffering.first, buffering.end, needs))
        edits.append((profile_at, profile_at + 96, nal.digits(_common_profile(sets))))
    return nal.edited_set(unit, *edits)


def record(units: Sequence[bytes], all_sps: Sequence[bytes]) -> bytes:
    """Make an `hvcC` that lists `units`, with a profile and a level that cover `all_sps`."""
    sets = list(map(HevcSps, all_sps))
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
