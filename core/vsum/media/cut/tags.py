"""The tags that a summary keeps, and names for all of the footage that it leaves out."""

from collections.abc import Sequence

from av.stream import Disposition

from vsum.media.cut.source_video import SourceVideo
from vsum.media.cut.target import TargetVideo
from vsum.media.decode.reader import Reader
from vsum.media.probing import camera
from vsum.model.subtitles import TextTrack

LOCATION = "the location (--keep-location keeps it)"
SECOND_VIEW = "the second view of 3D video (only an MP4 or MOV that is all copied keeps it)"


def kept_tags(reader: Reader, keep_location: bool) -> dict[str, str]:
    """Return only tags that are known to be harmless: any other may hold a location."""
    tags = {}
    if not reader.source.is_photo and (recorded := reader.source.recorded):
        created = camera.tags_of(reader).get("creation_time", "")
        tags["creation_time"] = created if created >= str(camera.FIRST_REAL_YEAR) else recorded
        tags["date"] = recorded  # this one keeps the time zone
    if keep_location and (place := camera.location(reader)):
        tags["location"] = place
    return tags


def dropped_tracks(reader: Reader, keep_location: bool, texts: Sequence[TextTrack]) -> list[str]:
    streams = reader.container.streams
    others = [stream for stream in streams.video if stream.index != reader.stream.index]
    covers = [stream for stream in others if stream.disposition & Disposition.attached_pic]
    timecodes = [stream for stream in streams.data if "timecode" in stream.metadata]
    unused = {one.index for one in reader.text_streams} - {track.stream for track in texts}
    present = {
        "other video tracks": len(others) > len(covers),
        "cover art": covers,
        "sound that cannot be decoded": len(streams.audio) > len(reader.audio_streams),
        "subtitles that are pictures": len(streams.subtitles) > len(reader.text_streams),
        "text tracks that are not used as subtitles": unused,
        "telemetry and other data tracks": len(streams.data) > len(timecodes),
        "the timecode": reader.source.timecode,
        "chapters": reader.container.chapters(),
        LOCATION: not keep_location and camera.location(reader),
    }
    return [name for name, is_present in present.items() if is_present]


def dropped_from_picture(video: SourceVideo, target: TargetVideo, is_all_copied: bool) -> list[str]:
    picture, side_data, spatial = video.picture, video.side_data_names, video.spatial
    has_alpha = picture.pix_fmt.startswith("yuva")
    is_hdr, keeps_hdr = picture.colour.is_hdr, target.picture.colour.is_hdr
    keeps_light = target.copies or target.codec in ("h264", "hevc")
    present = {
        "Dolby Vision": side_data & {"DOVI_RPU_BUFFER", "DOVI_METADATA"},
        "HDR10+": "DYNAMIC_HDR_PLUS" in side_data and not is_all_copied,
        "HDR (mapped to ordinary colours)": is_hdr and not keeps_hdr,
        "HDR mastering data": picture.light and not keeps_light,
        "interlacing": picture.interlaced and not target.picture.interlaced,
        "the 360° projection": spatial.projection and not target.spatial.projection,
        "3D tags": spatial.packing and not target.spatial.packing,
        SECOND_VIEW: spatial.layered and not target.spatial.layered and not has_alpha,
        "transparency": spatial.layered and has_alpha,
    }
    return [name for name, is_present in present.items() if is_present]
