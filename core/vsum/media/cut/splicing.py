"""Starting a copy at an open GOP of HEVC, by rewriting its keyframe as an IDR picture.

Marking it as a broken link is all that the standard asks. But FFmpeg 8 then drops frames if its
picture order is that of a frame before the join, and Firefox sees no keyframe in Matroska. An IDR
picture's order is 0, so the order is shifted in every slice until the next real one.
"""

from __future__ import annotations

from vsum.media.bitstream import hevc, nal
from vsum.media.bitstream.hevc_syntax import (
    IDR,
    Fields,
    Settings,
    read_header,
    settings_of,
    slice_start,
    with_header,
)
from vsum.media.bitstream.nal import Bits, Malformed, Unit
from vsum.media.bitstream.parameter_sets import SetsInForce


class Splicer:
    """Rewrites the packets of one run, in order. The slices of further layers cannot be shifted."""

    def __init__(self, extradata: bytes, *, has_layers: bool) -> None:
        self._sets, self._has_layers = SetsInForce("hevc", extradata), has_layers
        self._is_first, self._shift = True, 0

    def drop(self, units: list[Unit]) -> None:
        """Take note of a leading picture that is left out."""
        for unit in units:
            self._sets.read(unit)

    def rewrite(self, units: list[Unit]) -> list[Unit]:
        if not self._is_first:
            return list(map(self._shifted, units)) if self._shift else units
        self._is_first, units = False, list(map(hevc.as_splice_point, units))
        try:
            return units if self._has_layers else list(map(self._as_idr, units))
        except Malformed:
            self._shift = 0
            return units

    def _settings(self, unit: Unit) -> Settings | None:
        chain = self._sets.read(unit)
        if chain and nal.unit_type("hevc", unit) in IDR:
            self._shift, chain = 0, None
        return settings_of(*chain[1:]) if chain else None

    def _as_idr(self, unit: Unit) -> Unit:
        if not (sets := self._settings(unit)):
            return unit
        if sets["long_term listed"]:
            raise Malformed("the SPS names reference pictures by their order")
        values, data = read_header(unit, sets)
        self._shift = values.get("order", self._shift)
        return with_header(values | {"unit_header": IDR[1] << 9 | unit[1]}, sets, data)

    def _shifted(self, unit: Unit) -> Unit:
        if not (sets := self._settings(unit)):
            return unit
        if sets["long_term"]:
            values, data = read_header(unit, sets)
            for name in values:
                values[name] -= self._shift * name.startswith(("order", "long order"))
            return with_header(values, sets, data)
        # Only one field changes, and not in size, so the rest need not be read.
        start, rest = nal.parted(unit)
        fields = Fields({}, bits := Bits(start))
        if not slice_start(fields, sets):
            return unit
        size, old = sets["order_bits"], nal.digits(start)
        order = f"{(fields.values['order'] - self._shift) % (1 << size):0{size}b}"
        return nal.unit_of(old[: bits.at - size] + order + old[bits.at :]) + rest
