"""A stand-in for SigLIP, which knows only colours."""

import numpy as np

from tests.plugins.personal.scenes import COLOURS
from vsum_plugins.search import checkpoint, vocabulary
from vsum_plugins.search.published import SIGLIP
from vsum_plugins.search.weights import WIDTH

NAMES = ["red", "green", "blue", "yellow", "purple", "cyan", "white spot", "zebra"]
"""The first are the colours of the scenes in `tests.plugins.personal.scenes`."""


class Pictures:
    def __init__(self):
        self.count = 0

    def embed(self, pictures):
        vectors = np.zeros((len(pictures), WIDTH), np.float32)
        hues = COLOURS / np.linalg.norm(COLOURS, axis=1, keepdims=True)
        for vector, picture in zip(vectors, pictures, strict=True):
            vector[(hues @ picture.mean(axis=(0, 1))).argmax()] = 1
            vector[NAMES.index("white spot")] = (picture.min(axis=2) > 235).any()
        self.count += len(pictures)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


class Texts:
    calibration = np.array([20, -15], np.float32)

    def embed(self, texts):
        rows = [NAMES.index(text.removeprefix("a photo of ")) for text in texts]
        return np.eye(WIDTH, dtype=np.float32)[rows]

    def logits(self, products):
        return 20 * products - 15


def install(monkeypatch):
    """Put the stand-in in SigLIP's place, for one test. Return its tower for pictures."""
    pictures = Pictures()
    for name, value in {"folder": SIGLIP, "pictures": pictures, "texts": Texts()}.items():
        monkeypatch.setattr(checkpoint.Checkpoint, name, value)
    monkeypatch.setattr(checkpoint.Checkpoint, "identity", "stand-in")
    monkeypatch.setattr(type(SIGLIP), "find", lambda *arguments: None)
    monkeypatch.setattr(vocabulary, "phrases", lambda: NAMES)
    return pictures
