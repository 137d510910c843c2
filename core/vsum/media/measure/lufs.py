"""Loudness and true peaks of stereo sound, as ITU-R BS.1770 and EBU R 128 define them."""

import math
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.filter import Graph

from vsum.base.arrays import Floats
from vsum.media.decode.music import music_batches
from vsum.media.decode.reader import Reader
from vsum.media.decode.sound import Sound, frame_of
from vsum.media.decode.stereo import RATE, stereo_batches

CELL = 240
"""Samples that are measured as one: 5 ms."""
CELLS_A_STEP, STEPS_A_BLOCK = 20, 4  # blocks of 400 ms begin every 100 ms
LOUDNESS_STEP = CELL * CELLS_A_STEP / RATE
SILENT_LUFS, RELATIVE_GATE, OFFSET = -70.0, 0.1, -0.691
OVERSAMPLING = 4
K_WEIGHTING = (  # a shelf and a high-pass, for 48 kHz
    "b0=1.53512486:b1=-2.69169619:b2=1.19839281:a0=1:a1=-1.69065929:a2=0.73248077:precision=f64",
    "b0=1:b1=-2:b2=1:a0=1:a1=-1.99004745:a2=0.99007225:precision=f64",
)


class Meter:
    """Takes sound in batches, and gives the weighted power and the true peak of each cell."""

    def __init__(self, *, peaks: bool = True) -> None:
        self._weighted = _Cells([("biquad", one) for one in K_WEIGHTING], CELL)
        faster = [("aresample", str(OVERSAMPLING * RATE))]
        self._oversampled = _Cells(faster, OVERSAMPLING * CELL) if peaks else None
        self._powers, self._peaks = [np.zeros(0, np.float32)], [np.zeros(0, np.float32)]

    def add(self, sound: Sound | None) -> None:
        for cells in self._weighted.filtered(sound):
            self._powers.append(np.einsum("ijk,ijk->j", cells, cells) / CELL)
        for cells in self._oversampled.filtered(sound) if self._oversampled else ():
            self._peaks.append(np.abs(cells).max(axis=2).max(axis=0))

    def finish(self) -> tuple[Floats, Floats]:
        self.add(None)
        return np.concatenate(self._powers), np.concatenate(self._peaks)


def footage_powers(reader: Reader, start: float, end: float) -> Floats:
    """Return the weighted power of each `LOUDNESS_STEP` of a range, as a film would play it."""
    return _powers(stereo_batches(reader, start, round((end - start) * RATE)))


def music_powers(path: Path, end: float) -> Floats:
    """Return the same for a file of music, from its beginning."""
    return _powers(music_batches(path, 0, end, RATE, "stereo"))


def _powers(batches: Iterable[Sound]) -> Floats:
    meter = Meter(peaks=False)
    for sound in batches:
        meter.add(sound)
    return in_steps(meter.finish()[0])


def in_steps(cells: Floats) -> Floats:
    padded = np.pad(cells, (0, -len(cells) % CELLS_A_STEP))
    steps: Floats = padded.reshape(-1, CELLS_A_STEP).mean(axis=1)
    return steps


def lufs(power: float) -> float:
    return max(OFFSET + 10 * math.log10(power), SILENT_LUFS) if power > 0 else SILENT_LUFS


def integrated_loudness(steps: Floats) -> float:
    """Return the LUFS of some steps' powers. Pauses do not count, and silence is -70."""
    size = min(STEPS_A_BLOCK, len(steps))
    blocks = np.convolve(steps, np.ones(size) / size, "valid") if size else steps
    if not len(heard := blocks[blocks > 10 ** ((SILENT_LUFS - OFFSET) / 10)]):
        return SILENT_LUFS
    return lufs(float(heard[heard > RELATIVE_GATE * heard.mean()].mean()))


class _Cells:
    """A chain of FFmpeg's filters, whose output is divided into cells of `size` samples."""

    def __init__(self, filters: list[tuple[str, str]], size: int) -> None:
        self._size, self._graph = size, (graph := Graph())
        graph.threads = 1
        batching = [("aformat", "fltp"), ("asetnsamples", f"n={200 * size}:p=0")]
        graph.link_nodes(
            graph.add_abuffer(None, RATE, "fltp", "stereo", time_base=Fraction(1, RATE)),
            *(graph.add(*one) for one in filters + batching),
            graph.add("abuffersink"),
        ).configure()

    def filtered(self, sound: Sound | None) -> list[Floats]:
        """Return what is ready, shaped (channels, cells, size). None ends the sound."""
        self._graph.push(None if sound is None else frame_of(sound, RATE, "stereo"))
        ready: list[Floats] = []
        while True:
            try:
                frame = self._graph.pull()
            except (av.BlockingIOError, av.EOFError):
                return ready
            samples = np.asarray(frame.to_ndarray(), np.float32)
            padded = np.pad(samples, [(0, 0), (0, -samples.shape[1] % self._size)])
            ready.append(padded.reshape(2, -1, self._size))
