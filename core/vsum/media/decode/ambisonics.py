"""The sound of a 360° camera, whose channels are parts of a field and not loudspeakers."""

import numpy as np

from vsum.media.decode.reader import Reader
from vsum.media.decode.sound import Sound
from vsum.media.probing.boxes import SAMPLE_DESCRIPTIONS, boxes_in

CHANNELS = (4, 9, 16)  # of the first three orders
LARGEST_DESCRIPTION = 4096  # bytes


def is_ambisonic(reader: Reader, track: int) -> bool:
    """FFmpeg forgets an MP4's tag once it has decoded some AAC, so the box is looked for here."""
    layout = reader.audio_streams[track].codec_context.layout
    if layout.nb_channels not in CHANNELS:
        return False
    boxes = boxes_in(reader.path, SAMPLE_DESCRIPTIONS, LARGEST_DESCRIPTION) if reader.is_mp4 else []
    return layout.name.startswith("ambisonic") or any(b"SA3D" in box for box in boxes)


def as_stereo(field: Sound) -> Sound:
    """Return what two microphones hear, facing left and right. `field` is in AmbiX's order."""
    everywhere, leftwards = field[:2]
    stereo: Sound = np.stack([everywhere + leftwards, everywhere - leftwards]) / 2
    return stereo
