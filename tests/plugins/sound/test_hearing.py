"""What is heard, and what that does to flags and scores."""

import numpy as np
import pytest
from scipy import signal

import vsum
from tests import sounds
from tests.scenes import film, pan, seconds_within, spoil, view, with_subject
from tests.sounds import RATE, mixed, recorded, talk, voice
from vsum_plugins.learning import terms
from vsum_plugins.sound.detector import detect


def summarize(path, length="100%", **choices):
    return vsum.summarize(path, length, rankers="baseline", **choices)


@pytest.mark.parametrize("rate", [8000, 22050, 48000])
@pytest.mark.parametrize("gain", [0.1, 4])
def test_speech_is_found_at_any_rate_and_level(rate, gain):
    sound = signal.resample_poly(mixed(6, (2, voice(2))) * gain, rate, RATE).astype(np.float32)
    speech = detect(sound, rate)[:, 0] > 0.5
    assert speech[105:195].mean() > 0.9
    assert not speech[:90].any()
    assert not speech[215:].any()


@pytest.mark.parametrize(
    ("person", "noise"), [(voice, sounds.wind), (sounds.clapping, sounds.engine)]
)
def test_people_raise_a_segment_and_louder_noise_does_not(tmp_path, person, noise):
    sound = mixed(24, (4, 4 * noise(4)), (16, person(4)))
    path = film(tmp_path / "a.mp4", 24, pan, **recorded(sound))
    assert seconds_within(summarize(path, 8).picks, 16, 20) > 3.5


@pytest.mark.parametrize("noise", [sounds.wind, sounds.engine])
def test_noise_adds_nothing_to_a_score(tmp_path, noise):
    path = film(tmp_path / "a.mp4", 14, pan, **recorded(mixed(14, (8, 4 * noise(4)))))
    segments = summarize(path).segments
    assert max(one.features["loudness"] for one in segments) > -30
    assert not terms.total(terms.sound(segments, 1)).any()


@pytest.mark.parametrize("wiring", ["second track", "anti-phase"])
def test_speech_is_a_track_wherever_it_was_recorded(tmp_path, wiring):
    sound = mixed(14, (8.5, voice(3)))  # across the edge of a block
    tracks = [mixed(14), sound] if wiring == "second track" else [np.column_stack([sound, -sound])]
    summary = summarize(film(tmp_path / "a.mp4", 14, pan, **recorded(*tracks)))
    ((start, end, *_),) = summary.sources[0].track("speech")
    assert (start, end) == pytest.approx((8.5, 11.5), abs=0.15)
    assert max(one.features["speech"] for one in summary.segments) > 0.5


def test_a_narrated_slide_is_on_offer_and_a_silent_one_is_not(tmp_path):
    sound, _ = talk(30, start=12)
    path = film(tmp_path / "a.mp4", 30, lambda t: view(int(t >= 12)), **recorded(sound))
    picks = summarize(path).picks
    assert seconds_within(picks, 12, 30) > 12
    assert seconds_within(picks, 0, 12) < 2


def test_a_talk_before_a_fixed_camera_is_not_divided_into_events(tmp_path):
    def scene(time):
        return with_subject(view(1), time - 20) if 20 <= time < 23 else view(1)

    path = film(tmp_path / "a.mp4", 30, scene, **recorded(talk(30, start=8)[0]))
    assert not any(one.event for one in summarize(path, 10).segments)


def test_talk_excuses_a_dark_scene_but_not_a_blackout_and_good_pictures_come_first(tmp_path):
    def scene(time):
        return spoil("dark", time) if time >= 20 or 9.5 < time < 11 else pan(time)

    path = film(tmp_path / "a.mp4", 32, scene, **recorded(talk(32)[0]))
    picks = summarize(path).picks
    assert seconds_within(picks, 20, 32) > 8
    assert seconds_within(picks, 9.5, 11) == 0
    assert seconds_within(summarize(path, 10).picks, 20, 32) < 2


def test_a_new_plugin_hears_the_same_sound_from_a_cached_survey(tmp_path, plugin):
    path = film(tmp_path / "a.mp4", 6, pan, **recorded(talk(6)[0]))
    hook = "def vsum_describe_sound(sounds): return {'peak': [s.max(initial=0) for s in sounds]}"
    listener = plugin("peaks.py", hook)
    summarize(path)
    cached, fresh = (
        summarize(path, plugins=[listener], cache=cache).segments[0].samples["peak"]
        for cache in (True, False)
    )
    assert cached.max() > 0.05
    assert cached.tolist() == fresh.tolist()
