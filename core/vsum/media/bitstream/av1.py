"""The units (OBUs) that AV1 packets are made of."""

from collections.abc import Iterable

from vsum.media.bitstream.nal import Bits, Malformed, Unit

SEQUENCE_HEADER, DELIMITER, METADATA = 1, 2, 5


def unit_type(unit: Unit) -> int:
    return unit[0] >> 3 & 15


def split(data: Unit) -> list[Unit]:
    units: list[Unit] = []
    while len(data):
        if data[0] & 128 or not unit_type(data):
            raise Malformed("not a unit of AV1")
        end = _extent(data)[1]
        units.append(data[:end])
        data = data[end:]
    return units


def content(unit: Unit) -> bytes:
    return bytes(unit[_extent(unit)[0] :])


def _extent(data: Unit) -> tuple[int, int]:
    """Return where the first unit's content starts and ends."""
    at, size = 2 if data[0] & 4 else 1, 0
    if not data[0] & 2:  # it has no size field, which only the last unit may omit
        return at, len(data)
    for count, byte in enumerate(data[at : at + 8]):
        size |= (byte & 127) << 7 * count
        if byte < 128 and (start := at + count + 1) + size <= len(data):
            return start, start + size
    raise Malformed("a unit is longer than its packet")


def stored_units(extradata: bytes) -> list[bytes]:
    """Return the units in a stream's extradata, which is an `av1C` record or just units."""
    return list(map(bytes, split(extradata[4:] if extradata[:1] >= b"\x80" else extradata)))


def sequence_header(units: Iterable[Unit]) -> bytes:
    return next((bytes(unit) for unit in units if unit_type(unit) == SEQUENCE_HEADER), b"")


def level(header: bytes) -> tuple[int, int]:
    """Return the level and the tier of a sequence header's first operating point."""
    bits = Bits(content(header), 4)
    if bits.take():  # the reduced header of a still picture
        return bits.take(5), 0
    if bits.take():  # timing info, and perhaps decoder model info
        bits.take(64)
        bits.skip_numbers(bits.take())
        bits.take(47 * bits.take())
    number = bits.take(1 + 5 + 12 + 5) & 31
    return number, bits.take(number > 7)
