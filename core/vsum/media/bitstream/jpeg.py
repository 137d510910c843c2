"""Taking the metadata out of a Motion JPEG frame, without touching its picture."""

import re

START, END, COMMENT = b"\xff\xd8\xff", 0xD9, 0xFE
METADATA, FRAME_HEADERS = {*range(0xE0, 0xF0), COMMENT}, (0xC0, 0xC1, 0xC2, 0xC3, 0xF7)
_MARKER = re.compile(b"\xff[^\x00\x01\xd0-\xd8\xff]")  # only those that a length follows
# Segments that decoders read: field order, offsets, colours, and the names of quirky encoders.
_FOR_DECODERS = re.compile(
    rb"JFIF\0|AVI[1D]|Adobe[^_]|ICC_PROFILE\0|\0{4}mjpg|LJIF|_JPSJPS_"
    rb"|CS=ITU601|Intel\(R\) JPEG Library|Metasoft MJPEG Codec|MULTISCOPE II"
)


def without_metadata(frame: bytes, height: int) -> bytes:
    """Blank Exif, XMP, IPTC, comments and makers' segments, and cut off what follows the picture.

    Nothing moves, since some headers hold offsets. A frame of `height` lines may be two fields.
    """
    data, at, lines = bytearray(frame), 0, 0
    while found := _MARKER.search(frame, at):
        marker, at = found[0][1], found.end()
        if marker == END:
            field = frame.find(START, at) if 0 < lines < height * 3 / 4 else -1
            if field < 0:
                return bytes(data[:at])
            data[at:field], at = bytes(field - at), field
            continue
        first, at = at + 2, at + max(int.from_bytes(frame[at : at + 2]), 2)
        if marker in FRAME_HEADERS:
            lines += int.from_bytes(frame[first + 1 : first + 3])
        elif marker in METADATA and not _FOR_DECODERS.match(frame, first):
            data[first - 3], data[first:at] = COMMENT, bytes(len(frame[first:at]))
    return bytes(data)
