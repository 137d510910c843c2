from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from vsum.source import PacketIndex, Source
from vsum.stops import Stops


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
