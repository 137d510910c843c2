from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from vsum.model.source import PacketIndex, Source
from vsum.model.stops import Stops


def source_of(keys, sizes):
    """An index alone, at 30 frames a second: planning reads nothing else."""
    ticks = np.arange(len(sizes))
    index = PacketIndex(Fraction(1, 30), 0, ticks, sizes, keys, keys, keys, False, False)
    return Source(Path("a.mp4"), len(sizes) / 30, 16, 9, Fraction(30), "h264", False, "", index)


@pytest.mark.parametrize("footage", [200, 2000, 20000])
@pytest.mark.parametrize("gops", [(1, 2), (8, 9), (30, 31), (60, 61), (250, 251), (5, 400)])
def test_no_three_seconds_go_unseen(gops, footage):
    keys = np.append(0, np.random.default_rng(0).integers(*gops, 6000).cumsum())
    stops = Stops.of(source_of(keys[keys < 6000], np.full(6000, 1000)))
    assert np.diff(stops.times).max() <= 2.4
    assert np.diff(stops.times[stops.survey(footage)], prepend=0, append=200).max() <= 3.2


def test_hours_of_camera_footage_cost_a_third_of_the_keyframes_and_the_busy_ones():
    sizes = np.full(6000, 1000)
    sizes[3001:3030] = 5000
    stops = Stops.of(source_of(np.arange(0, 6000, 30), sizes))
    assert stops.times[stops.survey(20000)].round().tolist() == sorted([*range(0, 200, 3), 100])


@pytest.mark.parametrize("gops", [(1, 2), (8, 9), (30, 31), (60, 61), (250, 251), (5, 400)])
def test_with_every_probe_no_half_second_goes_unseen(gops):
    random = np.random.default_rng(0)
    keys = np.append(0, random.integers(*gops, 6000).cumsum())
    source = source_of(keys[keys < 6000], random.integers(500, 5000, 6000))
    stops = Stops.of(source)
    plan = stops.with_probes(source, stops.probes.worth_sampling(source, footage=1))
    assert np.diff(plan.times).max() <= 0.5001


@pytest.mark.parametrize("seed", range(20))
def test_in_long_footage_only_the_probes_near_unusual_packets_are_sampled(seed):
    random = np.random.default_rng(seed)
    sizes = np.linspace(2000, 4000, 6000) * random.uniform(0.97, 1.03, 6000)
    sizes[::30] *= 8
    first = 30 * random.integers(10, 190) + random.integers(1, 15)
    if seed % 2:
        sizes[first : first + 15] /= 10  # a blackout
    else:
        sizes[[first, first + 15]] *= 2  # a cutaway
    source = source_of(np.arange(0, 6000, 30), sizes.astype(int))
    frames = Stops.of(source).probes.worth_sampling(source, footage=np.inf) * 30
    assert any(first <= frame < first + 15 for frame in frames.round())
    assert len(frames) <= 3
