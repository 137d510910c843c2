"""Telling what a file is: by its extension or, for a summary, by its mark."""

from pathlib import Path

_VIDEOS = """
    .264 .265 .3g2 .3gp .asf .avi .dav .divx .dv .f4v .flv .h264 .h265 .hevc .ivf .m2t .m2ts .m2v
    .m4v .mkv .mod .mov .mp4 .mpeg .mpg .mts .mxf .nut .obu .ogv .qt .rm .rmvb .tod .ts .vob .webm
    .wmv .wtv .y4m
"""
VIDEO_EXTENSIONS = frozenset(_VIDEOS.split())
_PHOTOS = ".avif .bmp .heic .heif .hif .jfif .jpe .jpeg .jpg .png .tif .tiff .webp"
_OTHER_PHOTOS = ".arw .cr2 .cr3 .dng .gpr .insp .jxl .nef .orf .pef .raf .rw2 .srw"
USABLE_PHOTO_EXTENSIONS = frozenset(_PHOTOS.split())
PHOTO_EXTENSIONS = USABLE_PHOTO_EXTENSIONS | frozenset(_OTHER_PHOTOS.split())
UNSTITCHED_EXTENSIONS = frozenset({".insv"})
RECORDING_EXTENSIONS = (
    VIDEO_EXTENSIONS | UNSTITCHED_EXTENSIONS | {".360", ".braw", ".lrf", ".lrv", ".r3d"}
)
LIST_EXTENSIONS = (".json", ".csv", ".tsv")
SUMMARY_MARK = "Summarized by vsum"
"""In the header of every video and contact sheet that vsum writes, within its first
`HEADER_BYTES`."""
HEADER_BYTES = 16384


def is_summary(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb", buffering=0) as file:
            return SUMMARY_MARK.encode() in file.read(HEADER_BYTES)
    except OSError:
        return False  # probing will say why
