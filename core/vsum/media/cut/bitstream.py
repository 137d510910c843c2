"""What a keyframe really is, and the edits that let a copied run stand in a new stream."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from vsum.media import h264, nal
from vsum.media.nal import Bits, Config, Malformed, Unit

HEVC_BLA_N_LP, HEVC_CRA = 18, 21
HEVC_CLOSED, HEVC_OPEN = (18, 19, 20), (16, 17, 21)
# Delimiters are not for containers. Dolby Vision's units would describe only the copied frames.
UNWANTED_UNITS = {"h264": (9,), "hevc": (35, 62, 63)}
MESSAGE_UNITS = {"h264": (h264.SEI,), "hevc": (39, 40)}
USER_DATA = 5
ENCODER_BANNER = re.compile(b".{16}x26[45]", re.DOTALL)  # decoders work around old versions by it
EXIF_WITH_POSITION = re.compile(b"Exif\0\0(?:MM.{,999}\x88\x25|II.{,999}\x25\x88)", re.DOTALL)


class Entry(Enum):
    """What it takes to start decoding at a keyframe."""

    CLOSED = auto()
    SPLICE = auto()
    """HEVC's open GOP: mark the picture as a broken link, and drop its leading pictures."""
    RECOVERY = auto()
    """H.264's open GOP: rewrite it as an IDR picture, and renumber what follows."""
    NONE = auto()


@dataclass(frozen=True)
class Keyframe:
    entry: Entry
    config: Config
    signature: bytes
    """Equal for keyframes whose pictures have the same size and format."""


def classify(codec: str, data: Unit, extradata: bytes) -> Keyframe:
    """Look into a packet that the container calls a keyframe. May raise `Malformed`."""
    if codec == "mjpeg" and EXIF_WITH_POSITION.search(data[:2048]):
        return Keyframe(Entry.NONE, Config(extradata), b"")
    if codec not in nal.PARAMETER_SETS:
        return Keyframe(Entry.CLOSED, Config(extradata), _signature(codec, data))
    units = nal.split(data, nal.length_size(codec, extradata))
    config = config_of(codec, extradata, units)
    sequences = b"".join(_of_type(codec, config.sets, nal.SEQUENCE_SET[codec]))
    types = {nal.unit_type(codec, unit) for unit in units}
    if codec == "h264":
        entry = Entry.CLOSED if h264.IDR_SLICE in types else Entry.RECOVERY
    elif types.intersection(HEVC_CLOSED):
        entry = Entry.CLOSED
    else:
        entry = Entry.SPLICE if types.intersection(HEVC_OPEN) else Entry.NONE
    return Keyframe(entry, config, sequences)


def _signature(codec: str, data: Unit) -> bytes:
    if codec == "av1":
        return _av1_sequence_header(data)
    return bytes({"vp8": data[3:10], "vp9": data[:9]}.get(codec, b""))


def _av1_sequence_header(data: Unit) -> bytes:
    at = 0
    while at + 2 < len(data) and data[at] & 2:  # each unit states its size, 7 bits a byte
        kind, size, shift = data[at] >> 3 & 15, 0, 0
        at += 2 if data[at] & 4 else 1
        while at < len(data):
            size, shift, at = size | (data[at] & 127) << shift, shift + 7, at + 1
            if data[at - 1] < 128:
                break
        if kind == 1:
            return bytes(data[at : at + size])
        at += size
    return b""


def _of_type(codec: str, units: Sequence[Unit], *types: int) -> list[bytes]:
    return [bytes(unit) for unit in units if nal.unit_type(codec, unit) in types]


def config_of(codec: str, extradata: bytes, in_band: Sequence[Unit] = ()) -> Config:
    """Return a stream's configuration, or that in a keyframe which brings another."""
    if codec not in nal.PARAMETER_SETS:
        return Config(extradata)
    sets = _of_type(codec, nal.stored_units(codec, extradata), *nal.PARAMETER_SETS[codec])
    if any(one not in sets for one in _of_type(codec, in_band, nal.SEQUENCE_SET[codec])):
        sets = [
            one
            for kind in nal.PARAMETER_SETS[codec]
            for one in _of_type(codec, in_band, kind) or _of_type(codec, sets, kind)
        ]
    elif nal.length_size(codec, extradata) == 4 and sets:
        return Config(extradata, tuple(sets))
    arrays = [_of_type(codec, sets, kind) for kind in nal.PARAMETER_SETS[codec]]
    if not all(arrays) or max(map(len, arrays)) > 31:
        raise Malformed("parameter sets are missing")
    return Config(_avc_record(*arrays) if codec == "h264" else _hevc_record(*arrays), tuple(sets))


def _avc_record(sequences: list[bytes], pictures: list[bytes]) -> bytes:
    first = h264.SequenceSet.parse(sequences[0])
    record = b"\1" + sequences[0][1:4] + bytes([255, 224 | len(sequences)]) + nal.join(sequences, 2)
    record += bytes([len(pictures)]) + nal.join(pictures, 2)
    if sequences[0][1] in h264.HIGH_PROFILES:
        record += bytes([252 | first.chroma, 240 + first.depth, 240 + first.depth, 0])
    return record


def _hevc_record(*arrays: list[bytes]) -> bytes:
    payload = nal.unescape(arrays[1][0])
    bits = Bits(payload, 20)
    extra_layers, is_nested = bits.take(3), bits.take()
    bits.take(96)
    layers = [(bits.take(), bits.take()) for _ in range(8 if extra_layers else 0)][:extra_layers]
    bits.take(sum(88 * has_profile + 8 * has_level for has_profile, has_level in layers))
    bits.number()
    chroma = bits.number()
    bits.take(chroma == 3)
    bits.skip_numbers(2)
    bits.skip_numbers(4 * bits.take())
    depths = [248 | bits.number() & 7 for _ in range(2)]
    layering = (extra_layers + 1) << 3 | is_nested << 2 | 3
    record = b"\1" + payload[3:15] + bytes([240, 0, 252, 252 | chroma & 3, *depths, 0, 0, layering])
    record += bytes([len(arrays)])
    for kind, units in zip(nal.PARAMETER_SETS["hevc"], arrays, strict=True):
        record += bytes([128 | kind]) + len(units).to_bytes(2) + nal.join(units, 2)
    return record


def as_splice_point(unit: Unit) -> Unit:
    """Make an HEVC slice that of a broken link, which still lets earlier pictures be shown."""
    if not 16 <= nal.unit_type("hevc", unit) <= HEVC_CRA or len(unit) < 3:
        return unit
    kind = HEVC_BLA_N_LP if nal.unit_type("hevc", unit) in HEVC_OPEN else unit[0] >> 1
    return bytes([kind << 1 | unit[0] & 1, unit[1], unit[2] & ~64]) + unit[3:]


def with_parameter_sets(units: list[Unit], config: Config) -> list[Unit]:
    """Let a keyframe stand alone, whichever configuration a player has after seeking."""
    return [*config.sets, *(unit for unit in units if unit not in config.sets)]


def cleaned(codec: str, units: list[Unit], keep_location: bool) -> list[Unit]:
    """Drop what must not be copied. A unit that is unchanged is the same object."""
    kept = []
    for unit in units:
        kind = nal.unit_type(codec, unit)
        if kind in MESSAGE_UNITS[codec] and not keep_location:
            unit = _without_private_data(unit, header=1 if codec == "h264" else 2)
        if unit and kind not in UNWANTED_UNITS[codec]:
            kept.append(unit)
    return kept


def _without_private_data(unit: Unit, header: int) -> Unit:
    """Drop makers' own messages, in which camcorders and dashcams write their position."""
    payload, at, kept, is_changed = nal.unescape(unit), header, [], False
    while at + 2 < len(payload):
        start, fields = at, []
        for _ in ("type", "size"):
            extra = len(payload) - at - len(payload[at:].lstrip(b"\xff"))
            fields.append(255 * extra + int.from_bytes(payload[at + extra : at + extra + 1]))
            at += extra + 1
        is_private = fields[0] == USER_DATA and not ENCODER_BANNER.match(payload, at)
        at += fields[1]
        kept += [] if is_private else [payload[start:at]]
        is_changed |= is_private
    if not is_changed:
        return unit
    return nal.escape(payload[:header] + b"".join(kept) + b"\x80") if kept else b""
