from itertools import combinations, pairwise

import numpy as np
import pytest

import vsum
from vsum_plugins.analysis import lasso


def steps(random, count, length):
    points = np.sort(random.choice(np.arange(6, length - 5, 6), count, replace=False))
    levels = random.normal(size=(count + 1, 12))
    signal = levels[np.searchsorted(points, np.arange(length), "right")]
    return signal + random.normal(0, 0.1, signal.shape), points.tolist()


def error(signal, points):
    parts = (signal[a:b] for a, b in pairwise([0, *points, len(signal)]))
    return sum(((part - part.mean(axis=0)) ** 2).sum() for part in parts)


@pytest.mark.parametrize("seed", range(20))
def test_planted_change_points_are_found(seed):
    signal, planted = steps(np.random.default_rng(seed), 5, 90)
    candidates = lasso.group_lars(signal, 15)
    assert lasso.prune(signal, candidates, 5, np.arange(91.0), 1) == planted


@pytest.mark.parametrize("seed", range(10))
def test_lars_enters_places_as_the_plain_algorithm_does(seed):
    signal = np.random.default_rng(seed).normal(size=(20, 3)).cumsum(axis=0)
    places = np.arange(1, 20)
    design = (np.arange(20)[:, None] >= places) * np.sqrt(20 / (places * (20 - places)))
    design -= design.mean(axis=0)
    correlation = design.T @ signal
    active = [int(np.linalg.norm(correlation, axis=1).argmax())]
    while len(active) < 5:
        chosen = design[:, active]
        direction = design.T @ chosen @ np.linalg.solve(chosen.T @ chosen, correlation[active])
        low, high = 0.0, 1.0
        for _ in range(50):
            step = (low + high) / 2
            norms = np.linalg.norm(correlation - step * direction, axis=1)
            level, norms[active] = norms[active[0]], -1
            low, high = (low, step) if norms.max() > level else (step, high)
        correlation -= step * direction
        active.append(int(norms.argmax()))
    assert lasso.group_lars(signal, 5) == [place + 1 for place in active]


@pytest.mark.parametrize("seed", range(20))
def test_pruning_is_optimal(seed):
    random = np.random.default_rng(seed)
    signal = random.normal(size=(30, 4))
    candidates = sorted(random.choice(np.arange(1, 30), 8, replace=False).tolist())
    kept = lasso.prune(signal, candidates, 3, np.arange(31.0), 1)
    best = min(error(signal, points) for points in combinations(candidates, 3))
    assert error(signal, kept) == pytest.approx(best)


@pytest.mark.parametrize("length", [1, 2, 3, 50])
def test_a_constant_signal_has_no_change_point(length):
    assert lasso.group_lars(np.ones((length, 3)), 4) in ([], [1])


def test_long_footage_gets_a_point_about_every_five_seconds_across_windows():
    count = 5 * lasso.WINDOW
    drift = np.random.default_rng(0).normal(size=(count, 40)).cumsum(axis=0)
    samples = vsum.Samples(
        np.arange(count), np.arange(count * 1.0), count, [], {"histograms": drift}
    )
    points = lasso.vsum_segment(samples, lasso.OPTIONS, vsum.Monitor())
    assert points == sorted(set(points))
    assert len(points) == pytest.approx(count / 5, rel=0.1)
