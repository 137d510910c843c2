"""Pictures to vectors of their meaning, by DINOv2-small on ONNX Runtime."""

import threading
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path

import numpy as np
from PIL import Image

import vsum
from vsum_plugins.graphs import open_session
from vsum_plugins.rankers.semantic.published import DINOV2, FILE, find_weights
from vsum_plugins.rankers.semantic.weights import fit_positions, graph_weights

GRAPH = Path(__file__).with_name("dinov2.onnx")
WIDTH = 384
PATCH, PATCHES = 14, 112
"""A picture of any shape is cut into about this many patches: 196 by 112 pixels at 16:9."""
MEAN, DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)

_loaded: dict[str, "Embedder"] = {}
_loading = threading.Lock()


def embedder(folder: str, monitor: vsum.Monitor) -> "Embedder":
    """Return the embedder that all threads share. With no `folder`, the hub has the weights."""
    with _loading:
        if folder not in _loaded:
            _loaded[folder] = Embedder(DINOV2.verified(find_weights(folder, monitor), FILE))
        return _loaded[folder]


class Embedder:
    def __init__(self, weights: Path) -> None:
        tensors = graph_weights(weights)
        self._positions = cache(partial(fit_positions, tensors.pop("positions")))
        self._session = open_session(GRAPH, tensors)

    def embed(self, pictures: Iterable[vsum.Pixels]) -> vsum.Floats:
        """Return four vectors for each picture, shaped (count, 4, 384).

        They describe the whole picture, its middle, and the most and the least that any patch has
        of each quality, which notices a small subject.
        """
        return np.array([self._embed(picture) for picture in pictures]).reshape(-1, 4, WIDTH)

    def _embed(self, picture: vsum.Pixels) -> list[vsum.Floats]:
        pixels = model_input(picture)
        rows, columns = pixels.shape[2] // PATCH, pixels.shape[3] // PATCH
        inputs = {"picture": pixels, "positions": self._positions(rows, columns)}
        tokens = self._session.run(None, inputs)[0]
        top, left = round(rows * 0.27), round(columns * 0.27)
        middle = tokens[1:].reshape(rows, columns, -1)[top : rows - top, left : columns - left]
        patches = _unit(tokens[1:])
        return [_unit(tokens[0]), _unit(middle.mean(axis=(0, 1))), patches.max(0), patches.min(0)]


def _unit(vectors: vsum.Floats) -> vsum.Floats:
    units: vsum.Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return units


def model_input(picture: vsum.Pixels) -> vsum.Floats:
    height, width = picture.shape[:2]
    rows = min(max(round((PATCHES * height / width) ** 0.5), 4), PATCHES // 4)
    size = round(PATCHES / rows) * PATCH, rows * PATCH
    small = np.asarray(Image.fromarray(picture).resize(size, Image.Resampling.BICUBIC), np.float32)
    return np.ascontiguousarray(((small / 255 - MEAN) / DEVIATION).transpose(2, 0, 1)[None])
