"""What a summary says about itself, and what of the footage it cannot carry."""

from __future__ import annotations

from av.stream import Disposition

from vsum.media.cut.target import Footage, Target
from vsum.media.decode.reader import Reader
from vsum.media.probing import camera
from vsum.media.probing.container import playable_audio

LOCATION = "the location (--keep-location keeps it)"
SECOND_VIEW = "the second view of 3D video (only an MP4 or MOV that is all copied keeps it)"


def kept_tags(reader: Reader, keep_location: bool) -> dict[str, str]:
    """Return only tags that are known to be harmless: a place can hide in any other."""
    tags = {}
    if recorded := reader.source.recorded:
        created = camera.tags_of(reader.container).get("creation_time", "")
        tags["creation_time"] = created if created >= str(camera.FIRST_REAL_YEAR) else recorded
        tags["date"] = recorded  # this one keeps the time zone
    if keep_location and (place := camera.location(reader.container)):
        tags["location"] = place
    return tags


def dropped_tracks(reader: Reader, keep_location: bool) -> list[str]:
    container = reader.container
    streams = container.streams
    others = [stream for stream in streams.video if stream.index != reader.stream.index]
    covers = [stream for stream in others if stream.disposition & Disposition.attached_pic]
    timecodes = [stream for stream in streams.data if "timecode" in stream.metadata]
    present = {
        "other video tracks": len(others) > len(covers),
        "cover art": covers,
        "sound that cannot be decoded": len(streams.audio) > len(playable_audio(container)),
        "subtitles": streams.subtitles,
        "telemetry and other data tracks": len(streams.data) > len(timecodes),
        "the timecode": reader.source.timecode,
        "chapters": container.chapters(),
        LOCATION: not keep_location and camera.location(container),
    }
    return [name for name, is_present in present.items() if is_present]


def dropped_from_picture(footage: Footage, target: Target, is_all_copied: bool) -> list[str]:
    look, notes, spatial = footage.look, footage.frame_notes, footage.spatial
    has_alpha = look.pixels.startswith("yuva")
    keeps_light = target.copies or target.codec in ("h264", "hevc")
    present = {
        "Dolby Vision": notes & {"DOVI_RPU_BUFFER", "DOVI_METADATA"},
        "HDR10+": "DYNAMIC_HDR_PLUS" in notes and not is_all_copied,
        "HDR (mapped to match the other footage)": look.colour.is_hdr
        and not target.look.colour.is_hdr,
        "HDR mastering data": look.light and not keeps_light,
        "interlacing": look.interlaced and not target.look.interlaced,
        "the 360° projection": spatial.projection and not target.spatial.projection,
        "3D tags": spatial.packing and not target.spatial.packing,
        SECOND_VIEW: spatial.layered and not target.spatial.layered and not has_alpha,
        "transparency": spatial.layered and has_alpha,
    }
    return [name for name, is_present in present.items() if is_present]
