from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import vsum
from vsum_plugins.analysis import refine, unbroken
from vsum_plugins.analysis.actions import with_whole_actions


def samples_of(edges, **measures):
    count = len(edges) - 1
    return vsum.Samples(np.arange(count), edges[:-1], edges[-1], [b""] * count, measures)


def test_the_worked_case_from_the_thesis():
    def frames(spans):
        return [(first + 1, last) for first, last in spans]

    edges, bad = np.arange(18.0), np.isin(np.arange(1, 18), [1, 3, 5, 6, 7, 8, 11, 15])
    spans = refine.trim(refine.split([(0, 15), (15, 17)], edges, bad, 4), bad)
    assert frames(spans) == [(2, 4), (9, 14), (16, 17)]
    spans = refine.drop(spans, edges, bad, 0.3)
    assert frames(spans) == [(9, 14), (16, 17)]
    assert frames(refine.merge(spans, edges, np.zeros(17, bool), lambda s: s[1] - s[0] < 3, 1)) == [
        (9, 17)
    ]


@pytest.mark.parametrize("seed", range(60))
def test_no_span_holds_a_fault_or_a_cut_and_long_clean_runs_survive(seed):
    random = np.random.default_rng(seed)
    edges = np.append(0, random.uniform(0.7, 2.2, 60).cumsum())
    bad, cuts = random.random(60) < 0.15, random.random(60) < 0.1
    points = {0, 60, *random.integers(1, 60, 14).tolist(), *(np.flatnonzero(cuts) + 1).tolist()}
    spans = refine.vsum_refine(
        list(pairwise(sorted(points))), samples_of(edges), bad, cuts, refine.OPTIONS
    )
    ends = [end for span in spans for end in span]
    assert ends == sorted(ends)
    offered = np.zeros(60, bool)
    for first, last in spans:
        assert not bad[first:last].any()
        assert not cuts[first : last - 1].any()
        assert 1.5 <= edges[last] - edges[first] <= 10.5
        offered[first:last] = True
    for row in range(57):
        if not bad[row : row + 3].any() and not cuts[row : row + 2].any():
            assert offered[row : row + 3].all()


@pytest.mark.parametrize(("measure", "calm", "peak"), [("onset", -40, -10), ("activity", 0.1, 2)])
def test_a_boundary_moves_out_of_a_shout_or_a_jump(measure, calm, peak):
    measures = {"onset": np.full(12, -40.0), "activity": np.full(12, 0.1)}
    measures[measure] = np.where(np.isin(np.arange(12), [5, 6]), peak, calm)
    samples, no_cuts = samples_of(np.arange(13.0), **measures), np.zeros(12, bool)
    assert unbroken.vsum_refine([(0, 6), (6, 12)], samples, no_cuts) == [(0, 7), (7, 12)]
    assert unbroken.vsum_refine([(0, 3), (3, 12)], samples, no_cuts) == [(0, 3), (3, 12)]


@pytest.mark.parametrize("seed", range(30))
def test_a_jump_keeps_its_run_up_and_its_landing(seed):
    random = np.random.default_rng(seed)
    peak, boundary = random.integers(4, 8), random.integers(3, 10)
    activity = np.where(np.arange(12) == peak, 1, random.uniform(0.05, 0.15, 12))
    samples = samples_of(np.arange(13.0), activity=activity)
    found = with_whole_actions([(0, boundary), (boundary, 12)], samples, np.zeros(12, bool))
    assert any(first <= peak - 2 and peak + 3 <= last for first, last in found)


@pytest.mark.parametrize("is_cut", [False, True])
def test_a_brief_lively_clip_stays_whole_unless_it_holds_a_cut(is_cut):
    samples = samples_of(np.arange(7.0), activity=np.ones(6))
    samples = replace(samples, find_cuts=lambda *_: [2.5] * is_cut)
    found = with_whole_actions([(0, 3), (3, 6)], samples, np.arange(6) == 2)
    assert found == ([(0, 3), (3, 6)] if is_cut else [(0, 6)])


def test_a_segmenters_brief_segments_are_left_alone():
    spans, nothing = [(0, 2), (2, 4), (4, 6)], np.zeros(6, bool)
    samples = samples_of(np.arange(7.0))
    assert refine.vsum_refine(spans, samples, nothing, nothing, refine.OPTIONS) == spans
