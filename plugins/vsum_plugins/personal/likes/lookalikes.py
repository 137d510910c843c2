"""How much each segment on offer resembles a moment or a picture."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

import vsum
from vsum_plugins.personal import appearance
from vsum_plugins.personal.places import Places, best_scores

UNRELATED, ALIKE = 0.3, 0.75
"""The likeness at which an opinion begins to count, and at which it counts in full."""
LOOKALIKE = 0.9
"""The favour of a perfect lookalike, so that the liked segment itself comes first."""
SAME_COLOURS, SAME_MEANING = 0.7, 0.2
"""The least that a picture must have in common with its best match."""
AS_GOOD, MOST_MATCHES = 0.04, 6


class Lookalikes:
    """A row is a place in `footage.offered`."""

    def __init__(self, footage: vsum.Footage) -> None:
        self._footage, self._places = footage, footage.once(Places)
        self._stand_ins: dict[tuple[int, float], list[int]] = {}

    def favour(self, opinions: Sequence[vsum.Opinion]) -> vsum.Floats:
        """Return each row's favour. Between a like and an unlike, the closer likeness decides."""
        signs = {
            row: opinion.sign
            for opinion in opinions
            if (source := self._places.sources.get(opinion.fingerprint))
            for row in self._of_moment(source, opinion.time)
        }
        if not signs:
            return np.zeros(len(self._footage.offered))
        rows, values = np.array(list(signs)), np.array(list(signs.values()))
        likeness = self._vectors @ self._vectors[rows].T
        strength = ((likeness.max(axis=1) - UNRELATED) / (ALIKE - UNRELATED)).clip(0, 1)
        favour: vsum.Floats = LOOKALIKE * strength * values[likeness.argmax(axis=1)]
        favour[rows] = values
        return favour

    def of_picture(
        self, picture: vsum.Pixels, found: Sequence[vsum.Segment] | None = None
    ) -> list[int]:
        """Return the rows that look most like a picture, the best first. There may be none.

        `found` is what a search for it gave, if there was one.
        """
        offered, seen = self._footage.offered, self._footage.once(appearance.sample_colours)
        shared, wanted = np.zeros(len(offered)), appearance.colours(picture)
        np.maximum.at(shared, seen["row"], np.einsum("ij,j", seen["colours"], wanted))
        close = shared >= SAME_COLOURS
        if found is not None:
            scores = best_scores(offered, found)
            close, shared = scores > 0, scores + shared / 2
        elif embedder := appearance.embedder(self._footage):
            vectors = np.array([segment.vectors["embedding"] for segment in offered])
            vector = appearance.embed(embedder, picture, self._footage.monitor)
            meaning = vectors @ vector / np.linalg.norm(vectors, axis=1) / np.linalg.norm(vector)
            close, shared = meaning >= SAME_MEANING, meaning + shared / 2
        best = np.argsort(-np.where(close, shared, -np.inf), kind="stable")[:MOST_MATCHES].tolist()
        return [row for row in best if close[row] and shared[row] >= shared[best[0]] - AS_GOOD]

    def _of_moment(self, source: vsum.Source, time: float) -> list[int]:
        """A moment that is not on offer has no features, so what looks like it stands in."""
        if (row := int(self._places.rows_at([source.offset + time])[0])) >= 0:
            return [row]
        if (key := (source.number, time)) not in self._stand_ins:
            picture = self._places.segment_at(source, time).pictures()[0]
            self._stand_ins[key] = self.of_picture(picture)
        return self._stand_ins[key]

    @cached_property
    def _vectors(self) -> vsum.Floats:
        return vsum.looks(self._footage.offered)
