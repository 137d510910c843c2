"""The path of a crop, for made-up subjects."""

import numpy as np
import pytest

import vsum.testing
from vsum_plugins.film.shape.camera import follow, missed
from vsum_plugins.film.shape.interest import ACROSS, PLACES, Interest
from vsum_plugins.film.shape.keys import TOLERANCE, crop_keys

SIZE, TIMES, FRAMES = 0.32, np.arange(0, 8, 1 / 3), np.arange(0, 8, 1 / 30)
seeded = pytest.mark.parametrize("seed", range(6))


def seen(places, other=0.5, its_shares=0.0):
    bells = [np.exp(-0.5 * ((PLACES - np.c_[one]) / 0.03) ** 2) for one in (places, [other])]
    rows = (1 - np.c_[its_shares]) * bells[0] + np.c_[its_shares] * bells[1]
    return [Interest(time, row / row.sum(), 1) for time, row in zip(TIMES, rows, strict=True)]


@seeded
def test_it_holds_still_while_the_subject_fidgets(seed):
    random = np.random.default_rng(seed)
    places = random.uniform(0.2, 0.8) + random.normal(0, 0.02, len(TIMES))
    path = follow(seen(places), SIZE, (0, 1))
    assert np.ptp(path.places) < 1e-9
    assert path.places[0] + SIZE / 2 == pytest.approx(places.mean(), abs=0.03)


@seeded
def test_it_does_not_hunt_between_two_subjects(seed):
    shares = np.random.default_rng(seed).uniform(0.3, 0.7, len(TIMES))
    assert np.ptp(follow(seen(0.25 + 0 * TIMES, 0.75, shares), SIZE, (0, 1)).places) < 1e-9


@seeded
def test_it_makes_one_eased_pan_when_the_subject_moves_over(seed):
    random = np.random.default_rng(seed)
    ends = random.permutation([random.uniform(0.1, 0.3), random.uniform(0.7, 0.9)])
    interests = seen(np.interp(TIMES, [3, 5], ends) + random.normal(0, 0.01, len(TIMES)))
    path = follow(interests, SIZE, (0, 1))
    speeds = np.diff(path.at(FRAMES)) * 30 * np.sign(ends[1] - ends[0])
    assert missed(interests, SIZE, path).max() < 0.1 and speeds.min() > -1e-6
    assert max(speeds[:45].max(), speeds[-45:].max()) < 1e-6
    assert np.abs(np.diff(speeds)).max() < 0.1 * speeds.max()


@seeded
def test_a_few_keys_of_one_size_give_the_path(seed):
    random = np.random.default_rng(seed)
    path = follow(seen(np.interp(TIMES, range(9), random.uniform(0, 1, 9))), SIZE, (0, 1))
    pick = vsum.testing.segment(1, 7)
    clip = vsum.Clip(pick, crop_keys(pick, 0, [0], [path], ACROSS, SIZE))
    frames = FRAMES[30:210]
    errors = [clip.crop_at(time).left for time in frames] - path.at(frames)
    assert np.abs(errors).max() < 1.5 * TOLERANCE and len(clip.crop) < len(frames) / 2.5
    assert all(key.left >= 0 and key.right <= 1 for key in clip.crop)
    assert {round(key.right - key.left, 6) for key in clip.crop} == {SIZE}
