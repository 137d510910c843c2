"""The personal model: kernel ridge regression on a profile's examples, fitted when it is used."""

import io
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from vsum.arrays import Floats
from vsum.cache import Entry, cache_key
from vsum.footage import Footage
from vsum.likeness import unit_length
from vsum.personal import appearance
from vsum.personal.profiles import VERDICTS, Example
from vsum.samples import unpack_pictures
from vsum.segment import Segment
from vsum.statistics import percentiles

MOST_TRUST, HALF_TRUST = 0.85, 2.5
"""The most favour that a taste can give, and the number of examples at which it gives half."""
DROPPED = 0.5
"""A drop says less than a keep: people also drop what they like, to make room."""
SHARPNESS, RIDGE, NUMBERS = 2.0, 1.0, 0.03
CONTEXT = 50.0
"""Seconds either side. What a scene is about shows better over a minute than in one segment."""
LEAST = -0.6
"""A taste alone never leaves a segment out."""
PICTURES, PICTURE_SIDE = 2, 224


def trust(examples: int) -> float:
    return MOST_TRUST * examples / (examples + HALF_TRUST)


def leanings(examples: Sequence[Example]) -> list[str]:
    """Name the features that most set what was wanted apart from the rest of its footage."""
    pulls: Counter[str] = Counter()
    for example in examples:
        sign = VERDICTS[example.verdict]
        pulls.update({name: sign * (place - 0.5) for name, place in example.numbers.items()})
    # Random places would add up to about 0.29 times the root of their number.
    clear = [name for name in pulls if abs(pulls[name]) > 0.5 * len(examples) ** 0.5]
    strongest = sorted(clear, key=lambda name: -abs(pulls[name]))[:4]
    return [f"{'more' if pulls[name] > 0 else 'less'} {name}" for name in strongest]


class Learner:
    def __init__(self, footage: Footage) -> None:
        self._engine, self._offered = footage.engine, footage.offered
        self._embedder = appearance.embedder(self._engine)

    def example(self, segment: Segment, row: int, verdict: str) -> Example:
        """`row` is the segment's place among those on offer, or -1."""
        from PIL import Image

        packed, pictures = segment.samples.packed, []
        for at in sorted({(2 * n + 1) * len(packed) // (2 * PICTURES) for n in range(PICTURES)}):
            picture = Image.fromarray(unpack_pictures(packed[at : at + 1])[0])
            picture.thumbnail((PICTURE_SIDE, PICTURE_SIDE))
            picture.save(file := io.BytesIO(), "JPEG", quality=80)
            pictures.append(file.getvalue())
        numbers = {name: round(float(own[row]), 3) for name, own in self._numbers.items()}
        place = segment.source.path.name, round(segment.start, 3), round(segment.end, 3)
        return Example(verdict, *place, tuple(pictures), numbers if row >= 0 else {})

    def favour(self, examples: Sequence[Example]) -> Floats:
        """Return the favour of each segment on offer: far from 0 only at the two extremes."""
        if not examples:
            return np.zeros(len(self._offered))
        seen, known = self._footage_vectors(), np.array(self._engine.map(self._vector, examples))
        centre = seen.mean(axis=0)
        seen, known = unit_length(seen - centre), unit_length(known - centre)
        # A feature that came or went since an example was stored counts as middling.
        names = list(self._numbers)
        theirs = np.array([[one.numbers.get(name, 0.5) for name in names] for one in examples])
        ours = np.array([self._numbers[name] for name in names]).reshape(-1, len(seen)).T

        def kernel(vectors: Floats, numbers: Floats) -> Floats:
            alike = (numbers - 0.5) @ (theirs - 0.5).T * 12 / max(len(names), 1)
            result: Floats = np.exp(SHARPNESS * (vectors @ known.T - 1)) + NUMBERS * alike
            return result

        targets = np.array([max(VERDICTS[one.verdict], -DROPPED) for one in examples])
        weights = np.linalg.solve(kernel(known, theirs) + RIDGE * np.eye(len(known)), targets)
        scores = kernel(seen, ours) @ weights
        places = 2 * percentiles(scores + self._around(scores)) - 1
        places /= max(abs(places).max(), 1e-6)
        return (trust(len(examples)) * places * abs(places)).clip(LEAST)

    @cached_property
    def _numbers(self) -> dict[str, Floats]:
        rows = [segment.features for segment in self._offered]
        return {name: percentiles([row[name] for row in rows]) for name in rows[0]}

    def _footage_vectors(self) -> Floats:
        if self._embedder:
            return unit_length(
                np.array([segment.vectors["embedding"] for segment in self._offered])
            )
        found = appearance.sample_colours(self._engine, self._offered)
        starts = np.searchsorted(found["row"], np.arange(len(self._offered)))
        return unit_length(np.add.reduceat(found["colours"], starts, dtype=np.float32))

    def _vector(self, example: Example) -> Floats:
        pictures, plugin = [unpack_pictures([one])[0] for one in example.pictures], self._embedder
        if not plugin:
            return unit_length(np.sum([appearance.colours(one) for one in pictures], axis=0))

        def compute() -> Entry:
            return {"all": np.array([appearance.embed(self._engine, plugin, p) for p in pictures])}

        key = cache_key("example", plugin.key, example.pictures)
        return unit_length(self._engine.cache.remember(key, compute)["all"].sum(axis=0))

    def _around(self, scores: Floats) -> Floats:
        """Return the mean score near each segment, within its source."""
        times = np.array([s.position + 2 * CONTEXT * s.source.number for s in self._offered])
        first, last = np.searchsorted(times, [times - CONTEXT, times + CONTEXT])
        sums = np.append(0, np.cumsum(scores))
        means: Floats = (sums[last] - sums[first]) / (last - first)
        return means
