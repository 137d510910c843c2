"""Describing any picture, so that one from outside the footage can be compared with it."""

from collections.abc import Sequence

import numpy as np

import vsum

VERSION = 1
"""Raise this when a description changes: they are cached."""
BINS = 12


def colours(picture: vsum.Pixels) -> vsum.Floats:
    """Return the root of a fine colour histogram: a unit vector that cropping hardly moves."""
    from PIL import Image

    small = Image.fromarray(picture).resize((48, 36), Image.Resampling.BOX).convert("YCbCr")
    values = np.asarray(small, np.float32).reshape(-1, 3)
    # Most real colours are near grey, so the bins are finest there.
    shares = np.column_stack([values[:, 0] / 256, (np.tanh((values[:, 1:] - 128.5) / 30) + 1) / 2])
    cells = (shares * BINS).astype(int).clip(0, BINS - 1) @ [BINS * BINS, BINS, 1]
    counts: vsum.Array = np.bincount(cells, minlength=BINS**3).reshape(BINS, BINS, BINS)
    blur = np.eye(BINS) + (np.eye(BINS, k=1) + np.eye(BINS, k=-1)) / 4
    for _ in range(3):
        counts = (counts @ blur).transpose(2, 0, 1)
    roots: vsum.Floats = np.sqrt(counts / counts.sum()).ravel().astype(np.float32)
    return roots


def sample_colours(footage: vsum.Footage) -> vsum.Columns:
    """Return the `colours` of every sample on offer, with the `row` of its segment."""

    def measure(batch: Sequence[vsum.Segment]) -> list[vsum.Columns]:
        return [{"colours": np.array([*map(colours, s.pictures())], np.float16)} for s in batch]

    return footage.scan(["colours", VERSION], footage.offered, "Comparing", measure)


def embedder(footage: vsum.Footage) -> vsum.Call | None:
    """Return the plugin that gives the footage its `embedding`, if one is switched on."""
    return next(iter(footage.calls("vsum_embed")), None)


def embed(call: vsum.Call, picture: vsum.Pixels, monitor: vsum.Monitor) -> vsum.Floats:
    vector: vsum.Floats = call.rows(call(monitor, pictures=picture[None]), 1, vectors=True)[0]
    return vector
