"""Reading a stretch of the first sound track, for analysis."""

import av
import numpy as np

from vsum.arrays import Floats
from vsum.media.container import playable_audio, read_only
from vsum.media.reader import Reader


def read_sound(reader: Reader, start: float, end: float, rate: int) -> Floats:
    """Return `start` to `end` as mono from -1 to 1, with silence wherever there is no sound."""
    sound = np.zeros(max(round((end - start) * rate), 0), np.float32)
    if not reader.source.has_sound or next(reader.packets(reader.gop_at(start)), None) is None:
        return sound
    audio = playable_audio(reader.container)[0]
    read_only(reader.container, audio)
    origin = reader.index.origin * reader.tick
    fifo, began = av.AudioFifo(), None
    try:
        for frame in reader.container.decode(audio):
            time = (frame.time or 0.0) - origin
            if time >= end or (began is not None and time < began):
                break
            if time + frame.samples / frame.sample_rate > start:
                began = time if began is None else began
                frame.pts = None
                fifo.write(frame)
    except (av.FFmpegError, ValueError):
        pass
    if began is None:
        return sound
    frames = av.AudioResampler("flt", "mono", rate).resample(fifo.read())
    heard = np.concatenate([np.zeros(0), *(frame.to_ndarray()[0] for frame in frames)])
    at = round((began - start) * rate)
    heard = heard[max(-at, 0) :][: max(len(sound) - max(at, 0), 0)]
    sound[max(at, 0) : max(at, 0) + len(heard)] = heard
    return sound
