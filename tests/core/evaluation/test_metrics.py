from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from vsum.evaluation.agreement import among_people
from vsum.evaluation.labels import Labels, Rating
from vsum.evaluation.metrics import f1, kendall_tau, spearman_rho, summary_of


@pytest.mark.parametrize("seed", range(20))
def test_correlations_equal_the_per_frame_ones(seed):
    generator = np.random.default_rng(seed)
    frames, first = generator.integers(1, 30, 40), generator.integers(0, 2 + seed, 40)
    second = first // 3 + generator.integers(0, 4, 40)
    per_frame = first.repeat(frames), second.repeat(frames)
    assert kendall_tau(first, second, frames / 30) == pytest.approx(stats.kendalltau(*per_frame)[0])
    assert spearman_rho(first, second, frames / 30) == pytest.approx(stats.spearmanr(*per_frame)[0])


def test_no_opinion_is_no_agreement():
    flat, rising, lengths = np.zeros(3), np.arange(3.0), np.array([0.1, 0.2, 0.7])
    for measure in (kendall_tau, spearman_rho, f1):
        assert measure(flat, rising, lengths) == measure(flat, flat, lengths) == 0


def test_f1_counts_time():
    assert f1(np.array([1, 1, 0]), np.array([0, 1, 1]), np.array([1.0, 2.0, 5.0])) == 4 / 10


def test_a_summary_of_ratings_is_the_mean_over_all_ways_to_break_ties():
    scores = np.array([5.0, 4, 4, 4] + [1] * 16)
    drawn = [np.isin(np.arange(20), [0, *order[:2]]) for order in permutations([1, 2, 3])]
    assert summary_of(scores, np.ones(20)) == pytest.approx(np.mean(drawn, axis=0))


def test_people_are_compared_in_pairs_where_both_rated():
    one = [Rating(0, 2, 1), Rating(2, 10, 0)]
    other = [Rating(0, 1, 0), Rating(1, 3, 1), Rating(3, 10, 0), Rating(10, 20, 1)]
    assert among_people(Labels.of([one, other])) == pytest.approx((0.375, 0.375, 0.5))
    assert among_people(Labels.of([one])) is None
    assert among_people(Labels.of([one, [Rating(12, 14, 1)]])) is None
