"""The default ranker on home footage, filmed from scikit-image's photographs."""

import numpy as np
import pytest
from PIL import Image

import vsum
from tests.videos import make_video
from vsum_plugins.features.scene.network import describe, scaled

RATE, SECONDS, SIZE = 4, 10, (320, 180)
TAKES = "brick", "astronaut", "rocket", "chelsea", "gravel"
ALIVE = {"astronaut", "chelsea"}


def panned(name, number):
    photo = Image.fromarray(getattr(pytest.importorskip("skimage.data"), name)()).convert("RGB")
    left = photo.width * 0.2 * number / (RATE * SECONDS)
    box = left, 20, left + photo.width * 0.8, 20 + photo.width * 0.45
    return np.asarray(photo.resize(SIZE, box=box))


def filmed(path, names):
    def draw(number):
        return panned(names[number // (RATE * SECONDS)], number % (RATE * SECONDS))

    seconds = SECONDS * len(names)
    return make_video(path, seconds, size=SIZE, rate=RATE, gop=RATE, draw=draw, audio=None)


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    return [filmed(folder / f"{name}.mp4", [name]) for name in TAKES]


def test_people_and_animals_come_first_in_a_folder_and_each_once(clips):
    shown = [pick.source.path.stem for pick in vsum.summarize(clips, 10).picks]
    assert set(shown) >= ALIVE and len(shown) == len(set(shown))


def test_they_also_come_first_among_the_unrelated_shots_of_one_file(tmp_path):
    segments = vsum.summarize(filmed(tmp_path / "tape.mp4", TAKES)).segments
    best = sorted(segments, key=lambda one: -one.score)[:2]
    assert {TAKES[int(one.start // SECONDS)] for one in best} == ALIVE


def test_a_model_from_ones_own_raw_footage_overrules_that(clips, vsum_command, tmp_path):
    tape = filmed(tmp_path / "tape.mp4", ["brick", "brick", "astronaut", "astronaut"])
    tape.with_suffix(".csv").write_text("start,end,score\n0,20,5\n20,40,1\n")
    assert vsum_command("train", tape, "-o", "mine.json").status == 0
    picks = vsum.summarize(clips[:2], 5, model="mine.json").picks
    assert {pick.source.path.stem for pick in picks} == {"brick"}


@pytest.mark.parametrize("shape", [(180, 320), (320, 180), (240, 320), (320, 2), (1, 1)])
def test_a_picture_of_any_shape_costs_the_same_and_is_described_alone(shape):
    pictures = np.random.default_rng(0).integers(0, 256, (6, *shape, 3), np.uint8)
    assert 14 <= scaled(pictures[0]).size / 3 / 32**2 <= 16
    assert (describe(pictures)[5] == describe(pictures[5:])[0]).all()
