"""Starting a copy at an open GOP of HEVC, by rewriting its keyframe as an IDR picture.

The standard only asks that it be marked as a broken link (BLA). But FFmpeg 8 then drops frames if
its picture order equals that of a frame before the join, and Firefox sees no keyframe in Matroska.
An IDR picture's order is 0, so the order is shifted in every slice until the next real IDR picture.
"""

from vsum.media.bitstream import hevc, hevc_syntax, nal
from vsum.media.bitstream.hevc_syntax import IDR, Fields, HevcParameters, read_header, with_header
from vsum.media.bitstream.nal import Bits, Malformed, Unit
from vsum.media.bitstream.parameter_sets import SetsInForce

BLA_N_LP, NO_PRIOR_OUTPUT = 18, 64


class HevcIdrRewriter:
    """Takes the packets of one run, in order. With several layers, it only marks a broken link."""

    def __init__(self, extradata: bytes, *, has_layers: bool) -> None:
        self._sets, self._has_layers = SetsInForce("hevc", extradata), has_layers
        self._is_first, self._shift = True, 0

    def drop(self, units: list[Unit]) -> None:
        """Take note of a leading picture that is left out."""
        self._sets.read_all(units)

    def rewrite(self, units: list[Unit]) -> list[Unit]:
        if not self._is_first:
            return list(map(self._shifted, units)) if self._shift else units
        self._is_first, units = False, list(map(_as_broken_link, units))
        try:
            return units if self._has_layers else list(map(self._as_idr, units))
        except Malformed:
            self._shift = 0
            return units

    def _parameters(self, unit: Unit) -> HevcParameters | None:
        """Return None for a unit that needs no change: one that is no slice, or is IDR already."""
        chain = self._sets.read(unit)
        if chain and nal.unit_type("hevc", unit) in IDR:
            self._shift, chain = 0, None
        return hevc_syntax.parameters_of(*chain[1:]) if chain else None

    def _as_idr(self, unit: Unit) -> Unit:
        if not (sets := self._parameters(unit)):
            return unit
        if sets["long_term listed"]:
            raise Malformed("the SPS names reference pictures by their order")
        values, data = read_header(unit, sets)
        self._shift = values.get("order", self._shift)
        return with_header(values | {"unit_header": IDR[1] << 9 | unit[1]}, sets, data)

    def _shifted(self, unit: Unit) -> Unit:
        if not (sets := self._parameters(unit)):
            return unit
        if sets["long_term"]:
            values, data = read_header(unit, sets)
            for name in values:
                values[name] -= self._shift * name.startswith(("order", "long order"))
            return with_header(values, sets, data)
        # Only one field changes, and not in size, so the rest need not be read.
        fields = Fields(bits := Bits(nal.unescape(unit[: nal.SLICE_START + 1])))
        if not hevc_syntax.slice_start(fields, sets):
            return unit
        order = nal.binary(fields["order"] - self._shift, sets["order_bits"])
        return nal.edited_slice(unit, (bits.at - len(order), bits.at, order))


def _as_broken_link(unit: Unit) -> Unit:
    """Mark an open GOP's keyframe as a BLA, and let the pictures before any keyframe be shown."""
    kind = nal.unit_type("hevc", unit)
    if kind not in hevc.OPEN + hevc.CLOSED or len(unit) < 3 or not nal.is_base_layer("hevc", unit):
        return unit
    kind = BLA_N_LP if kind in hevc.OPEN else kind
    return bytes([kind << 1, unit[1], unit[2] & ~NO_PRIOR_OUTPUT]) + unit[3:]
