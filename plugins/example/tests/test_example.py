import pytest
from vsum_example import greedy, vivid

from vsum import testing


def test_saturation_is_zero_for_grey():
    segments = [testing.segment(colour=(90, 90, 90)), testing.segment(colour=(255, 0, 0))]
    assert vivid.vsum_features(segments)["saturation"] == pytest.approx([0, 1], abs=0.02)


def test_greedy_skips_what_does_not_fit():
    segments = [testing.segment(0, 4, score=0.5), testing.segment(4, 13, score=1.0)]
    assert greedy.vsum_select(segments, budget=5) == [0]


@pytest.mark.parametrize("name", ["glare", "vivid", "even", "greedy", "srt"])
def test_it_keeps_its_contract(name):
    assert testing.check(name).picks
