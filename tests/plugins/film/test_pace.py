"""`--pace`: brief shots, and strong ones at both ends."""

from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

import vsum
from tests.scenes import film, pan
from vsum_plugins.film.pace.dividing import brief_parts
from vsum_plugins.film.pace.favouring import SPARE, favour_of


def shot_lengths(summary):
    lengths = [summary.picks[0].duration]
    for before, pick in pairwise(summary.picks):
        lengths.append(pick.duration + (lengths.pop() if pick.start == before.end else 0))
    return lengths


def samples(count, step=1.0, **measures):
    calm = {name: np.zeros(count) for name in ("activity", "speech", "laughter", "applause")}
    measures = calm | {"onset": np.full(count, -60.0)} | measures
    return vsum.Samples(np.arange(count), step * np.arange(count), step * count, [], measures)


def test_shots_are_brief_unless_the_length_needs_more(tmp_path):
    path = film(tmp_path / "a.mp4", 32, lambda time: pan(time, int(time // 16)))
    assert max(shot_lengths(vsum.summarize(path, 12, rankers="baseline"))) > 5
    brisk, full = (vsum.summarize(path, n, rankers="baseline", pace=True) for n in (12, 28))
    assert 2 <= min(shot_lengths(brisk)) <= max(shot_lengths(brisk)) <= 5
    assert brisk.duration > 0.9 * 12
    assert full.duration > 0.9 * 28


@pytest.mark.parametrize("step", [1.001, 2.0, 3.0])
def test_calm_spans_are_divided_without_loss(step):
    for count in range(1, 12):
        parts = brief_parts([(0, count)], samples(count, step))
        assert [row for first, last in parts for row in range(first, last)] == [*range(count)]
        assert all(min(2, count) <= (last - first) * step <= 5.05 for first, last in parts)


@pytest.mark.parametrize("measure", ["speech", "activity"])
def test_talk_and_action_are_not_divided(measure):
    busy = samples(30, **{measure: np.isin(np.arange(30), [12, 13, 14, 15]).astype(float)})
    assert brief_parts([(10, 18)], samples(30)) == [(10, 14), (14, 18)]
    assert all(first in (10, 17) for first, _ in brief_parts([(10, 18)], busy))


def test_a_take_that_is_lively_all_along_is_divided():
    lively = samples(40, activity=np.repeat([0.0, 1.0, 0.0], [10, 8, 22]))
    assert brief_parts([(10, 18)], lively) == [(10, 14), (14, 18)]


def test_it_opens_and_closes_on_strong_shots():
    scores = [0.1, 0.3, 0.9, *[0.5] * 20, 1.0, 0.2]
    source = SimpleNamespace(number=0, highlights=(), is_photo=False)
    segments = [vsum.Segment(source, 4 * n, 4 * n + 4, score=one) for n, one in enumerate(scores)]
    favour = favour_of(segments)
    preferred = np.flatnonzero(favour > SPARE)
    assert preferred[[0, -1]].tolist() == np.flatnonzero(favour > 0).tolist() == [2, 23]
    assert set(np.diff(preferred)) <= {2, 3}


def test_strong_footage_beyond_the_best_opening_is_not_set_aside():
    scores = [0.8, 0.1, 1.0, *[0.9] * 10, 1.0, 0.1, 0.7]
    sources = (
        SimpleNamespace(number=2 * n, highlights=(), is_photo=False, continues=False)
        for n in range(99)
    )
    favour = favour_of([vsum.Segment(next(sources), 0, 4, score=one) for one in scores])
    assert np.flatnonzero(favour == SPARE).tolist() == [1, 14]
