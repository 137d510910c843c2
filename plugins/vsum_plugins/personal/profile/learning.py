"""The personal model: kernel ridge regression on a profile's examples, fitted when it is used."""

import io
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from PIL import Image

import vsum
from vsum_plugins.personal import appearance
from vsum_plugins.personal.profile.store import VERDICTS, Example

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
    def __init__(self, footage: vsum.Footage) -> None:
        self._footage, self._offered = footage, footage.offered
        self._embedder = appearance.embedder(footage)

    def example(self, segment: vsum.Segment, row: int, verdict: str) -> Example:
        """`row` is the segment's place among those on offer, or -1."""
        samples, pictures = segment.samples, []
        for at in sorted({(2 * n + 1) * len(samples) // (2 * PICTURES) for n in range(PICTURES)}):
            picture = Image.fromarray(samples.part(at, at + 1).pictures()[0])
            picture.thumbnail((PICTURE_SIDE, PICTURE_SIDE))
            picture.save(file := io.BytesIO(), "JPEG", quality=80)
            pictures.append(file.getvalue())
        numbers = {name: round(float(own[row]), 3) for name, own in self._numbers.items()}
        place = segment.source.path.name, round(segment.start, 3), round(segment.end, 3)
        return Example(verdict, *place, tuple(pictures), numbers if row >= 0 else {})

    def favour(self, examples: Sequence[Example]) -> vsum.Floats:
        """Return the favour of each segment on offer: far from 0 only at the two extremes."""
        if not examples:
            return np.zeros(len(self._offered))
        seen, known = self._footage_vectors(), np.array(self._footage.map(self._vector, examples))
        centre = seen.mean(axis=0)
        seen, known = vsum.unit_length(seen - centre), vsum.unit_length(known - centre)
        # A feature that came or went since an example was stored counts as middling.
        names = list(self._numbers)
        theirs = np.array([[one.numbers.get(name, 0.5) for name in names] for one in examples])
        ours = np.array([self._numbers[name] for name in names]).reshape(-1, len(seen)).T

        def kernel(vectors: vsum.Floats, numbers: vsum.Floats) -> vsum.Floats:
            alike = (numbers - 0.5) @ (theirs - 0.5).T * 12 / max(len(names), 1)
            result: vsum.Floats = np.exp(SHARPNESS * (vectors @ known.T - 1)) + NUMBERS * alike
            return result

        targets = np.array([max(VERDICTS[one.verdict], -DROPPED) for one in examples])
        weights = np.linalg.solve(kernel(known, theirs) + RIDGE * np.eye(len(known)), targets)
        scores = kernel(seen, ours) @ weights
        places = 2 * vsum.percentiles(scores + self._around(scores)) - 1
        places /= max(abs(places).max(), 1e-6)
        return (trust(len(examples)) * places * abs(places)).clip(LEAST)

    @cached_property
    def _numbers(self) -> dict[str, vsum.Floats]:
        rows = [segment.features for segment in self._offered]
        return {name: vsum.percentiles([row[name] for row in rows]) for name in rows[0]}

    def _footage_vectors(self) -> vsum.Floats:
        if self._embedder:
            return vsum.unit_length(np.array([one.vectors["embedding"] for one in self._offered]))
        found = self._footage.once(appearance.sample_colours)
        starts = np.searchsorted(found["row"], np.arange(len(self._offered)))
        return vsum.unit_length(np.add.reduceat(found["colours"], starts, dtype=np.float32))

    def _vector(self, example: Example) -> vsum.Floats:
        files, embedder = map(io.BytesIO, example.pictures), self._embedder
        pictures = [np.asarray(Image.open(file, formats=["JPEG"])) for file in files]
        if not embedder:
            return vsum.unit_length(np.sum([appearance.colours(one) for one in pictures], axis=0))

        def compute() -> vsum.Columns:
            monitor = self._footage.monitor
            return {"all": np.array([appearance.embed(embedder, one, monitor) for one in pictures])}

        found = self._footage.remember(["example", embedder.key, example.pictures], compute)
        return vsum.unit_length(found["all"].sum(axis=0))

    def _around(self, scores: vsum.Floats) -> vsum.Floats:
        """Return the mean score near each segment, within its source."""
        times = np.array([s.position + 2 * CONTEXT * s.source.number for s in self._offered])
        first, last = np.searchsorted(times, [times - CONTEXT, times + CONTEXT])
        sums = np.append(0, np.cumsum(scores))
        means: vsum.Floats = (sums[last] - sums[first]) / (last - first)
        return means
