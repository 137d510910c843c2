from itertools import pairwise, product

import numpy as np
import pytest

import vsum
from tests.scenes import film, pan
from vsum.testing import segment
from vsum_plugins.selection.knapsack import OPTIONS, knapsack, vsum_select


@pytest.mark.parametrize("seed", range(100))
def test_the_knapsack_is_exact(seed):
    random = np.random.default_rng(seed)
    count, capacity = random.integers(0, 10), int(random.integers(0, 40))
    values, weights = random.random(count), random.integers(1, 15, count)
    subsets = [np.array(taken, bool) for taken in product([0, 1], repeat=count)]
    best = max(values[taken].sum() for taken in subsets if weights[taken].sum() <= capacity)
    chosen = knapsack(values, weights, capacity)
    assert weights[chosen].sum() <= capacity
    assert values[chosen].sum() == pytest.approx(best)


def test_the_same_run_is_not_picked_again_and_again(tmp_path):
    takes = [0, 1, 0, 2, 0, 3, 0]
    path = film(tmp_path / "a.mp4", 35, lambda time: pan(time % 5, takes[int(time // 5)]))
    ranker = tmp_path / "run.py"
    ranker.write_text(
        "import vsum\n@vsum.hookimpl\ndef vsum_rank(segments):\n"
        "    return [one.start % 10 < 5 for one in segments]\n"
    )
    picks = vsum.summarize(path, 12, rankers=ranker).picks
    shown = [takes[int(one.start // 5)] for one in picks]
    assert len(shown) == len(set(shown)) == 3
    assert 0 in shown


@pytest.mark.parametrize("seed", range(40))
def test_without_repeats_the_summary_follows_the_ranker(seed):
    """Scenes are related, scores come in streaks, and lengths vary."""
    random = np.random.default_rng(seed)
    count = random.integers(40, 200)
    edges = np.append(0, np.cumsum(random.uniform(2, 8, count)))
    scores = vsum.percentiles(np.convolve(random.random(count), np.ones(1 + seed % 8), "same"))
    looks = (
        random.normal(size=(count, 64)) + 0.8 * random.normal(size=(4, 64))[np.arange(count) % 4]
    )
    segments = [
        segment(start, end, score=score, embedding=look)
        for (start, end), score, look in zip(pairwise(edges), scores, looks, strict=True)
    ]
    picks = [segments[n] for n in vsum_select(segments, 0.15 * edges[-1], [], OPTIONS)]
    best = sum(pick.duration for pick in picks if pick.score >= 0.7)
    assert best >= 0.8 * sum(pick.duration for pick in picks) > 0.1 * edges[-1]


def test_equal_scores_give_picks_from_all_over():
    segments = [segment(start, start + 5, score=0.5) for start in range(0, 400, 5)]
    starts = sorted(segments[n].start for n in vsum_select(segments, 40, [], OPTIONS))
    assert np.diff([0, *starts, 400]).max() < 120


def test_a_slightly_poorer_choice_wins_if_it_fills_the_length():
    values, weights = np.array([10, 4, 3.8]), np.array([130, 40, 50])
    assert knapsack(values, weights, 180, shortfall=0.05) == [0, 2]
    assert knapsack(np.array([10, 4, 2]), weights, 180, shortfall=0.05) == [0, 1]
