"""Which parameter sets a slice of H.264 or HEVC uses, and giving them other ids."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TypeAlias

from vsum.media.bitstream import hevc, nal
from vsum.media.bitstream.nal import Bits, Malformed, Unit

Chain: TypeAlias = tuple[bytes, ...]
"""The sets that a slice is decoded with: HEVC's VPS, then the SPS and the PPS."""

IDS = {"h264": (31, 255), "hevc": (16, 16, 64)}  # how many sets of each kind a record can list


class SetsInForce:
    """A stream's current parameter sets. A new set replaces the one of its kind with its id."""

    def __init__(self, codec: str, extradata: bytes) -> None:
        self._codec, self._kinds = codec, nal.PARAMETER_SETS[codec]
        self._sets: list[dict[int, bytes]] = [{} for _ in self._kinds]
        self._chains: dict[int, Chain] = {}
        self.read_all(nal.stored_units(codec, extradata))

    def __iter__(self) -> Iterator[bytes]:
        return (unit for sets in self._sets for unit in sets.values())

    def read(self, unit: Unit) -> Chain | None:
        """Store a parameter set, or return the sets of a slice. Only the base layer counts."""
        codec, kind = self._codec, nal.unit_type(self._codec, unit)
        if not nal.is_base_layer(codec, unit):
            return None
        if kind in nal.SLICES[codec]:
            number = _pps_id(codec, unit)[1]
            if number not in self._chains:
                self._chains[number] = self._chain(number)
            return self._chains[number]
        if kind in self._kinds:
            unit = bytes(unit).rstrip(b"\0")
            self._sets[self._kinds.index(kind)][id_of(codec, unit)] = unit
            self._chains.clear()
        return None

    def read_all(self, units: Iterable[Unit]) -> list[Chain]:
        return list(filter(None, map(self.read, units)))

    def _chain(self, number: int) -> Chain:
        chain: Chain = ()
        for sets in reversed(self._sets):
            if number not in sets:
                raise Malformed("a slice has no parameter set")
            chain = (sets[number], *chain)
            number = _ids(self._codec, chain[0])[-1][2]
        return chain


def id_of(codec: str, unit: bytes) -> int:
    return _ids(codec, unit)[0][2]


@lru_cache(256)
def _ids(codec: str, unit: bytes) -> list[tuple[int, int, int]]:
    """Return the first bit, the end and the value of a set's id, and of the id it refers to."""
    kind = nal.unit_type(codec, unit or b"\0")
    bits = Bits(nal.unescape(unit), 8 if codec == "h264" else 16)

    def coded() -> tuple[int, int, int]:
        first, value = bits.at, bits.number()
        return first, bits.at, value

    if kind == nal.PARAMETER_SETS[codec][-1]:
        return [coded(), coded()]
    if codec == "h264":
        bits.take(24)
        return [coded()]
    video = 16, 20, bits.take(4)
    if kind == hevc.VPS:
        return [video]
    bits.at = hevc.HevcSps(unit).id_at
    return [coded(), video]


def renumbered_set(codec: str, unit: bytes, number: int, parent: int) -> bytes:
    """Give a set another id, and make it refer to the set `parent`, unless it refers to none."""
    edits = (  # the id of a VPS has four bits; any other is an Exp-Golomb code, of odd length
        (first, end, nal.binary(value, 4) if end - first == 4 else nal.code(value))
        for (first, end, _), value in zip(_ids(codec, unit), (number, parent), strict=False)
    )
    return nal.edited_set(unit, *edits)


def can_replace(number: int, old: int) -> bool:
    """Whether one PPS id can replace another in a slice: their codes must differ by whole bytes.

    Then the slice's data stays aligned to bytes, and the rest of its header need not be parsed.
    """
    return (len(nal.code(number)) - len(nal.code(old))) % 8 == 0


def renumbered_slice(codec: str, unit: Unit, number: int) -> Unit:
    """Make a slice name the PPS `number`, for which `can_replace` must hold."""
    first, old = _pps_id(codec, unit)
    if number == old:
        return unit
    return nal.edited_slice(unit, (first, first + len(nal.code(old)), nal.code(number)))


def _pps_id(codec: str, unit: Unit) -> tuple[int, int]:
    """Return the bit at which a slice names its PPS, and the id."""
    bits = Bits(nal.unescape(unit[: nal.SLICE_START]), 8)
    if codec == "h264":
        bits.skip_numbers(2)
    else:
        bits.take(9 + (nal.unit_type(codec, unit) >= hevc.FIRST_KEYFRAME_TYPE))
    return bits.at, bits.number()
