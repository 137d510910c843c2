"""What is flagged and what is picked, from the footage up."""

import tracemalloc

import numpy as np
import pytest

import vsum
from tests.scenes import film, pan, seconds_within, spoil, view, with_subject
from vsum.model import stops


@pytest.fixture(params=[1.0, 3.0], ids=["dense", "as in hours of footage"])
def spacing(request, monkeypatch):
    monkeypatch.setattr(stops, "survey_spacing", lambda footage: request.param)


def summarize(path, length="100%", **choices):
    return vsum.summarize(path, length, rankers="baseline", **choices)


@pytest.mark.parametrize("kind", ["dark", "blurry", "uniform", "shaky"])
def test_a_two_second_fault_stays_out(tmp_path, spacing, kind):
    path = film(tmp_path / "a.mp4", 14, lambda t: spoil(kind, t) if 6.5 <= t < 8.5 else pan(t))
    summary = summarize(path)
    assert seconds_within(summary.picks, 6.5, 8.5) == 0
    assert seconds_within([one for one in summary.segments if kind in one.flags], 6.5, 8.5) >= 1.5
    assert summary.duration >= 9


@pytest.mark.parametrize("gop", [5, 10, 20, 200])
def test_no_pick_holds_a_hard_cut(tmp_path, spacing, gop):
    cuts = [6.4, 12.0, 19.9]
    path = film(
        tmp_path / "a.mp4", 20, lambda t: pan(t, int(np.searchsorted(cuts, t + 0.01))), gop=gop
    )
    summary = summarize(path)
    assert not [one for one in summary.picks for cut in cuts if one.start < cut < one.end - 0.01]
    assert summary.duration >= 13


@pytest.mark.parametrize("start", [14.2, 15.5, 16.8])
def test_a_fixed_cameras_summary_is_its_event_and_is_not_padded(tmp_path, spacing, start):
    def scene(time):
        sway = view(1, round(time) % 2)
        exposed = (sway * (0.85 + 0.1 * np.sin(time))).astype(np.uint8)
        return with_subject(exposed, time - start) if start <= time < start + 3 else exposed

    monitor = vsum.Monitor()
    summary = summarize(film(tmp_path / "a.mp4", 30, scene), 10, monitor=monitor)
    assert seconds_within(summary.picks, start, start + 3) >= 2
    assert summary.duration <= 4
    assert any("no more worth showing" in notice for notice in monitor.notices)


@pytest.mark.parametrize("background", [4, 235], ids=["night", "snow"])
def test_a_small_subject_on_a_plain_ground_is_not_a_fault(tmp_path, background):
    def scene(time):
        return with_subject(np.full_like(view(0), background), time / 3)

    assert summarize(film(tmp_path / "a.mp4", 8, scene)).duration == pytest.approx(8)


def test_footage_that_always_shakes_is_judged_against_itself(tmp_path):
    def flags(jerk):
        def helmet(time):
            return view(0, round(time * 20) + jerk * (round(time * 10) % 2))

        segments = summarize(film(tmp_path / f"{jerk}.mp4", 10, helmet)).segments
        return {flag for one in segments for flag in one.flags}

    assert flags(22) == set()
    assert "shaky" in flags(60)  # violent by any standard


@pytest.mark.parametrize(
    ("scene", "flag"), [(lambda time: spoil("dark", time), "dark"), (lambda time: view(0), "still")]
)
def test_footage_that_is_all_poor_still_has_a_summary_and_a_notice(tmp_path, scene, flag):
    monitor = vsum.Monitor()
    summary = summarize(film(tmp_path / "a.mp4", 14, scene), monitor=monitor)
    assert 0 < summary.duration <= 10
    assert [notice for notice in monitor.notices if "poor" in notice and flag in notice]


@pytest.mark.parametrize("seconds", [0.1, 0.3, 1, 2.1])
def test_a_very_short_clip_is_its_own_summary(tmp_path, seconds):
    summary = summarize(film(tmp_path / "a.mp4", seconds, pan), None)
    assert summary.duration == pytest.approx(seconds)


def test_one_uncut_take_is_segmented(tmp_path):
    segments = summarize(film(tmp_path / "a.mp4", 30, pan)).segments
    assert 4 <= len(segments) <= 8
    assert not any(one.flags for one in segments)


def test_loudness_hears_a_whistle_and_not_rumble(tmp_path):
    def sound(times, track):
        shout = 0.3 * np.sin(2 * np.pi * 900 * times) * ((times > 21) & (times < 23))
        wind = 0.9 * np.sin(2 * np.pi * 40 * times) * np.sin(np.pi * times.clip(0, 10) / 10) ** 2
        return shout + wind + 0.01 * np.sin(2 * np.pi * 600 * times)

    segments = summarize(film(tmp_path / "a.mp4", 30, pan, audio="aac", sound=sound)).segments
    loud = [one for one in segments if one.features["loudness"] > -30]
    assert loud
    assert all(one.start < 23 and one.end > 21 for one in loud)


def test_action_that_repeats_exactly_is_not_still(tmp_path):
    summary = summarize(film(tmp_path / "a.mp4", 24, lambda time: with_subject(view(0), time % 4)))
    assert summary.duration == pytest.approx(24)


def test_a_cut_between_two_blank_stretches_is_still_a_cut(tmp_path):
    def scene(time):
        return pan(time, int(time > 5.5)) if 3 <= time < 9 else spoil("dark", time)

    picks = summarize(film(tmp_path / "a.mp4", 12, scene)).picks
    assert picks
    assert not [one for one in picks if one.start < 5.6 < one.end]


def between_bars(picture, kind):
    boxed = np.zeros_like(picture)
    inner = np.s_[:, 110:210] if kind == "pillarbox" else np.s_[40:140]
    boxed[inner] = picture[inner]
    return boxed


@pytest.mark.parametrize("bars", ["pillarbox", "letterbox"])
def test_black_bars_hide_no_fault(tmp_path, bars):
    faults = {3: "blurry", 4: "blurry", 8: "uniform", 9: "uniform", 13: "shaky", 14: "shaky"}

    def scene(time):
        picture = spoil(faults[int(time)], time) if int(time) in faults else pan(time)
        return between_bars(picture, bars) if time >= 3 else picture  # the bars come part-way

    summary = summarize(film(tmp_path / "a.mp4", 18, scene))
    for second, kind in faults.items():
        flagged = [one for one in summary.segments if kind in one.flags]
        assert seconds_within(flagged, second, second + 1) == 1
    assert summary.duration >= 9


@pytest.mark.parametrize("scene", [pan, lambda time: spoil("dark", time)], ids=["good", "dark"])
@pytest.mark.parametrize("before", [40, 79])
def test_a_clock_that_jumps_thirty_years_costs_nothing(tmp_path, scene, before):
    times = [number / 10 + 1e9 * (number >= before) for number in range(80)]
    path = film(tmp_path / "a.mkv", 8, scene, times=times)
    tracemalloc.start()
    try:
        summary = vsum.summarize(path)
        assert tracemalloc.get_traced_memory()[1] < 500e6
    finally:
        tracemalloc.stop()
    assert 3 < summary.duration <= 10
    with pytest.raises(vsum.VsumError, match="its clock spans over 30 days"):
        summary.sources[0].track("speech")
