"""Knowing a recording again after it was moved, renamed, tagged or recorded further."""

import hashlib

from vsum.model.source import Source

UNFINISHED = 2
"""Packets at the end of a file that is still being written, which may yet change."""


def recording_id(source: Source, packets: int | None = None) -> str:
    """Name a recording by its first video packet, and the sizes of all the others so far."""
    sizes = source.index.sizes[: -UNFINISHED if packets is None else packets]
    digest = hashlib.blake2b(sizes.astype("<i4").tobytes(), digest_size=6).hexdigest()
    return f"{source.index.first_digest}-{len(sizes)}-{digest}"


def is_recording(source: Source, id: str) -> bool:
    """Whether a source holds all of the recording that `recording_id` once named."""
    first, _, rest = id.partition("-")
    packets = rest.partition("-")[0]
    if first != source.index.first_digest or not packets.isdecimal() or len(packets) > 12:
        return False
    return recording_id(source, int(packets)) == id
