"""Samples show what a viewer sees."""

from fractions import Fraction

import numpy as np
import pytest

import vsum
from tests.scenes import SIZE, film, pan
from tests.videos import make_video, number_in


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_pictures_are_upright(tmp_path, rotation):
    path = film(tmp_path / "a.mp4", 2, pan, rotation=rotation)
    picture = vsum.summarize(path, rankers="baseline").segments[0].pictures()[0]
    assert np.abs(picture - np.rot90(pan(0), rotation // 90).astype(int)).mean() < 6


def test_anamorphic_pictures_get_square_pixels(tmp_path):
    path = film(tmp_path / "a.mp4", 2, pan, video={"sample_aspect_ratio": Fraction(3, 4)})
    assert vsum.summarize(path, rankers="baseline").segments[0].pictures().shape[1:3] == (240, 320)


@pytest.mark.parametrize(("transfer", "grey"), [(16, 0.38), (18, 0.38)], ids=["PQ", "HLG"])
def test_the_mid_grey_of_hdr_is_not_dark(tmp_path, transfer, grey):
    def scene(time):
        return np.full((*SIZE[::-1], 3), round(grey * 255), np.uint8)  # ITU-R BT.2408

    tags = {"color_trc": transfer, "color_primaries": 9}
    path = film(tmp_path / "a.mp4", 2, scene, pix_fmt="yuv420p10le", video=tags)
    assert vsum.summarize(path, rankers="baseline").segments[0].pictures().mean() == pytest.approx(
        115, abs=12
    )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {"gop": 30, "bframes": 3}),
        ("a.mp4", {"gop": 30, "bframes": 3, "open_gop": True, "codec": "libx265"}),
        ("a.mp4", {"gop": 250, "bframes": 3}),
        ("a.mkv", {"gop": 1}),
        ("a.ts", {"gop": 12, "bframes": 2, "start": 100}),
    ],
)
def test_a_sample_shows_the_frame_at_its_time(tmp_path, name, options):
    path = make_video(tmp_path / name, 6, audio=None, **options)
    summary = vsum.summarize(path, rankers="baseline")
    samples = summary.segments[0].evidence.samples(0, 6)
    assert len(samples) >= 5
    assert [number_in(one) for one in samples.pictures()] == np.rint(samples.times * 30).tolist()
