"""A few words on what each view shows, from `vocabulary.txt`, where the model is sure of them."""

from functools import cache
from pathlib import Path

import numpy as np

import vsum
from vsum_plugins.search.checkpoint import Checkpoint
from vsum_plugins.search.index import Index
from vsum_plugins.search.published import PUBLISHED
from vsum_plugins.search.towers import TextTower

SHIPPED = Path(__file__).with_name("vocabulary.npz")
"""What `embedded` gives with the usual model, which then need not be here."""
SURE, BEHIND_THE_BEST, MOST_WORDS = -3.7, 1.3, 3
"""The least log odds of a word, and the most by which it may trail the best."""


@cache
def phrases() -> list[str]:
    lines = Path(__file__).with_name("vocabulary.txt").read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def embedded(texts: TextTower) -> vsum.Columns:
    vectors = texts.embed(f"a photo of {phrase}" for phrase in phrases()).astype(np.float16)
    return {"phrases": np.array(phrases()), "vectors": vectors, "calibration": texts.calibration}


class Vocabulary:
    def __init__(self, checkpoint: Checkpoint, services: vsum.Services) -> None:
        if checkpoint.identity == PUBLISHED:
            entry = _shipped()
        else:
            key = "vocabulary", phrases(), *checkpoint.key
            entry = services.remember(key, lambda: embedded(checkpoint.texts), hold=True)
        scale, self._bias = entry["calibration"]
        self._phrases, self._vectors = entry["phrases"], scale * entry["vectors"].astype(np.float32)

    def logits(self, vectors: vsum.Floats) -> vsum.Floats:
        """Return the log odds of each phrase, for each picture's vector."""
        logits: vsum.Floats = vectors @ self._vectors.T + self._bias
        return logits

    def spans(self, index: Index) -> list[vsum.Span]:
        """Return a span for each view that has words, with the surest first in its text."""
        logits, spans = self.logits(index.vectors), []
        for start, end, own in zip(index.starts.tolist(), index.ends.tolist(), logits, strict=True):
            sure = np.flatnonzero(own >= max(SURE, own.max() - BEHIND_THE_BEST))
            if words := self._phrases[sure[np.argsort(-own[sure])][:MOST_WORDS]].tolist():
                spans.append(vsum.Span(start, end, text=", ".join(words)))
        return spans


@cache
def _shipped() -> vsum.Columns:
    with np.load(SHIPPED) as file:
        return dict(file)
