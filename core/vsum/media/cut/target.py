"""Choosing the codec and the form of the summary's picture."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from av.video.format import VideoFormat

from vsum.base.errors import VsumError
from vsum.media.bitstream.hevc_syntax import Settings
from vsum.media.cut.picture_format import ASPECT_TOLERANCE, BT709, LIMITED_RANGE, RGB, Look
from vsum.media.cut.spatial import FLAT, IN_HALVES, STEREO_MODES, Spatial, shared
from vsum.media.decode.reader import Reader
from vsum.media.probing.container import fraction
from vsum.model.settings import WriteSettings
from vsum.model.source import Source

# What each container carries in a way that ordinary players take.
CODECS = {
    "mp4": {"h264", "hevc", "av1", "vp9"},
    "mov": {"h264", "hevc", "prores", "dnxhd", "mjpeg", "dvvideo"},
    "mkv": {"h264", "hevc", "av1", "vp9", "vp8", "prores", "mjpeg"},
    "webm": {"av1", "vp9", "vp8"},
}
MATROSKA = ("mkv", "webm")
_PLANAR = [f"yuv{chroma}p{depth}" for depth in ("", "10le") for chroma in (420, 422, 444)]
PIXEL_FORMATS = {
    "h264": _PLANAR,
    "hevc": _PLANAR,
    "vp9": _PLANAR[:3],  # PyAV's libvpx is built for 8 bits
    "av1": ["yuv420p", "yuv420p10le"],
    "vp8": ["yuv420p"],
}
SMALLEST_SIDE = 64  # for the encoders of HEVC and AV1
SHORTEST_HEIGHT = 16


@dataclass(frozen=True)
class Footage:
    """What the writer needs to know about a source, beyond what probing found."""

    source: Source
    look: Look
    reordering: int
    """How many frames a decoder holds back."""
    profile: str
    is_hvc1: bool
    """Whether it is HEVC as Apple's players take it."""
    field_order: int
    coded_aspect: Fraction
    """The pixels' aspect in the packets themselves, which the container may overrule."""
    frame_notes: frozenset[str]
    """The kinds of side data on its first frame."""
    spatial: Spatial

    @classmethod
    def read(cls, reader: Reader) -> Footage:
        frame = next(reader.frames(0, reader.source.duration), None)
        if frame is None:
            raise VsumError(f"{reader.source.path}: no frame of its video can be decoded")
        decoder = reader.stream.codec_context
        return cls(
            reader.source,
            Look.of(frame, reader.stream),
            decoder.reorder_depth,
            decoder.profile or "",
            "mp4" in reader.container.format.name and decoder.codec_tag in ("hvc1", "dvh1"),
            decoder.field_order,
            fraction(decoder.sample_aspect_ratio)
            if reader.source.codec in ("h264", "hevc")
            else Fraction(1),
            frozenset(kind.name for kind in frame.side_data.keys()),  # noqa: SIM118
            Spatial.of(frame, reader),
        )

    def joins(self, codec: str, look: Look) -> bool:
        return self.source.codec == codec and self.look.matches(look)


@dataclass(frozen=True)
class Target:
    codec: str
    look: Look
    lead: Footage
    """The source that the summary is modelled on."""
    copies: bool
    reordering: int
    for_sharing: bool = False
    spatial: Spatial = FLAT
    host: Settings | None = None
    """The settings of the copied HEVC that encoded frames are to share."""
    smallest_block: int = 16
    """Otherwise, the multiple to which HEVC's encoder pads the picture."""

    @property
    def rate(self) -> Fraction:
        return self.lead.source.rate

    @property
    def can_encode(self) -> bool:
        look = self.look
        takes_odd_sizes = self.codec in ("vp8", "vp9") or "444" in look.pixels
        return (
            (takes_odd_sizes or not (look.width % 2 or look.height % 2))
            and look.pixels in PIXEL_FORMATS.get(self.codec, ())
            and (self.codec not in ("hevc", "av1") or min(look.width, look.height) >= SMALLEST_SIDE)
            and (not look.interlaced or (self.codec == "h264" and look.height % 4 == 0))
        )


def lead_footage(seconds: Mapping[Source, float], footage: Mapping[Source, Footage]) -> Footage:
    """Return the first source of the kind that fills most of the summary."""
    kinds: list[tuple[Footage, list[float]]] = []
    for source, one in footage.items():
        kind = next((kind for kind in kinds if one.joins(kind[0].source.codec, kind[0].look)), None)
        if kind is None:
            kinds.append(kind := (one, []))
        kind[1].append(seconds[source])
    return max(kinds, key=lambda kind: round(sum(kind[1]), 2))[0]


def copying_target(
    lead: Footage, footage: Mapping[Source, Footage], container: str, settings: WriteSettings
) -> Target | None:
    """Return a target that the lead's packets can be copied into, if there is one."""
    codec = lead.source.codec
    if settings.reencode or codec not in CODECS[container] or _scale(lead.look, settings) < 1:
        return None
    copied = [one for one in footage.values() if one.joins(codec, lead.look)]
    if container in MATROSKA and any(
        abs(one.coded_aspect / one.look.aspect - 1) > ASPECT_TOLERANCE for one in copied
    ):
        return None  # PyAV 18 cannot write an aspect into Matroska's own header
    reordering = max(one.reordering for one in copied)
    return Target(codec, lead.look, lead, copies=True, reordering=reordering)


def encoding_target(lead: Footage, container: str, settings: WriteSettings) -> Target:
    """Return the most widely played codec that keeps the lead's depth, size and interlacing."""
    look, scale = lead.look, _scale(lead.look, settings)
    is_odd = scale == 1 and bool(look.width % 2 or look.height % 2)
    is_deep = look.depth > 8 and min(look.width, look.height) * scale >= SMALLEST_SIDE
    keeps_odd = is_odd and look.depth <= 8 and container != "mov" and not settings.reencode
    if container == "webm" or keeps_odd:
        codec = "av1" if is_deep else "vp9"
        width = look.width if look.aspect == 1 else _multiple(look.width * look.aspect, 2)
        look = replace(look, width=width, aspect=Fraction(1), interlaced=False)
    else:
        codec = "hevc" if is_deep and not look.interlaced else "h264"
    if scale < 1 or codec != "vp9":
        lines = 4 if look.interlaced else 2
        width, height = _multiple(look.width * scale, 2), _multiple(look.height * scale, lines)
        look = replace(look, width=width, height=height)
    pixels = VideoFormat(look.pixels)
    if pixels.is_rgb or pixels.has_palette or look.colour.matrix == RGB:
        look = replace(look, colour=replace(look.colour, matrix=BT709, range=LIMITED_RANGE))
    look = replace(look, pixels="yuv420p10le" if look.depth > 8 and codec != "vp9" else "yuv420p")
    return Target(codec, look, lead, copies=False, reordering=2, for_sharing=scale < 1)


def kept_spatial(target: Target, footage: Iterable[Footage], container: str) -> Spatial:
    """Return the 360° and 3D tags that are true of every frame, and that the container can hold."""
    lead, footage = target.lead, list(footage)
    if not all(one.look.fills(lead.look) for one in footage):  # bars would be part of the scene
        return FLAT
    kept = shared([one.spatial for one in (lead, *footage)])
    if container in MATROSKA:  # whose packing comes with a display size, which FFmpeg makes up
        is_intact = container == "mkv" and target.copies
        can_pack = target.look.aspect == 1 and (kept.packing in IN_HALVES or is_intact)
    else:
        can_pack = kept.packing in STEREO_MODES
    if kept.packing and not can_pack:  # a projection is of one view
        return FLAT
    return replace(kept, projection=b"") if kept.is_mesh and container in MATROSKA else kept


def _scale(look: Look, settings: WriteSettings) -> Fraction:
    """Return how much smaller the picture is to be. It is never enlarged."""
    shown = look.width * look.aspect if look.is_turned else Fraction(look.height)
    if settings.height is None:
        return Fraction(1)
    return min(max(settings.height, SHORTEST_HEIGHT) / shown, Fraction(1))


def _multiple(size: Fraction, step: int) -> int:
    return max(int(size / step + Fraction(1, 2)), 1) * step
