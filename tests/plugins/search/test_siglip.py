"""With the real model."""

import json
import shutil
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image

import vsum
from tests.plugins.search.siglip_reference import RECORD, TEXTS, drawn
from tests.videos import make_video
from vsum.engine import Engine
from vsum_plugins.search import conversion, towers, vocabulary
from vsum_plugins.search.checkpoint import Checkpoint
from vsum_plugins.search.published import PUBLISHED, SIGLIP


@pytest.fixture(scope="module")
def published():
    """The folder of the published files, which the hub's own cache keeps between test runs."""
    if not SIGLIP.has_modules:
        pytest.skip("needs the extra search")
    SIGLIP.folder()  # turns telemetry off
    with suppress(Exception):
        paths = [SIGLIP.origin.fetch(name, None, lambda share: None) for name in SIGLIP.checksums]
        return paths[0].parent
    pytest.skip("needs the hub")


def test_the_model_matches_the_reference_and_finds_what_was_drawn(
    published, vsum_command, tmp_path, monkeypatch
):
    """This is one test so that the weights are converted once, however many workers there are."""
    SIGLIP.folder().parent.mkdir(parents=True)
    conversion.convert(published, SIGLIP.folder())
    assert conversion.identity_of(SIGLIP.folder()) == PUBLISHED
    checkpoint, record = Checkpoint("", Engine().services), json.loads(RECORD.read_text())
    texts, circle = checkpoint.texts, drawn("ellipse", "red")
    assert list(map(texts.tokens, TEXTS)) == record["tokens"]
    (text,), (whole,) = texts.embed(TEXTS[:1]), checkpoint.pictures.embed([circle], kept=())
    assert text @ record["text"] > 995
    assert whole @ record["picture"] > 975  # rounding shows most in a flat drawing
    assert checkpoint.pictures.embed([circle])[0] @ record["picture"] > 960
    assert texts.logits(text @ whole) == pytest.approx(record["logit"], abs=1)
    with np.load(vocabulary.SHIPPED) as shipped:
        last = texts.embed([f"a photo of {vocabulary.phrases()[-1]}"])[0]
        assert shipped["vectors"][-1] @ last > 0.99

    def draw(number):
        return circle if 20 <= number < 45 else drawn("rectangle", "blue")

    clip = make_video(tmp_path / "a.mp4", 12, size=(224, 224), rate=5, gop=5, draw=draw, audio=None)
    (found,) = vsum.find("a red circle", clip).picks
    assert (found.start, found.end) == (4, 8)  # the cut is somewhere in the next second
    Image.fromarray(drawn("ellipse", "darkred", 30)).save("circle.png")
    assert vsum.summarize(clip, 3, like="circle.png", rankers="baseline").picks[0].start >= 4

    monkeypatch.setattr(towers.PictureTower, "embed", None)
    none = vsum_command("find", "an elephant", clip)
    assert (none.status, none.out) == (1, "") and "nothing in the footage shows" in none.err
    script = "import sys, vsum; vsum.find('a square', sys.argv[1]); print(*sys.modules)"
    cached = subprocess.run([sys.executable, "-c", script, clip], capture_output=True, check=True)
    assert {b"av", b"numba", b"PIL"}.isdisjoint(cached.stdout.split())
    shutil.rmtree(SIGLIP.folder())


def test_the_shipped_vectors_are_those_of_the_vocabulary():
    with np.load(vocabulary.SHIPPED) as shipped:
        assert shipped["phrases"].tolist() == vocabulary.phrases(), "run embed_vocabulary.py"


@pytest.mark.parametrize(
    "words", [("find", "dog"), ("list", "--find", "dog"), ("list", "--avoid", "dog")]
)
def test_what_is_missing_is_named_before_any_footage_is_read(words, vsum_command, monkeypatch):
    result = vsum_command(*words, "never opened.mp4")
    assert result.status == 1 and result.err.count("\n") == 1
    assert "vsum models get search" in result.err
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    assert 'pip install ".[search]"' in vsum_command(*words, "never opened.mp4").err


def test_a_folder_with_something_else_is_named(vsum_command, tmp_path):
    if not SIGLIP.has_modules:
        pytest.skip("needs the extra search")
    for name in SIGLIP.checksums:
        (tmp_path / name).write_text("<html>")
    result = vsum_command("find", "dog", "a.mp4", "--set", f"search.weights={tmp_path}")
    assert result.err == f"vsum: {tmp_path}: is damaged, or is no SigLIP of size base\n"


def test_merging_keeps_the_weighted_mean_and_joins_twins():
    random = np.random.default_rng(0)
    tokens = random.normal(size=(10, 8)).repeat(2, axis=0)
    sizes = random.integers(1, 4, 20).astype(float)
    fewer, larger = towers.merged(tokens, sizes, tokens, 10)
    assert fewer == pytest.approx(tokens[::2])
    assert larger @ fewer == pytest.approx(sizes @ tokens)
