"""The film's shape, the crop that follows a subject, and the move on photos."""

import json
from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
import pytest
from PIL import Image

import vsum
from tests.photos import photo
from tests.scenes import RATE, SIZE, film, view
from tests.videos import make_video
from vsum_plugins.film.shape.ratios import parse_aspect

NARROW = 9 / 16 / (16 / 9)


def with_ball(picture, place):
    """Draw a chequered ball, with its middle at a share of the width."""
    y, x = np.ogrid[: SIZE[1], : SIZE[0]]
    x = x - round(place * SIZE[0])
    ball = np.hypot(x, y - 100) < 17
    picture[ball] = np.where(((x // 8 + y // 8) % 2)[ball, None], (255, 30, 30), (255, 255, 255))
    return picture


def wobble(time):
    return 0.012 * (round(time * RATE) % 2)


def composed(tmp_path, picks, **options):
    """Return the timeline of some picks, each a file with a start and an end."""
    paths = list(dict.fromkeys(str(path) for path, _, _ in picks))
    segments = [
        {"source": paths.index(str(path)), "start": start, "end": end, "included": True}
        for path, start, end in picks
    ]
    listed = {"format": 1, "sources": [{"path": path} for path in paths], "segments": segments}
    (tmp_path / "picks.json").write_text(json.dumps(listed))
    return vsum.summarize(tmp_path / "picks.json", **options).timeline


def shows(clip, time, place, margin=0.04):
    crop = clip.crop_at(time)
    return crop.left + margin < place < crop.right - margin


def crossing(time):
    return 0.15 + 0.175 * time


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("shape")


@pytest.fixture(scope="module")
def rolling(folder):
    """The camera pans one way, and the ball rolls the other."""
    return film(folder / "roll.mp4", 4, lambda t: with_ball(view(0, round(20 * t)), crossing(t)))


@pytest.fixture(scope="module")
def astronaut():
    return Image.fromarray(pytest.importorskip("skimage.data").astronaut())


@pytest.mark.parametrize(
    "text",
    [
        "9:16",
        "9x16",
        " 9 X 16 ",
        "9/16",
        "9\u00d716",
        "\uff19\uff1a16",
        "1080x1920",
        "0,5625",
        9 / 16,
    ],
)
def test_a_ratio_is_read_as_people_type_it(text):
    assert parse_aspect(text) == Fraction(9, 16)


def test_decimals_are_read_as_the_ratio_that_they_stand_for():
    assert parse_aspect(16 / 9) == Fraction(16, 9) and parse_aspect("Square") == 1
    assert parse_aspect("2.39") == parse_aspect("2.39:1") == Fraction(239, 100)


@pytest.mark.parametrize(
    "option",
    ["--aspect=tall", "--aspect=9:0", "--aspect=0", "--aspect=1e9", "--aspect=1:99", "--fit=x"],
)
def test_a_wrong_option_is_named(option, vsum_command, rolling):
    result = vsum_command(rolling, option, "-o", "out.mp4")
    assert result.status == 2 and option.replace("=", " ") in result.err


def test_a_film_has_the_shape_of_most_of_its_seconds(rolling, tmp_path):
    tall = make_video(tmp_path / "tall.mp4", 2, size=(160, 90), rate=5, rotation=90, audio=None)
    other = make_video(tmp_path / "other.mp4", 2, size=(96, 128), rate=5, audio=None)
    timeline = composed(tmp_path, [(rolling, 0, 3), (tall, 0, 2), (other, 0, 1.6)], fit="blur")
    assert timeline.aspect == Fraction(9, 16)
    assert [clip.fill for clip in timeline.clips] == ["blur", "bars", "blur"]
    assert not any(clip.crop for clip in timeline.clips)
    for options in ({"fit": "crop"}, {"aspect": "1.78"}):
        assert composed(tmp_path, [(rolling, 0, 3)], **options) is None


def test_the_crop_follows_what_moves_against_the_camera(rolling, tmp_path):
    picks = [(rolling, 0, 1.7), (rolling, 1.7, 4)]
    first, second = composed(tmp_path, picks, aspect="9:16", film=True, jobs=1).clips
    for time in np.arange(0, 4, 0.1):
        assert shows(first if time < 1.7 else second, time, crossing(time))
    assert first.crop[-1] == second.crop[0] and len(first.crop + second.crop) < 30
    assert all(key.right - key.left == pytest.approx(NARROW, 1e-3) for key in second.crop)
    for options in ({"jobs": 3}, {"cache": False}):
        again = composed(tmp_path, picks, aspect="9:16", film=True, **options)
        assert [clip.crop for clip in again.clips] == [first.crop, second.crop]


def test_the_crop_goes_on_into_a_cameras_next_chapter(tmp_path):
    paths = [tmp_path / "GH010007.MP4", tmp_path / "GH020007.MP4"]
    for start, path in zip((0, 2), paths, strict=True):
        film(path, 2, lambda time, start=start: with_ball(view(0), crossing(start + time)))
    keep = [f"{path.name}@0-2" for path in paths]
    first, second = vsum.summarize(paths, 4, keep=keep, aspect="9:16").timeline.clips
    assert first.crop[-1][1:] == second.crop[0][1:]
    assert shows(first, 0.5, crossing(0.5)) and shows(second, 1, crossing(3))


def test_the_written_film_shows_the_subject(rolling, vsum_command, tmp_path):
    assert not vsum_command(rolling, "--keep=0-4", "-t4", "--aspect=9:16", "-o", "out.mp4").status
    with av.open(tmp_path / "out.mp4") as video:
        pictures = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    assert len(pictures) == 4 * RATE and pictures[0].shape == (180, 102, 3)
    assert all(((one[..., 0] > 200) & (one[..., 1] < 90)).sum() > 200 for one in pictures)


@pytest.mark.parametrize("gop", [1, 100])
def test_keyframes_may_be_any_distance_apart(gop, tmp_path):
    take = film(tmp_path / "take.mp4", 4, lambda t: with_ball(view(0), crossing(t)), gop=gop)
    long, brief = composed(tmp_path, [(take, 0.5, 3), (take, 3.5, 3.6)], aspect="9:16").clips
    assert all(shows(long, time, crossing(time)) for time in np.arange(0.5, 3, 0.1))
    assert shows(brief, 3.5, crossing(3.5))


@pytest.mark.parametrize("parted", [False, True])
def test_the_crop_starts_afresh_at_a_hard_cut(parted, tmp_path):
    def scene(time):
        return with_ball(view(int(time > 1.45)), (0.2 if time < 1.45 else 0.8) + wobble(time))

    take = film(tmp_path / "take.mp4", 3, scene)
    picks = [(take, 0, 1.5), (take, 1.5, 3)] if parted else [(take, 0, 3)]
    clips = composed(tmp_path, picks, aspect="9:16").clips
    assert clips[0].crop_at(0)[1:] == clips[0].crop_at(1.4)[1:] and shows(clips[0], 0, 0.2)
    assert clips[-1].crop_at(1.5)[1:] == clips[-1].crop_at(3)[1:] and shows(clips[-1], 3, 0.8)


def test_two_subjects_far_apart_are_both_shown_against_blur(tmp_path):
    def scene(time):
        return with_ball(with_ball(view(0), 0.25 + wobble(time)), 0.75 - wobble(time))

    (clip,) = composed(
        tmp_path, [(film(tmp_path / "two.mp4", 2, scene), 0, 2)], aspect="9:16"
    ).clips
    assert clip.fill == "blur" and len(clip.crop) < 2
    assert shows(clip, 0, 0.25, 0.02) and shows(clip, 0, 0.75, 0.02)


def test_a_portrait_picture_between_bars_is_cut_out_whole(tmp_path):
    def scene(time):
        picture = with_ball(view(0), 0.4 + wobble(time))
        picture[:, :110] = picture[:, 210:] = 0
        return picture

    (clip,) = composed(tmp_path, [(film(tmp_path / "a.mp4", 2, scene), 0, 2)], aspect="9:16").clips
    assert [key.left for key in clip.crop] == [pytest.approx((1 - NARROW) / 2, abs=0.004)]


@pytest.mark.parametrize("aspect", ["1:1", "16:9"])
def test_nobody_is_beheaded(aspect, astronaut, tmp_path):
    """Her head reaches from 4% to 38% of the height."""
    tall = np.asarray(astronaut.crop((80, 0, 368, 512)).resize((180, 320)))
    take = make_video(
        tmp_path / "a.mp4", 1, size=(180, 320), rate=2, draw=lambda _: tall, audio=None
    )
    (crop,) = composed(tmp_path, [(take, 0, 1)], aspect=aspect).clips[0].crop
    assert crop.top < 0.04 and 0.38 < crop.bottom < 0.8


def test_a_photo_is_cropped_to_a_person_who_stands_still(astronaut, tmp_path):
    picture = Image.fromarray(view(2))
    picture.paste(astronaut.crop((100, 0, 350, 512)).resize((88, 180)), (215, 0))
    picks = [(photo(tmp_path / "a.jpg", picture), 0, 3)]
    (still,) = composed(tmp_path, picks, aspect="9:16", options={"moves": {"zoom": 0}}).clips
    (moving,) = composed(tmp_path, picks, aspect="9:16").clips
    assert len(still.crop) == 1 and shows(still, 0, 0.81, 0.1)
    assert all(
        still.crop[0].left <= one.left < one.right <= still.crop[0].right for one in moving.crop
    )


def test_photos_do_not_turn_a_film_of_video_on_its_side(tmp_path):
    tall = np.ascontiguousarray(view(1)[:, :90])
    picks = [(photo(tmp_path / "a.jpg", tall), 0, 3), (make_video(tmp_path / "b.mp4", 1), 0, 1)]
    assert composed(tmp_path, picks, fit="blur").aspect > 1


def test_each_photo_has_a_slow_move_unlike_the_one_before(tmp_path):
    picks = [(photo(tmp_path / f"{seed}.jpg", seed), 0, 3) for seed in range(4)]
    clips, zooms = composed(tmp_path, picks).clips, []
    for first, last in (clip.crop for clip in clips):
        assert (first.time, last.time) == (0, 3)
        assert 0.02 < np.abs(np.subtract(first, last)[1:]).max() < 0.07
        for key in first, last:
            assert key.right - key.left == pytest.approx(key.bottom - key.top, abs=3e-4)
        zooms.append(round(last.right - last.left - first.right + first.left, 2))
    assert all(one != other for one, other in pairwise(zooms))
