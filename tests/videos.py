"""Tiny real videos for tests. By default, every frame shows its own number."""

from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from vsum.base.threads import priority_kept

BITS = 12
_CONVERTER = VideoReformatter()
QUICK_SOUND = {"aac": {"aac_coder": "fast"}}


def numbered_picture(number, size=(160, 96), seed=0):
    """A drifting, colourful scene under a bar code of the frame's number, as RGB."""
    width, height = size
    y, x = (axis.astype(np.float32) for axis in np.ogrid[:height, :width])
    x, y = x * 160 / width + 1.5 * number, y * 96 / height
    phases = np.random.default_rng(seed).uniform(0, 6, 3)
    waves = [np.sin(x / (7 + 3 * c) + phases[c]) * np.cos(y / (9 - c) + c) for c in range(3)]
    picture = (128 + 90 * np.stack(waves, axis=-1)).astype(np.uint8)
    bits = number >> (np.arange(width) * BITS // width) & 1
    picture[: height // 4] = (30 + 195 * bits)[:, None]
    return picture


def number_in(picture):
    """Read the bar code back from a grey or RGB picture of any size."""
    height, width = picture.shape[:2]
    row = picture[height // 8].reshape(width, -1).mean(axis=1)
    return sum(int(row[(2 * bit + 1) * width // (2 * BITS)] > 128) << bit for bit in range(BITS))


def grey(frame):
    return _CONVERTER.reformat(frame, format="gray", threads=1).to_ndarray()


def frame_numbers(path):
    """The number on each frame of a file, in the order shown."""
    with av.open(f"file:{Path(path).absolute()}") as container:
        return [number_in(grey(frame)) for frame in container.decode(video=0)]


def warble(times, track=0):
    """A tone that never repeats, so that a stretch of it tells its own time."""
    phase = (500 + 300 * track) * times + 25 * np.sin(5 * times) + 30 * np.sin(1.3 * times)
    return 0.4 * np.sin(2 * np.pi * phase)


def make_video(
    path,
    seconds=4.0,
    *,
    size=(160, 96),
    rate=30,
    draw=None,
    first=0,
    times=None,
    start=0.0,
    codec="libx264",
    pix_fmt="yuv420p",
    gop=15,
    bframes=0,
    open_gop=False,
    params="",
    video=None,
    rotation=0,
    audio="aac",
    sound=warble,
    tracks=1,
    sample_rate=48000,
    layout="stereo",
    tags=None,
    format=None,
    options=None,
):
    """Write a video and return its path. The extension, or `format`, picks the container.

    `draw(number)` returns an RGB picture of `size`; numbers count from `first`. `times` gives each
    frame's time, for a variable rate, and `start` shifts picture and sound. `params` go to x264 or
    x265, `video` sets attributes of the encoder, and `options` go to the muxer. `audio=None` makes
    it silent; `sound(times, track)` returns samples from -1 to 1, or a column for each channel.
    """
    path, rate = Path(path), Fraction(rate)
    draw = draw or (lambda number: numbered_picture(number, size))
    tick = 1 / rate if times is None else Fraction(1, 90000)
    if times is None:
        times = [number / rate for number in range(round(seconds * rate))]
    with av.open(f"file:{path.absolute()}", "w", format, container_options=options or {}) as output:
        output.metadata.update(tags or {})
        settings = _encoder_options(codec, gop, bframes, open_gop, params)
        stream = output.add_stream(codec, rate, settings, time_base=tick)
        encoder = stream.codec_context
        encoder.width, encoder.height = size
        encoder.pix_fmt, encoder.thread_count = pix_fmt, 1
        for name, value in (video or {}).items():
            setattr(encoder, name, value)
        if rotation:
            stream.set_display_rotation(rotation)
        with priority_kept():
            encoder.open()
        voices = [
            output.add_stream(audio, sample_rate, QUICK_SOUND.get(audio), layout=layout)
            for _ in range(tracks if audio else 0)
        ]
        sample = 0
        for number, time in enumerate(times):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(draw(first + number)), "rgb24")
            frame.pts, frame.time_base = round((start + time) / tick), tick
            output.mux(stream.encode(frame))
            until = round((time + 1 / rate) * sample_rate)
            for track, voice in enumerate(voices if until > sample else []):
                wave = sound(np.arange(sample, until) / sample_rate, track)
                shape = voice.codec_context.layout.nb_channels, len(wave)
                planes = np.broadcast_to(wave.T, shape).astype(np.float32, order="C")
                chunk = av.AudioFrame.from_ndarray(planes, "fltp", layout)
                chunk.rate, chunk.time_base = sample_rate, Fraction(1, sample_rate)
                chunk.pts = sample + round(start * sample_rate)
                output.mux(voice.encode(chunk))
            sample = until
        for one in (stream, *voices):
            output.mux(one.encode(None))
    return path


def _encoder_options(codec, gop, bframes, open_gop, params):
    shape = f"keyint={gop}:min-keyint={gop}:scenecut=0:bframes={bframes}:b-adapt=0"
    shape = ":".join(filter(None, [shape, f"open-gop={int(open_gop)}", params]))
    if codec == "libx264":
        return {"preset": "superfast", "crf": "20", "x264-params": shape}
    if codec == "libx265":
        quiet = "log-level=none:pools=none:frame-threads=1"
        return {"preset": "ultrafast", "crf": "20", "x265-params": f"{quiet}:{shape}"}
    if codec == "libsvtav1":
        return {"preset": "12", "crf": "20", "g": str(gop), "svtav1-params": "lp=1"}
    if codec.startswith("libvpx"):
        fast = {"deadline": "realtime", "cpu-used": "8", "b": "400k"}
        return {**fast, "g": str(gop), "keyint_min": str(gop)}
    return {"g": str(gop), "bf": str(bframes), "b": "2M"}
