"""Describing any picture, so that one from outside the footage can be compared with it."""

from collections.abc import Sequence

import numpy as np

from vsum.arrays import Floats, Pixels
from vsum.cache import Entry
from vsum.engine import Engine
from vsum.personal.scan import scan
from vsum.plugin import Plugin
from vsum.segment import Segment

VERSION = 1
"""Raise this when a description changes: they are cached."""
BINS = 12


def colours(picture: Pixels) -> Floats:
    """Return the root of a fine colour histogram: a unit vector that cropping hardly moves."""
    from PIL import Image

    small = Image.fromarray(picture).resize((48, 36), Image.Resampling.BOX).convert("YCbCr")
    values = np.asarray(small, np.float32).reshape(-1, 3)
    # Most real colours are near grey, so the bins are finest there.
    shares = np.column_stack([values[:, 0] / 256, (np.tanh((values[:, 1:] - 128.5) / 30) + 1) / 2])
    cells = (shares * BINS).astype(int).clip(0, BINS - 1) @ [BINS * BINS, BINS, 1]
    counts: Floats = np.bincount(cells, minlength=BINS**3).reshape(BINS, BINS, BINS).astype(float)
    blur = np.eye(BINS) + (np.eye(BINS, k=1) + np.eye(BINS, k=-1)) / 4
    for _ in range(3):
        counts = (counts @ blur).transpose(2, 0, 1)
    roots: Floats = np.sqrt(counts / counts.sum()).ravel().astype(np.float32)
    return roots


def sample_colours(engine: Engine, offered: Sequence[Segment]) -> Entry:
    """Return the `colours` of every sample on offer, with the `row` of its segment."""

    def measure(batch: Sequence[Segment]) -> list[Entry]:
        return [{"colours": np.array([*map(colours, s.pictures())], np.float16)} for s in batch]

    return scan(engine, offered, f"colours {VERSION}", "Comparing", measure)


def embedder(engine: Engine) -> Plugin | None:
    """Return the plugin that gives the footage its `embedding`, if one is switched on."""
    return next(iter(engine.registry.active("vsum_embed")), None)


def embed(engine: Engine, plugin: Plugin, picture: Pixels) -> Floats:
    vectors = plugin.call("vsum_embed", engine.monitor, pictures=picture[None])
    vector: Floats = plugin.rows("vsum_embed", vectors, 1, vectors=True)[0]
    return vector
