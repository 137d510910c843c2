"""The fields of HEVC's parameter sets and slice headers, in the order of H.265's section 7.3.

A slice header is read and written by the same function, so that the two cannot disagree.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from vsum.media.bitstream import hevc, nal
from vsum.media.bitstream.nal import Bits, Malformed, Unit

B_SLICE, I_SLICE, IDR = 0, 2, (19, 20)
MOST_ITEMS = 1024  # a longer list can only be damage
RANGE_EXTENSIONS = 4  # the profile of 4:2:2, 4:4:4 and 12 bits
# That extension is nine flags at the very end of an SPS, so it shows without parsing the VUI.
_USES_RANGE_EXTENSION = re.compile("110000000(?!0{9})[01]{9}10{0,7}$")


class ReferenceSet(NamedTuple):
    pictures: int
    used: int
    """How many of them the current picture may refer to."""


class Fields(dict[str, int]):
    """Fields by name, 0 if absent. They are read from `bits` or, with none, written to `digits`."""

    def __init__(self, bits: Bits | None = None) -> None:
        self.bits, self.digits = bits, ""

    def __missing__(self, name: str) -> int:
        return 0

    def fixed(self, name: str, size: int = 1) -> int:
        """A field of `size` bits. With none, it is absent."""
        if not size:
            return 0
        if self.bits:
            self[name] = self.bits.take(size)
        else:
            self.digits += nal.binary(self[name], size)
        return self[name] % (1 << size)

    def number(self, name: str) -> int:
        if self.bits:
            self[name] = self.bits.number()
        else:
            self.digits += nal.code(self[name])
        return self[name]

    def signed(self, name: str) -> None:
        if self.bits:
            self[name] = self.bits.signed()
        else:
            self.digits += nal.code(2 * abs(self[name]) - (self[name] > 0))

    def count(self, name: str, least: int = 0) -> range:
        if (count := self.number(name) + least) > MOST_ITEMS:
            raise Malformed("a list is too long")
        return range(count)


class HevcParameters(Fields):
    """The fields of an SPS and a PPS. Those stored less one, or as logarithms, are left so."""

    reference_sets: Sequence[ReferenceSet] = ()
    smallest_block = largest_block = 8  # pixels


@lru_cache(256)
def parameters_of(sps: bytes, pps: bytes) -> HevcParameters:
    """Parse both. Raises `Malformed` also where they use one of HEVC's extensions."""
    start, payload = hevc.HevcSps(sps), nal.unescape(sps)
    sets = HevcParameters(Bits(payload, start.buffering.end))
    sets.update(start.picture, sub_layers=start.sub_layers)
    sets.reference_sets = _rest_of_sps(sets)
    sets.update(pps_fields(pps))
    is_extended = start.profile > RANGE_EXTENSIONS or (
        start.profile == RANGE_EXTENSIONS and _USES_RANGE_EXTENSION.search(nal.digits(payload))
    )
    if is_extended or sets["extension"] or sets["separate_planes"]:
        raise Malformed("extensions of HEVC")
    if sets["min_block"] + sets["block_range"] > 3:
        raise Malformed("blocks are too large")
    sets.smallest_block = 8 << sets["min_block"]
    sets.largest_block = sets.smallest_block << sets["block_range"]
    return sets


def _rest_of_sps(f: Fields) -> list[ReferenceSet]:
    """From the sizes of blocks up to the VUI."""
    for name in ("min_block", "block_range", "min_transform", "transform_range"):
        f.number(name)
    f.number("inter_depth")
    f.number("intra_depth")
    if f.fixed("scaling") and f.fixed("sps_lists"):
        _scaling_lists(f, "sps")
    f.fixed("asymmetric")
    f.fixed("sao")
    if f.fixed("pcm"):
        f.fixed("pcm_depths", 8)
        f.number("pcm_min")
        f.number("pcm_range")
        f.fixed("pcm_unfiltered")
    sets: list[ReferenceSet] = []
    for number in f.count("sps_references"):
        sets.append(_reference_set(f, f"sps_references {number}", sets))
    if f.fixed("long_term"):
        for number in f.count("long_term listed"):
            f.fixed(f"long_term order {number}", f["order_bits"])
            f.fixed(f"long_term used {number}")
    f.fixed("temporal_vectors")
    f.fixed("strong_smoothing")
    return sets


@lru_cache(256)
def pps_fields(pps: bytes) -> HevcParameters:
    f = HevcParameters(Bits(nal.unescape(pps), 16))
    f.number("pps_id")
    f.number("sps_id")
    f.fixed("dependent_slices")
    f.fixed("has_output_flag")
    f.fixed("extra_bits", 3)
    f.fixed("sign_hiding")
    f.fixed("has_cabac_flag")
    f.number("references 0")
    f.number("references 1")
    f.signed("initial_qp")
    f.fixed("constrained_intra")
    f.fixed("transform_skip")
    if f.fixed("block_qp"):
        f.number("block_qp_depth")
    f.signed("cb_offset")
    f.signed("cr_offset")
    for name in ("slice_offsets", "weighted_p", "weighted_b", "bypass", "tiles", "wavefronts"):
        f.fixed(name)
    if f["tiles"]:
        edges = len(f.count("tile_columns")) + len(f.count("tile_rows"))
        for number in range(0 if f.fixed("even_tiles") else edges):
            f.number(f"tile {number}")
        f.fixed("across_tiles")
    f.fixed("across_slices")
    if f.fixed("has_deblocking"):
        f.fixed("slice_deblocking")
        _deblocking(f)
    if f.fixed("pps_lists"):
        _scaling_lists(f, "pps")
    f.fixed("list_changes")
    f.number("merge_level")
    f.fixed("header_extension")
    f.fixed("extension")
    return f


def _deblocking(f: Fields) -> bool:
    """Return whether the filter is on."""
    if f.fixed("no_deblocking"):
        return False
    f.signed("beta")
    f.signed("tc")
    return True


def _scaling_lists(f: Fields, place: str) -> None:
    for size, count in enumerate((6, 6, 6, 2)):
        for name in (f"{place}_lists {size} {matrix}" for matrix in range(count)):
            is_given = f.fixed(name)
            for number in range((16, 64, 65, 65)[size] if is_given else 1):
                f.number(f"{name} {number}")


def _reference_set(
    f: Fields, name: str, listed: Sequence[ReferenceSet], in_slice: bool = False
) -> ReferenceSet:
    if f.fixed(f"{name} predicted", bool(listed)):
        base = _item(listed, len(listed) - 1 - (f.number(f"{name} base") if in_slice else 0))
        f.fixed(f"{name} sign")
        f.number(f"{name} shift")
        used = kept = 0
        for number in range(base.pictures + 1):
            is_used = f.fixed(f"{name} used {number}")
            used, kept = used + is_used, kept + (is_used or f.fixed(f"{name} kept {number}"))
        return ReferenceSet(kept, used)
    pictures, used = len(f.count(f"{name} before")) + len(f.count(f"{name} after")), 0
    for number in range(pictures):
        f.number(f"{name} distance {number}")
        used += f.fixed(f"{name} used {number}")
    return ReferenceSet(pictures, used)


def _item(listed: Sequence[ReferenceSet], number: int) -> ReferenceSet:
    if not 0 <= number < len(listed):
        raise Malformed("no such set of reference pictures")
    return listed[number]


def _index_size(count: int) -> int:
    return max(count - 1, 0).bit_length()


def read_header(unit: Unit, sets: HevcParameters) -> tuple[Fields, Unit]:
    """Return a slice's fields, and the data after them."""
    start = nal.unescape(unit[: Bits.LONGEST_HEADER])
    _slice_header(fields := Fields(bits := Bits(start)), sets)
    if not bits.take() or bits.take(-bits.at % 8):
        raise Malformed("a slice's header does not end where it should")
    # A header's last byte is not 0, so the escaping of the data does not depend on it.
    return fields, unit[len(nal.escape(start[: bits.at // 8])) :]


def with_header(values: dict[str, int], sets: HevcParameters, data: Unit) -> bytes:
    """Make a slice from the fields of its header and the data after them."""
    fields = Fields()
    fields.update(values)
    _slice_header(fields, sets)
    return nal.unit_of(fields.digits + "1") + data


def opens_b_frame(slice_payload: bytes, extradata: bytes) -> bool:
    """Whether it is a frame's first slice, and a B slice. Those fields depend on the PPS alone."""
    stored = nal.stored_units("hevc", extradata)
    pps = next((unit for unit in stored if nal.unit_type("hevc", unit) == hevc.PPS), None)
    slice_start(f := Fields(Bits(slice_payload)), pps_fields(pps) if pps else HevcParameters())
    return bool(f["first"]) and f["kind"] == B_SLICE


def slice_start(f: Fields, sets: HevcParameters) -> bool:
    """Go up to the picture order. Return False for a dependent slice, which has no more."""
    unit_type = f.fixed("unit_header", 16) >> 9
    is_first = f.fixed("first")
    f.fixed("no_prior_output", unit_type >= hevc.FIRST_KEYFRAME_TYPE)
    f.number("pps_id")
    if not is_first:
        is_dependent = f.fixed("dependent", sets["dependent_slices"])
        columns, rows = (-(-sets[side] // sets.largest_block) for side in ("width", "height"))
        f.fixed("address", _index_size(columns * rows))
        if is_dependent:
            return False
    f.fixed("extra", sets["extra_bits"])
    f.number("kind")
    f.fixed("is_output", sets["has_output_flag"])
    f.fixed("order", sets["order_bits"] * (unit_type not in IDR))
    return True


def _slice_header(f: Fields, sets: HevcParameters) -> None:
    if slice_start(f, sets):
        _independent_slice(f, sets)
    if (sets["tiles"] or sets["wavefronts"]) and (entries := f.count("entries")):
        f.fixed("entry_offsets", len(entries) * len(f.count("entry_size", 1)))
    if sets["header_extension"]:
        f.fixed("extension", 8 * len(f.count("extension_size")))


def _independent_slice(f: Fields, sets: HevcParameters) -> None:
    kind, used, has_vectors = f["kind"], 0, 0
    if f["unit_header"] >> 9 not in IDR:
        used = _references(f, sets)
        has_vectors = f.fixed("temporal_vectors", sets["temporal_vectors"])
    has_sao = f.fixed("sao", sets["sao"] * (2 if sets["chroma"] else 1))
    if kind != I_SLICE:
        _prediction(f, sets, 1 + (kind == B_SLICE), used, has_vectors)
    f.signed("qp")
    if sets["slice_offsets"]:
        f.signed("cb_offset")
        f.signed("cr_offset")
    has_own = f.fixed("own_deblocking", sets["slice_deblocking"])
    is_deblocked = _deblocking(f) if has_own else not sets["no_deblocking"]
    f.fixed("across_slices", sets["across_slices"] and bool(has_sao or is_deblocked))


def _references(f: Fields, sets: HevcParameters) -> int:
    """Return how many pictures the slice may refer to."""
    listed = sets.reference_sets
    if f.fixed("is_listed"):
        used = _item(listed, f.fixed("listed", _index_size(len(listed)))).used
    else:
        used = _reference_set(f, "own", listed, in_slice=True).used
    if sets["long_term"]:
        named = len(f.count("long_named")) if sets["long_term listed"] else 0
        for number in range(named + len(f.count("long_own"))):
            if number < named:
                index = f.fixed(f"long index {number}", _index_size(sets["long_term listed"]))
                used += sets[f"long_term used {index}"]
            else:
                f.fixed(f"long order {number}", sets["order_bits"])
                used += f.fixed(f"long used {number}")
            if f.fixed(f"long has_cycle {number}"):
                f.number(f"long cycle {number}")
    return used


def _prediction(f: Fields, sets: HevcParameters, lists: int, used: int, has_vectors: int) -> None:
    names = [f"references {number}" for number in range(lists)]
    has_own = f.fixed("own_lengths")
    lengths = [len(f.count(name, 1)) if has_own else sets[name] + 1 for name in names]
    if max(lengths) > 16:
        raise Malformed("too many reference pictures")
    for number, length in enumerate(lengths):
        if f.fixed(f"changed {number}", sets["list_changes"] and used > 1):
            f.fixed(f"changes {number}", length * _index_size(used))
    f.fixed("no_second_vector", lists - 1)
    f.fixed("cabac_flag", sets["has_cabac_flag"])
    if has_vectors and lengths[0 if lists == 1 or f.fixed("vectors_from_first") else 1] > 1:
        f.number("vectors_from")
    if sets["weighted_b" if lists == 2 else "weighted_p"]:
        _weights(f, lengths, bool(sets["chroma"]))
    f.number("merge_candidates")


def _weights(f: Fields, lengths: list[int], has_chroma: bool) -> None:
    f.number("luma_scale")
    if has_chroma:
        f.signed("chroma_scale")
    for side, length in enumerate(lengths):
        luma = f.fixed(f"luma_weighted {side}", length)
        chroma = f.fixed(f"chroma_weighted {side}", length * has_chroma)
        for number in range(2 * luma.bit_count() + 4 * chroma.bit_count()):
            f.signed(f"weight {side} {number}")
