import pytest
from vsum_example import colour, greedy, seconds, vivid

from vsum import testing


def test_saturation_is_zero_for_grey():
    segments = [testing.segment(colour=(90, 90, 90)), testing.segment(colour=(255, 0, 0))]
    assert vivid.vsum_features(segments)["saturation"] == pytest.approx([0, 1], abs=0.02)


def test_greedy_skips_what_does_not_fit():
    segments = [testing.segment(0, 4, score=0.5), testing.segment(4, 13, score=1.0)]
    assert greedy.vsum_select(segments, budget=5) == [0]


def test_red_is_favoured():
    segments = [testing.segment(colour=(200, 30, 30)), testing.segment(colour=(30, 30, 200))]
    assert colour.vsum_favour(segments, {"colour": "red"}) == [1, 0]


def test_a_pick_ends_on_a_whole_second():
    assert seconds.vsum_adjust([testing.segment(1.5, 4.7)]) == [(1.5, 4)]


@pytest.mark.parametrize("name", ["glare", "vivid", "even", "greedy", "srt", "colour", "seconds"])
def test_it_keeps_its_contract(name):
    assert testing.check(name).picks
