"""Removing from packets the metadata that a summary must not carry: above all, the location.

Cameras write their position into any place that decoders ignore. So only what is known to serve the
picture is kept, and no attempt is made to recognise a position.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from vsum.media.bitstream import av1, nal
from vsum.media.bitstream.nal import Unit

PICTURE_UNITS = {
    "h264": {*range(1, 9), 10, 13, 19},
    "hevc": {*nal.SLICES["hevc"], 32, 33, 34, 36, 39, 40},
    "av1": {1, 3, 4, 5, 6, 7},
}
# Removed even with --keep-location. Delimiters and the end of a stream do not belong in containers,
# and Dolby Vision's units would describe only the copied frames.
UNWANTED_UNITS = {"h264": (9, 11), "hevc": (35, 37, 62, 63), "av1": (av1.DELIMITER,)}
FILLER, REGISTERED, UNREGISTERED, FIRST_FREE_FORM = 3, 4, 5, 200  # types of SEI message
ABOUT_LAYERS = range(160, 182)
ENCODER_BANNER = re.compile(b".{16}x26[45]", re.DOTALL)  # decoders work around old versions by it
# ITU-T T.35's codes for captions and aspect, HDR10+, SL-HDR, film grain, HDR Vivid and LCEVC.
FOR_PLAYERS = re.compile(b"\xb5(\0[\x2f\x31\x3a\x3c]|\x58\x90)|\x26\0\x04|\xb4\0\x50")
AV1_REGISTERED, AV1_STANDARD, AV1_DOLBY = b"\4", (b"\1", b"\2", b"\3", b"\5"), b"\4\xb5\0\x3b"


@dataclass(frozen=True)
class MetadataFilter:
    """Removes metadata from the units of H.264, HEVC or AV1."""

    codec: str
    keep_location: bool
    keep_layers: bool = False

    def cleaned(self, units: Iterable[Unit]) -> list[Unit]:
        """A unit that is unchanged is the same object."""
        if self.codec == "av1":
            return list(filter(self._is_wanted_av1, units))
        return nal.without_sei(self.codec, filter(self._is_wanted_nal, units), self._drops_sei)

    def _is_wanted(self, kind: int) -> bool:
        if self.keep_location:
            return kind not in UNWANTED_UNITS[self.codec]
        return kind in PICTURE_UNITS[self.codec]

    def _is_wanted_nal(self, unit: Unit) -> bool:
        in_kept_layer = self.keep_layers or nal.is_base_layer(self.codec, unit)
        return in_kept_layer and self._is_wanted(nal.unit_type(self.codec, unit))

    def _drops_sei(self, kind: int, content: bytes) -> bool:
        if kind in ABOUT_LAYERS:
            return not self.keep_layers
        if self.keep_location:
            return False
        if kind in (REGISTERED, UNREGISTERED):
            return not (FOR_PLAYERS if kind == REGISTERED else ENCODER_BANNER).match(content)
        return kind == FILLER or kind >= FIRST_FREE_FORM

    def _is_wanted_av1(self, unit: Unit) -> bool:
        if av1.unit_type(unit) != av1.METADATA:
            return self._is_wanted(av1.unit_type(unit))
        content = av1.content(unit)
        is_known = content.startswith(AV1_STANDARD) or (
            content.startswith(AV1_REGISTERED) and FOR_PLAYERS.match(content, 1)
        )
        return bool(is_known) or (self.keep_location and not content.startswith(AV1_DOLBY))
