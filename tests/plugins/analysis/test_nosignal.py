import numpy as np
import pytest

import vsum
from tests.scenes import film, pan, seconds_within, view

GRAVEL = (
    np.random.default_rng(0).integers(60, 200, (90, 400, 1), np.uint8).repeat(2, 0).repeat(2, 1)
)
BARS = ["111", "110", "011", "010", "101", "100", "001"]


def snow(time):
    return np.random.default_rng(round(time * 10)).integers(0, 256, (180, 320, 1), np.uint8)


def with_clock(picture, time):
    picture[150:170, 20:100] = snow(time)[:20, :80]
    return picture


def colour_bars(time):
    colours = np.array([[191 * int(bit) for bit in bar] for bar in BARS], np.uint8)
    return with_clock(np.tile(colours[np.arange(320) * 7 // 320], (180, 1, 1)), time)


def blue_screen(time):
    return with_clock(np.full_like(view(0), (5, 15, 200)), time)


def in_colour(picture):
    return np.broadcast_to(picture, (180, 320, 3))


def rejected(path):
    segments = vsum.summarize(path, "100%", rankers="baseline").segments
    return [one for one in segments if "no-signal" in one.flags]


def repeated_snow(time):
    return snow(round(time * 10) // 2)


@pytest.mark.parametrize("fault", [snow, repeated_snow, colour_bars, blue_screen])
def test_no_signal_is_rejected(tmp_path, fault):
    path = film(tmp_path / "a.mp4", 7, lambda t: in_colour(fault(t)) if t < 4 else pan(t))
    flagged = rejected(path)
    assert seconds_within(flagged, 0, 4) == 4
    assert seconds_within(flagged, 4, 7) == 0


def test_gravel_and_a_deep_sky_are_footage(tmp_path):
    def scene(time):
        if time < 5:  # a pan, and then a fixed view
            return in_colour(GRAVEL[:, round(min(time, 2.5) * 50) :][:, :320])
        return in_colour(np.linspace((10, 40, 150), (70, 120, 230), 180).astype(np.uint8)[:, None])

    assert not rejected(film(tmp_path / "a.mp4", 8, scene))
