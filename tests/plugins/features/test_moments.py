import numpy as np
import pytest

from vsum_plugins.features.moments import SPACING, grid_rows


@pytest.mark.parametrize("seed", range(50))
def test_the_rows_are_those_nearest_to_the_grid(seed):
    random = np.random.default_rng(seed)
    times = random.choice([0.5, 1, 2, 3, 7.3], random.integers(1, 12)).cumsum()
    start, end = np.sort(random.uniform(0, times[-1] + 3, 2))
    first, last = np.ceil((np.array([start, end]) - 0.25) / SPACING)
    grid = np.arange(first, max(last, first + 1)) * SPACING
    nearest = np.abs(times - grid[:, None]).argmin(axis=1)
    assert grid_rows(times, start, end).tolist() == sorted(set(nearest))
