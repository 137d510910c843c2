"""The NAL units that H.264 and HEVC packets are made of, and reading and writing their bits."""

import re
from collections.abc import Callable, Iterable
from typing import TypeAlias

Unit: TypeAlias = bytes | memoryview
BitEdit: TypeAlias = tuple[int, int, str]
"""The start and the end of a range of bits, and the binary digits that replace it."""
SeiTest: TypeAlias = Callable[[int, bytes], bool]
"""Takes the type and the content of an SEI message."""

START_CODE = b"\0\0\1"
PARAMETER_SETS = {"h264": (7, 8), "hevc": (32, 33, 34)}
"""The types of HEVC's VPS, the SPS and the PPS. Each refers to the one before, a slice to a PPS."""
SLICES = {"h264": (1, 2, 5), "hevc": (*range(10), *range(16, 22))}
SEI = {"h264": (6,), "hevc": (39, 40)}
SLICE_START = 16  # bytes, within which a slice has named its PPS and, in HEVC, its picture order
_LOOKS_LIKE_START_CODE = re.compile(b"\0\0(?=[\0-\3])")


class Malformed(ValueError):
    """The bytes break the codec's syntax, or use a part of it that is not handled."""


def unit_type(codec: str, unit: Unit) -> int:
    return unit[0] & 31 if codec == "h264" else unit[0] >> 1 & 63


def is_base_layer(codec: str, unit: Unit) -> bool:
    """Whether every decoder reads it. Other layers hold a second view, or transparency."""
    if codec == "h264":
        return unit[0] & 31 not in (14, 15, 20, 21)
    return len(unit) < 2 or not (unit[0] & 1 or unit[1] >> 3)


def split(data: Unit, length_size: int) -> list[Unit]:
    """Split a packet whose units follow their lengths or, for a size of 0, start codes."""
    if not length_size:
        pieces = (piece.rstrip(b"\0") for piece in bytes(data).split(START_CODE)[1:])
        return [piece for piece in pieces if piece]
    units: list[Unit] = []
    at = 0
    while at + length_size < len(data):
        end = at + length_size + int.from_bytes(data[at : at + length_size])
        if end > len(data):
            raise Malformed("a unit is longer than its packet")
        if end == at + length_size:  # padding, which must run to the end
            if bytes(data[at:]).strip(b"\0") or not units:
                raise Malformed("an empty unit")
            break
        units.append(data[at + length_size : end])
        at = end
    return units


def unbundled(codec: str, units: Iterable[Unit], *, in_slices: bool) -> list[Unit]:
    """Split the units that hold several with start codes between them, as some phones write.

    Slices are long, so they are searched only with `in_slices`.
    """
    found: list[Unit] = []
    for unit in units:
        is_searched = in_slices or unit_type(codec, unit) not in SLICES[codec]
        is_bundle = is_searched and START_CODE in bytes(unit)
        found += split(START_CODE + unit, 0) if is_bundle else [unit]
    return found


def join(units: Iterable[Unit], length_size: int = 4) -> bytes:
    return b"".join(part for unit in units for part in (len(unit).to_bytes(length_size), unit))


def annex_b(units: Iterable[Unit]) -> bytes:
    return b"".join(START_CODE + unit for unit in units)


def unescape(unit: Unit) -> bytes:
    return bytes(unit).replace(b"\0\0\3", b"\0\0")


def escape(payload: bytes) -> bytes:
    escaped = _LOOKS_LIKE_START_CODE.sub(b"\0\0\3", payload)
    return escaped + b"\3" if escaped.endswith(b"\0") else escaped


class Bits:
    """Reads the fields at the start of an unescaped unit, from the bit `at` on."""

    LONGEST_HEADER = 1024  # bytes

    def __init__(self, payload: bytes, at: int = 0) -> None:
        head = payload[: self.LONGEST_HEADER]
        self._value, self._size, self.at = int.from_bytes(head), 8 * len(head), at

    def take(self, count: int = 1) -> int:
        self.at += count
        if self.at > self._size:
            raise Malformed("a header ends too soon")
        return self._value >> self._size - self.at & (1 << count) - 1

    def number(self) -> int:
        """Read an unsigned Exp-Golomb code."""
        zeros = 0
        while not self.take():
            zeros += 1
        if zeros > 32:
            raise Malformed("a number is too long")
        return (1 << zeros) - 1 + self.take(zeros)

    def signed(self) -> int:
        code = self.number()
        return (code + 1) // 2 if code & 1 else -code // 2

    def skip_numbers(self, count: int) -> None:
        for _ in range(count):
            self.number()


def code(number: int) -> str:
    """Write an unsigned Exp-Golomb code, as binary digits."""
    return f"{number + 1:0{2 * (number + 1).bit_length() - 1}b}"


def binary(value: int, size: int) -> str:
    """Write a field of `size` bits, which wraps around."""
    return f"{value % (1 << size):0{size:d}b}" if size else ""


def digits(payload: bytes) -> str:
    return binary(int.from_bytes(payload), 8 * len(payload))


def edited(bits: str, edits: Iterable[BitEdit]) -> str:
    for first, end, new in sorted(edits, reverse=True):
        bits = bits[:first] + new + bits[end:]
    return bits


def unit_of(bits: str) -> bytes:
    """Make a unit from binary digits, padded to a whole byte."""
    bits += "0" * (-len(bits) % 8)
    return escape(int(bits, 2).to_bytes(len(bits) // 8))


def edited_set(unit: Unit, *edits: BitEdit) -> bytes:
    """Replace bits of a parameter set, and pad it to a whole byte again."""
    return unit_of(edited(digits(unescape(unit)).rstrip("0"), edits))


def edited_slice(unit: Unit, edit: BitEdit) -> bytes:
    """Replace bits within `SLICE_START`. Their number may change only by whole bytes."""
    # What follows a byte above 3 is escaped independently, and so can be left as it is.
    end = next((at + 1 for at in range(SLICE_START, len(unit)) if unit[at] > 3), len(unit))
    return unit_of(edited(digits(unescape(unit[:end])), [edit])) + unit[end:]


def without_sei(codec: str, units: Iterable[Unit], is_unwanted: SeiTest) -> list[Unit]:
    """Drop some SEI messages, and units that have no others. Other units stay the same objects."""
    kept = (
        _filtered_sei(codec, unit, is_unwanted) if unit_type(codec, unit) in SEI[codec] else unit
        for unit in units
    )
    return list(filter(None, kept))


def _filtered_sei(codec: str, unit: Unit, is_unwanted: SeiTest) -> Unit:
    header = 1 if codec == "h264" else 2
    payload, at, kept, is_changed = unescape(unit), header, [], False
    while at + 2 < len(payload):
        start, fields = at, []
        for _ in ("type", "size"):
            extra = len(payload) - at - len(payload[at:].lstrip(b"\xff"))
            fields.append(255 * extra + int.from_bytes(payload[at + extra : at + extra + 1]))
            at += extra + 1
        if is_unwanted(fields[0], payload[at : at + fields[1]]):
            is_changed = True
        else:
            kept.append(payload[start : at + fields[1]])
        at += fields[1]
    if not is_changed:
        return unit
    return escape(payload[:header] + b"".join(kept) + b"\x80") if kept else b""


def length_size(codec: str, extradata: bytes) -> int:
    """Return the bytes in a unit's length, or 0 where start codes separate the units."""
    at = 4 if codec == "h264" else 21
    if len(extradata) <= at + 1 or extradata.startswith((START_CODE, b"\0" + START_CODE)):
        return 0
    return (extradata[at] & 3) + 1


def stored_units(codec: str, extradata: bytes) -> list[bytes]:
    """Return the units in a stream's extradata, which is an `avcC` or `hvcC`, or just units."""
    if not length_size(codec, extradata):
        return [bytes(unit) for unit in split(extradata, 0)]
    at, arrays = (5, 2) if codec == "h264" else (23, extradata[22])
    units = []
    try:
        for array in range(arrays):
            if codec == "h264":
                count, at = extradata[at] & (255 if array else 31), at + 1
            else:
                count, at = int.from_bytes(extradata[at + 1 : at + 3]), at + 3
            for _ in range(count):
                start, at = at + 2, at + 2 + (extradata[at] << 8 | extradata[at + 1])
                units.append(extradata[start:at])
    except IndexError as error:
        raise Malformed("the decoder's configuration ends too soon") from error
    return list(filter(None, units))
