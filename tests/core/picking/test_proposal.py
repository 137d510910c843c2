from dataclasses import replace
from functools import partial
from itertools import pairwise

import pytest

import vsum
from tests.scenes import film, pan, seconds_within, spoil
from tests.videos import make_video
from vsum.analysis.footage import AnalysedFootage
from vsum.api import summary_of_footage as propose
from vsum.engine import Engine
from vsum.media.demo import TAKES
from vsum.model import stops
from vsum.model.settings import Request, Settings
from vsum.picking import selection
from vsum.picking.proposal import Proposer


@pytest.fixture(scope="module", params=[1.0, 3.0], ids=["dense", "sparse"])
def footage(demo, request):
    with pytest.MonkeyPatch.context() as patch, Engine(Settings(cache=False)) as engine:
        patch.setattr(stops, "survey_spacing", lambda footage: request.param)
        footage = AnalysedFootage(engine, engine.open([demo]))
    with engine:
        yield footage


def times(summary):
    return [(pick.start, pick.end) for pick in summary.picks]


@pytest.mark.parametrize("length", [0.5, 2, 3.7, 10, 17.3, 25])
def test_the_budget_is_used_and_never_exceeded(footage, length):
    summary = propose(footage, Request(length))
    assert length - 2.5 < summary.duration <= length + 1e-6
    assert summary.picks
    assert all(pick.inspected for pick in summary.picks)


def test_every_second_is_listed_once(footage):
    summary = propose(footage, Request(12, keep=("3.3-5.1",), drop=("20-30.5",)))
    assert summary.segments[0].start == 0
    assert summary.segments[-1].end == pytest.approx(summary.sources[0].duration)
    assert all(a.end == pytest.approx(b.start) for a, b in pairwise(summary.segments))


def test_only_the_good_takes_are_picked(footage):
    summary, start = propose(footage, Request("100%")), 0
    for kind, seconds in TAKES:
        picked = seconds_within(summary.picks, start, start + seconds)
        assert picked >= seconds - 4 if kind == "good" else picked == 0
        start += seconds


def test_variants_differ_and_repeat(footage):
    first = [times(propose(footage, Request(12, variant))) for variant in range(3)]
    assert first[0] != first[1] != first[2]
    assert times(propose(footage, Request(12, 2))) == first[2]


def test_keep_and_drop(footage):
    start, end = times(propose(footage, Request(12)))[0]
    summary = propose(footage, Request(12, keep=("0:10-0:12", "11-12.5"), drop=(f"{start}-{end}",)))
    assert seconds_within(summary.picks, 10, 12.5) == pytest.approx(2.5)  # though it is dark
    assert seconds_within(summary.picks, start, end) == 0
    assert summary.duration <= 12


def test_keeping_more_than_the_default_length_lengthens_the_summary(footage):
    summary = propose(footage, Request(keep=("0-30",)))
    assert summary.duration == summary.length == pytest.approx(30)


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        (Request(5, keep=("0-10",)), "more than the length"),
        (Request(keep=("0-10",), drop=("9-12",)), "both"),
        (Request(keep=("10-5",)), "end after"),
        (Request(keep=("5:00-6:00",)), "ends at"),
        (Request(drop=("other.mp4@1-2",)), "not one of the inputs"),
        (Request(drop=("12",)), "START-END"),
        (Request(0.001), "one frame"),
    ],
)
def test_wrong_requests(footage, wrong, cause):
    with pytest.raises(vsum.UsageError, match=cause):
        propose(footage, wrong)


@pytest.mark.parametrize("variant", [-1, 1000])
def test_a_variant_out_of_range_is_refused_before_footage_is_opened(variant):
    with pytest.raises(vsum.UsageError, match="variant"):
        vsum.summarize("never opened.mp4", variant=variant)


@pytest.mark.parametrize("start", [0.51, 1.0, 1.234])
def test_a_kept_range_as_long_as_the_budget_fits_at_any_frame_rate(tmp_path, start):
    path = make_video(tmp_path / "a.mp4", 4, rate="30000/1001", audio=None)
    summary = vsum.summarize(path, 2, keep=f"{start}-{start + 2}")
    assert 1.95 < summary.duration <= 2


def test_with_several_inputs_a_range_names_its_file(tmp_path):
    paths = [make_video(tmp_path / name, 4, audio=None) for name in ("a.mp4", "b@c-d.mp4")]
    picks = vsum.summarize(paths, 1, keep="b@c-d.mp4@1-2").picks
    assert [(pick.source.path, pick.start, pick.position) for pick in picks] == [(paths[1], 1, 5)]
    with pytest.raises(vsum.UsageError, match="name the file"):
        vsum.summarize(paths, keep="1-2")


def test_a_drop_holds_for_every_copy_of_a_file(tmp_path):
    path = make_video(tmp_path / "a.mp4", 6, audio=None)
    picks = vsum.summarize([path, path], "100%", drop="a.mp4@0-3").picks
    assert [(pick.start, pick.end) for pick in picks] == [(3, 6), (3, 6)]


def test_a_kept_range_is_not_stretched_by_a_held_frame(tmp_path):
    shown = [*(n / 30 for n in range(60)), *(40 + n / 30 for n in range(60))]
    path = make_video(tmp_path / "a.mp4", times=shown, audio=None)
    summary = vsum.summarize(path, keep="1-4")
    assert [(pick.start, pick.end) for pick in summary.picks if pick.pinned] == [(1, 4)]
    with pytest.raises(vsum.UsageError, match="no frame begins"):
        vsum.summarize(path, keep="10-15")


def test_a_sliver_does_not_shut_out_the_rest_of_poor_footage(tmp_path):
    dark = film(tmp_path / "a.mp4", 8, lambda time: spoil("dark", time))
    assert vsum.summarize([dark, film(tmp_path / "b.mp4", 0.1, pan)]).duration >= 8


def test_clips_of_a_second_are_picked_whole(tmp_path):
    clips = [film(tmp_path / f"{n}.mp4", 1.4, partial(pan, seed=n)) for n in range(3)]
    assert vsum.summarize([*clips, film(tmp_path / "a.mp4", 4, pan)]).duration == pytest.approx(8.2)


@pytest.mark.parametrize("length", [2, 5, 9])
@pytest.mark.parametrize("mark", [3.5, 40.5])
def test_a_moment_marked_on_the_camera_is_picked(demo, mark, length):
    with Engine() as engine:
        footage = AnalysedFootage(engine, [replace(engine.probe(demo), highlights=(mark + 0.5,))])
        picks = propose(footage, Request(length)).picks
    assert [pick for pick in picks if pick.start <= mark < pick.end]


@pytest.mark.parametrize("rounds", [1, 99])
def test_settling_picks_only_what_it_inspected_and_touches_nothing_else(
    footage, rounds, monkeypatch
):
    monkeypatch.setattr(selection, "MOST_ROUNDS", rounds)
    proposer = Proposer(footage, ())
    (pieces,) = footage.inspect([first := proposer.segments[0]])
    given = [*pieces, *proposer.segments[1:]]
    settled = proposer.selection.settle(given, min(first.duration, 3) / 1.3)
    assert all(segment.inspected for segment in settled if segment.included)
    assert sum(one is other for one in settled for other in given) >= len(given) - 2


def test_in_doubt_an_inspected_segment_beats_one_that_only_seems_better(footage):
    proposer = Proposer(footage, ())
    first, *_, last = (segment for segment in proposer.segments if not segment.flags)
    seen = replace(first, end=first.start + 2, score=0.8, inspected=True)
    unseen = replace(last, end=last.start + 2, score=0.9, inspected=False)
    for doubt, picked in (0.0, [False, True]), (selection.DOUBT, [True, False]):
        chosen = proposer.selection.choose([seen, unseen], 2.5, doubt=doubt)
        assert [(s.included, s.score) for s in chosen] == list(zip(picked, (0.8, 0.9), strict=True))
