"""The hooks by which plugins steer the picks: favour, veto and adjust."""

import random
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import vsum
from tests.plugins.personal.scenes import film, seconds_of

EXAMPLES = Path(__file__).parents[3] / "plugins" / "example" / "vsum_example"
JOSTLE = """
def vsum_adjust(picks, options):
    draw = random.Random(options["seed"]).uniform
    return [(p.start + draw(-9, p.duration / 3), p.end + draw(-p.duration / 3, 9)) for p in picks]
"""


@pytest.fixture(scope="module")
def reel(tmp_path_factory):
    """Red, green and blue scenes of 6 s."""
    return film(tmp_path_factory.mktemp("reel") / "reel.mp4", [0, 1, 2] * 2)


@pytest.fixture
def summarize(reel):
    return lambda length, **choices: vsum.summarize(reel, length, rankers="baseline", **choices)


def test_the_example_favours_the_colour_that_its_option_names(summarize):
    for place, name in enumerate(("red", "green", "blue")):
        summary = summarize(6, plugins=EXAMPLES / "colour.py", colour=name)
        assert seconds_of(summary, place, place + 3) == summary.duration > 3


def test_the_example_ends_each_pick_on_a_whole_second(summarize):
    assert summarize(2.5).duration == pytest.approx(2.5, abs=0.51)
    for length in (1.7, 8.6):
        picks = summarize(length, plugins=EXAMPLES / "seconds.py", drop="0-0.4").picks
        assert picks and all(pick.end % 1 == 0 for pick in picks)


def test_no_favour_brings_back_what_another_plugin_left_out(summarize, plugin):
    never = plugin(
        "never.py", "def vsum_favour(segments): return [-(s.start < 18) for s in segments]"
    )
    early = plugin("early.py", "def vsum_favour(segments): return [s.start < 6 for s in segments]")
    for plugins in ((never, early), (early, never)):
        assert min(pick.start for pick in summarize(10, plugins=plugins).picks) >= 18


def test_a_vetoed_pick_is_replaced_and_stays_unpinned(summarize, plugin):
    veto = plugin("veto.py", "def vsum_veto(picks): return [pick.start < 24 for pick in picks]")
    summary = summarize(10, plugins=veto)
    assert summary.duration > 5 and min(pick.start for pick in summary.picks) >= 24
    assert not any(segment.pinned for segment in summary.segments)


@pytest.mark.parametrize("seed", range(4))
def test_no_pick_grows_into_what_a_plugin_refuses(summarize, plugin, seed):
    jostle = plugin("jostle.py", JOSTLE, top="import random\nOPTIONS = {'seed': 0}")
    hook = "def vsum_veto(picks): return [p.start < 23.9 and p.end > 12.1 for p in picks]"
    plugins = jostle, plugin("veto.py", hook)
    summary = summarize(35, plugins=plugins, options={"jostle": {"seed": seed}})
    assert summary.picks and not any(segment.pinned for segment in summary.segments)
    assert not [pick for pick in summary.picks if pick.start < 23.9 and pick.end > 12.1]


@pytest.mark.parametrize("seed", range(12))
def test_any_adjustment_keeps_the_budget_the_pins_and_every_second(summarize, plugin, seed):
    jostle = plugin("jostle.py", JOSTLE, top="import random\nOPTIONS = {'seed': 0}")
    length = random.Random(seed).uniform(6, 34)
    options = {"jostle": {"seed": seed}}
    summary = summarize(length, plugins=jostle, options=options, keep="7-9", drop="20-23")
    assert summary.duration <= length + 0.01
    assert [(s.start, s.end) for s in summary.segments if s.pinned] == [(7, 9), (20, 23)]
    assert (summary.segments[0].start, summary.segments[-1].end) == pytest.approx((0, 36))
    assert all(a.start < a.end == b.start for a, b in pairwise(summary.segments))


def test_a_pick_grows_into_the_room_that_is_left(summarize, plugin):
    one = plugin("one.py", "def vsum_select(segments): return [1] * (len(segments) > 3)")
    grow = plugin(
        "grow.py", "def vsum_adjust(picks): return [(p.start - 0.3, p.end + 0.4) for p in picks]"
    )
    (plain,) = summarize(30, selector=one).picks
    (grown,) = summarize(30, selector=one, plugins=grow).picks
    assert np.subtract((grown.start, grown.end), (plain.start, plain.end)) == pytest.approx(
        [-0.3, 0.4]
    )


@pytest.mark.parametrize("result", ["[(p.end, p.start) for p in picks]", "[1] * len(picks)", "[]"])
def test_a_faulty_adjustment_is_blamed_on_its_plugin(summarize, plugin, result):
    with pytest.raises(vsum.VsumError, match="plugin bad: vsum_adjust"):
        summarize(10, plugins=plugin("bad.py", f"def vsum_adjust(picks): return {result}"))
