"""More like this, less like that: how much each segment resembles what was marked."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from vsum.arrays import Floats, Ints, Pixels
from vsum.cache import Entry
from vsum.footage import Footage
from vsum.likeness import looks
from vsum.personal import appearance
from vsum.personal.tastes import Mark
from vsum.segment import Segment
from vsum.source import EDGE, Source

UNRELATED, ALIKE = 0.3, 0.75
"""The likeness at which a mark begins to count, and at which it counts in full."""
LOOKALIKE = 0.9
"""The favour of a perfect lookalike, so that the marked segment itself comes first."""
SAME_COLOURS, SAME_MEANING = 0.7, 0.2
"""The least that a picture must have in common with its best match."""
AS_GOOD, MOST_MATCHES = 0.04, 6


class Likes:
    """A row is a place in `footage.offered`."""

    def __init__(self, footage: Footage) -> None:
        self._footage = footage
        self._starts = np.array([segment.position for segment in footage.offered])
        self._ends = self._starts + [segment.duration for segment in footage.offered]
        self.sources = {source.fingerprint: source for source in reversed(footage.sources)}
        self._stand_ins: dict[tuple[int, float], list[int]] = {}

    def rows_at(self, positions: Sequence[float]) -> Ints:
        """Return the row at each position, or -1 where the footage is not on offer."""
        wanted = np.array(positions) + EDGE
        rows = np.searchsorted(self._starts, wanted, "right") - 1
        return np.where(wanted < self._ends[rows], rows, -1)

    def favour(self, marks: Sequence[Mark]) -> Floats:
        """Return each row's favour. Between a like and an unlike, the closer likeness decides."""
        signs = {
            row: mark.sign
            for mark in marks
            if (source := self.sources.get(mark.fingerprint))
            for row in self._rows_for(source, mark.time)
        }
        if not signs:
            return np.zeros(len(self._starts))
        rows, values = np.array(list(signs)), np.array(list(signs.values()))
        likeness = self._looks @ self._looks[rows].T
        strength = ((likeness.max(axis=1) - UNRELATED) / (ALIKE - UNRELATED)).clip(0, 1)
        favour: Floats = LOOKALIKE * strength * values[likeness.argmax(axis=1)]
        favour[rows] = values
        return favour

    def matches(self, picture: Pixels) -> list[int]:
        """Return the rows that look most like a picture, the best first. There may be none."""
        engine, offered = self._footage.engine, self._footage.offered
        shared, wanted = np.zeros(len(offered)), appearance.colours(picture)
        np.maximum.at(
            shared, self._colours["row"], np.einsum("ij,j", self._colours["colours"], wanted)
        )
        close = shared >= SAME_COLOURS
        if plugin := appearance.embedder(engine):
            vectors = np.array([segment.vectors["embedding"] for segment in offered])
            vector = appearance.embed(engine, plugin, picture)
            meaning = vectors @ vector / np.linalg.norm(vectors, axis=1) / np.linalg.norm(vector)
            close, shared = meaning >= SAME_MEANING, meaning + shared / 2
        best = np.argsort(-np.where(close, shared, -np.inf), kind="stable")[:MOST_MATCHES].tolist()
        return [row for row in best if close[row] and shared[row] >= shared[best[0]] - AS_GOOD]

    def _rows_for(self, source: Source, time: float) -> list[int]:
        """A moment that is not on offer has no features, so what looks like it stands in."""
        if (row := int(self.rows_at([source.offset + time])[0])) >= 0:
            return [row]
        if (key := (source.number, time)) not in self._stand_ins:
            self._stand_ins[key] = self.matches(self.segment_at(source, time).pictures()[0])
        return self._stand_ins[key]

    def segment_at(self, source: Source, time: float) -> Segment:
        own = [one for one in self._footage.segments if one.source.number == source.number]
        return next((one for one in own if time + EDGE < one.end), own[-1])

    @cached_property
    def _looks(self) -> Floats:
        return looks(self._footage.offered)

    @cached_property
    def _colours(self) -> Entry:
        return appearance.sample_colours(self._footage.engine, self._footage.offered)
