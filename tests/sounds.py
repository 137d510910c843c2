"""Sounds for tests: a formant voice, clapping, wind and an engine, as arrays at `RATE`."""

from contextlib import suppress

import av
import numpy as np
from scipy import signal

RATE = 16000
VOWELS = [
    (730, 1090, 2440),
    (270, 2290, 3010),
    (530, 1840, 2480),
    (570, 840, 2410),
    (390, 1990, 2550),
]


def _resonant(sound, hertz, width):
    pole = np.exp(-np.pi * width / RATE)
    feedback = [1, -2 * pole * np.cos(2 * np.pi * hertz / RATE), pole**2]
    return signal.lfilter([sum(feedback)], feedback, sound)


def _levelled(sound):
    return 0.05 * sound / sound.std()


def voice(seconds, seed=0):
    """Return one phrase: syllables with no pause between them."""
    rng, syllables, pitch = np.random.default_rng(seed), [], 110 + 40 * (seed % 3)
    while sum(map(len, syllables)) < seconds * RATE:
        count = int(rng.uniform(0.13, 0.24) * RATE)
        hertz = pitch * np.linspace(*rng.uniform(0.85, 1.25, 2), count)
        pulses = np.diff(np.floor(np.cumsum(hertz) / RATE), prepend=0)
        source = signal.lfilter([1, -1], [1, -1.9, 0.9025], pulses) + rng.normal(0, 0.005, count)
        glide = np.linspace(0, 1, count)
        vowels = []
        for formants in rng.choice(VOWELS, 2):
            vowels.append(source)
            for formant in (*formants, 3500):
                vowels[-1] = _resonant(vowels[-1], formant, 60 + formant / 25)
        syllable = _levelled(vowels[0]) * (1 - glide) + _levelled(vowels[1]) * glide
        syllables.append(syllable * (0.08 + np.sin(np.pi * glide) ** 0.8) * rng.uniform(0.5, 1))
        if rng.random() < 0.3:
            hiss = signal.lfilter(
                *signal.butter(2, 3500, "high", fs=RATE), rng.normal(0, 0.01, 1100)
            )
            syllables.append(hiss * np.hanning(len(hiss)))
    return _levelled(np.concatenate(syllables)[: round(seconds * RATE)])


def clapping(seconds, seed=0):
    """Return from two to forty people clapping in a room."""
    rng, count = np.random.default_rng(seed), round(seconds * RATE)
    sound = np.zeros(count)
    for _ in range(int(np.exp(rng.uniform(0.7, 3.6)))):
        beats = np.cumsum(rng.normal(1, 0.08, int(8 * seconds))) * rng.uniform(0.17, 0.32)
        at = ((beats - rng.uniform(0.3, 0.7)) * RATE).astype(int)
        claps = np.isin(np.arange(count), at)
        claps = signal.lfilter([1], [1, -rng.uniform(0.975, 0.992)], claps) * rng.normal(size=count)
        hands = signal.iirpeak(rng.uniform(700, 2600), rng.uniform(1, 4), fs=RATE)
        sound += signal.lfilter(*hands, claps) * rng.lognormal(0, 0.6)
    echo = rng.normal(size=RATE // 2) * np.exp(-np.arange(RATE // 2) / rng.uniform(300, 2500))
    return _levelled(sound + signal.fftconvolve(sound, echo)[:count] * rng.uniform(0, 0.05))


def wind(seconds, seed=0):
    times = np.arange(round(seconds * RATE)) / RATE
    roar = signal.lfilter([1], [1, -0.95], np.random.default_rng(seed).normal(size=len(times)))
    return _levelled(roar * (1.5 + np.sin(2 * times) + 0.3 * np.sin(7 * times)))


def engine(seconds, seed=0):
    times = np.arange(round(seconds * RATE)) / RATE
    strokes = signal.sawtooth(2 * np.pi * (45 * times + 2 * np.sin(times)))
    return _levelled(strokes + np.random.default_rng(seed).normal(0, 0.1, len(times)))


def mixed(seconds, *placed):
    """Return a quiet room with each `(start, sound)` in it."""
    mix = np.random.default_rng(0).normal(0, 0.0005, round(seconds * RATE))
    for start, sound in placed:
        part = mix[round(start * RATE) :][: len(sound)]
        part += sound[: len(part)]
    return mix


def talk(seconds, seed=0, start=0.6):
    """Return the sound of phrases with pauses between them, and the span of each phrase."""
    rng, spans = np.random.default_rng(seed), []
    while (end := start + rng.uniform(1.2, 3.6)) < seconds:
        spans.append((start, end))
        start = end + rng.uniform(0.5, 1.0)
    phrases = [(a, voice(b - a, 3 * n + seed)) for n, (a, b) in enumerate(spans)]
    return mixed(seconds, *phrases), spans


def recorded(*tracks):
    """Return the options with which `make_video` records these sounds, one on each track."""

    def sound(times, track):
        return np.take(tracks[track], (times * RATE).round().astype(int), axis=0, mode="clip")

    return {"audio": "aac", "sample_rate": RATE, "tracks": len(tracks), "sound": sound}


def loudness_of(path):
    """Return the loudness and the true peak of a file's sound, by FFmpeg's `ebur128`."""
    with av.open(str(path)) as container:
        graph, tags = av.filter.Graph(), {}
        source = graph.add_abuffer(template=container.streams.audio[0])
        meter = graph.add("ebur128", "metadata=1:peak=true")
        graph.link_nodes(source, meter, graph.add("abuffersink")).configure()
        for frame in container.decode(audio=0):
            graph.push(frame)
            with suppress(av.BlockingIOError):
                tags = graph.pull().metadata
    return float(tags["lavfi.r128.I"]), 20 * np.log10(float(tags["lavfi.r128.true_peak"]))


def write_audio(path, sound, rate=RATE, codec="flac"):
    """Write an audio file of samples, or of a row of them for each channel. Return its path."""
    rows = np.atleast_2d(sound).astype(np.float32)
    layout = {1: "mono", 2: "stereo"}[len(rows)]
    frame = av.AudioFrame.from_ndarray(rows, "fltp", layout)
    frame.rate, frame.pts = rate, 0
    with av.open(f"file:{path}", "w") as output:
        stream = output.add_stream(codec, rate, layout=layout)
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return path
