"""For testing a plugin: sample footage, hand-made segments, and a check in the real pipeline."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from vsum.api import Input, summarize
from vsum.base.arrays import Floats, Pixels
from vsum.engine import Engine
from vsum.host.plugin import ALTERNATIVES
from vsum.host.registry import Registry
from vsum.model.samples import Samples, pack_picture
from vsum.model.segment import Segment
from vsum.model.settings import Settings
from vsum.model.source import PacketIndex, Source
from vsum.output.summary import Summary
from vsum.output.writing import formats
from vsum.scoring.ranking import explain

__all__ = ["check", "footage", "segment"]


@cache
def footage() -> Path:
    """Return the recording of `vsum demo`, drawn once for this process. Do not change it."""
    from vsum.media import draw_demo

    folder = tempfile.mkdtemp(prefix="vsum-testing-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    draw_demo(path := Path(folder, "demo.mp4"))
    return path


def segment(
    start: float = 0.0,
    end: float | None = None,
    *,
    colour: tuple[int, int, int] = (128, 128, 128),
    pictures: Pixels | None = None,
    score: float = 0.0,
    **features: Any,
) -> Segment:
    """Make a segment with no footage behind it, to call a hook with. It lasts 5 s by default.

    It shows `pictures`, or else one of a plain `colour`. Other keywords are its features.
    """
    end = start + 5 if end is None else end
    pictures = np.full((1, 180, 320, 3), colour, np.uint8) if pictures is None else pictures
    count, height, width, _ = pictures.shape
    times, none = np.linspace(start, end, count, endpoint=False), np.zeros(0, np.int64)
    samples = Samples(np.arange(count), times, end, list(map(pack_picture, pictures)), {})
    index = PacketIndex(Fraction(1, 30), 0, none, none, none, none, none, True, False)
    source = Source(Path("made-up.mp4"), end, width, height, Fraction(30), "h264", False, "", index)
    numbers = {name: float(value) for name, value in features.items() if not np.ndim(value)}
    vectors = {name: np.asarray(value, float) for name, value in features.items() if np.ndim(value)}
    return Segment(source, start, end, score=score, evidence=_Given(numbers, vectors, samples))


@dataclass(frozen=True, eq=False)
class _Given:
    features: Mapping[str, float]
    vectors: Mapping[str, Floats]
    given: Samples

    @property
    def likeness(self) -> Floats | None:
        return self.vectors.get("embedding")

    def samples(self, start: float, end: float) -> Samples:
        return self.given.between(start, end)


def check(
    plugin: Input, inputs: Input | None = None, length: str | float | None = None, **options: Any
) -> Summary:
    """Summarize with a plugin, installed or a `.py` file, in every role that it has.

    Other keywords are its options. Raises `VsumError` if it breaks its contract, and
    `AssertionError` if its results are not repeatable. Leaves the cache alone.
    """
    handle = os.fspath(plugin)
    loaded = Registry(Settings(plugins=(handle,))).find(handle)
    roles = {ALTERNATIVES[hook]: handle for hook in loaded.hooks if hook in ALTERNATIVES}
    rankers = (roles.pop("ranker"),) if "ranker" in roles else ()
    chosen: dict[str, Any] = {"rankers": rankers, "plugins": (handle,), "cache": False, **roles}
    chosen["options"] = {loaded.name: options}
    first, second = (summarize(inputs or footage(), length, jobs=n, **chosen) for n in (1, 3))
    names = loaded.declares("FEATURES") if "vsum_features" in loaded.hooks else ()
    if _results(first, names) != _results(second, names):
        raise AssertionError(f"plugin {loaded.name} gave other results on a second run")
    explain(first.segments)
    with tempfile.TemporaryDirectory(prefix="vsum-testing-") as folder:
        for one, writer in formats(first.engine or Engine()):
            if (writer.name, writer.plugin.origin) == (loaded.name, loaded.origin):
                first.write(Path(folder, one.name + "".join(one.extensions[:1])), format=one.name)
    return first


def _results(summary: Summary, names: Sequence[str] | None) -> list[object]:
    """Reading features is also what makes their plugin run."""
    return [
        (one, [one.features.get(name) for name in (one.features if names is None else names)])
        for one in summary.segments
    ]
