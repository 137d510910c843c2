import json
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import vsum
from tests.videos import make_video, numbered_picture
from vsum.base import pretrained
from vsum_plugins.personal.faces import models


@pytest.fixture(scope="module")
def weights():
    """A copy in someone else's package, which is never imported. Users get theirs from dlib."""
    if not find_spec("dlib") or not (package := find_spec("face_recognition_models")):
        pytest.skip("needs dlib and its models")
    return Path(package.origin).with_name("models")


@pytest.fixture(scope="module")
def astronaut():
    """NASA's portrait of Eileen Collins, which is in the public domain."""
    return Image.fromarray(pytest.importorskip("skimage.data").astronaut()).crop((100, 0, 356, 256))


@pytest.fixture(scope="module")
def video(astronaut, tmp_path_factory):
    def draw(number):
        picture = Image.fromarray(numbered_picture(7 * number, (320, 180), seed=number // 25))
        if 50 <= number < 75:
            picture.paste(astronaut.resize((170, 170)), (4 * (number - 50), 5))
        return np.asarray(picture)

    path = tmp_path_factory.mktemp("faces") / "visit.mp4"
    return make_video(path, 20, size=(320, 180), rate=5, gop=5, draw=draw, audio=None)


@pytest.fixture
def with_photo(vsum_command, video, weights, tmp_path):
    def run(photo):
        photo.save(tmp_path / "photo.jpg")
        options = ["--set", f"faces.weights={weights}", "--set", "faces.height=270", "-t", "3"]
        return vsum_command("list", video, "--json", "--person", "photo.jpg", *options)

    return run


def test_a_photo_finds_its_person_and_clearing_the_cache_forgets_them(
    with_photo, astronaut, vsum_command, own_folders
):
    mirrored = astronaut.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    for photo in (mirrored, astronaut.crop((70, 60, 180, 180)).convert("L")):
        result = with_photo(photo)
        assert "not found" not in result.err
        picks = [one for one in json.loads(result.out)["segments"] if one["included"]]
        assert picks
        assert all(10 <= pick["start"] < pick["end"] <= 15 for pick in picks)
    vsum_command("cache", "--clear")
    assert not [path for path in own_folders.rglob("*") if path.is_file()]


def test_a_photo_with_no_face_or_several_is_refused(with_photo, astronaut):
    assert "photo.jpg: no face" in with_photo(Image.fromarray(numbered_picture(0))).err
    assert "shows 2 faces" in with_photo(Image.fromarray(np.hstack([astronaut] * 2))).err


def test_the_network_gives_what_dlib_gives(weights, astronaut):
    import dlib

    detectors, network = models.load_models(str(weights), False, vsum.Monitor())
    ((_, chip),) = detectors.find(np.asarray(astronaut))
    theirs = dlib.face_recognition_model_v1(str(weights / models.NETWORK))
    assert np.allclose(network.embed(chip), theirs.compute_face_descriptor(chip), atol=1e-4)


def test_a_detector_that_dies_is_reported_and_replaced(weights, astronaut):
    detectors, _ = models.load_models(str(weights), False, vsum.Monitor())
    with pytest.raises(RuntimeError, match="dlib stopped"):
        detectors.find("not a picture")
    assert len(detectors.find(np.asarray(astronaut))) == 1


def test_what_is_missing_is_named(vsum_command, tmp_path, monkeypatch):
    Image.fromarray(numbered_picture(0)).save(tmp_path / "photo.png")
    command = "list", "never opened.mp4", "--person", "photo.png"
    monkeypatch.setattr(pretrained, "find_spec", lambda name: name == "pip")
    assert 'pip install ".[faces]" && vsum models get faces' in vsum_command(*command).err
    monkeypatch.setattr(pretrained, "find_spec", lambda name: True)
    assert "run: vsum models get faces" in vsum_command(*command).err
    for name in (models.LANDMARKS, models.NETWORK):
        (tmp_path / name).write_text("<html>")
    result = vsum_command(*command, "--set", f"faces.weights={tmp_path}")
    assert result.status == 1
    assert f"{models.LANDMARKS}: is damaged" in result.err
