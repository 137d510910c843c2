import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from PIL import Image

import vsum
from tests.plugins.personal.scenes import scene, seconds_of, spans
from vsum.model import opinions
from vsum.picking.proposal import Proposer
from vsum_plugins.personal import LIKES

PLACES = {0: (0, 3, 6, 9), 1: (1, 7), 2: (2,), 3: (4,), 4: (5,), 5: (8,)}


@pytest.fixture
def propose(summarize, reel):
    return partial(summarize, reel)


def test_a_time_or_a_cropped_picture_brings_any_scene_in_or_leaves_it_out(propose, tmp_path):
    for kind, places in PLACES.items():
        Image.fromarray(scene(kind, 4321)[10:70, 50:140]).save(still := tmp_path / f"{kind}@a.jpg")
        for wish in (still, 6 * places[0] + 2):
            assert seconds_of(propose(12, like=wish), *places) >= 2
            assert seconds_of(propose(50, unlike=[wish]), *places) == 0


def test_a_like_beats_the_discount_on_repeats_but_does_not_fill_the_summary(propose):
    plain, liked = propose(24, keep="0-4"), propose(24, keep="0-4", like="0:20")
    assert seconds_of(plain, 3, 6, 9) == 0
    assert any(start <= 20 < end for start, end in spans(liked))
    assert seconds_of(liked, *PLACES[0]) <= 12


def test_what_is_liked_scores_highest_and_fits_any_length(propose):
    for place in (2, 4, 5, 8):
        summary = propose(2, like=6 * place + 2)
        assert seconds_of(summary, place) == pytest.approx(summary.duration)
        assert max(summary.segments, key=lambda segment: segment.score).start // 6 == place
        assert all(0 <= segment.score <= 1 for segment in summary.segments)


def test_variants_differ_and_keep_the_like(propose):
    summaries = [propose(12, variant=variant, like="0:14") for variant in range(2)]
    assert spans(summaries[0]) != spans(summaries[1])
    assert all(seconds_of(summary, 2) for summary in summaries)


def test_unliking_everything_still_gives_a_summary(propose, monitor):
    assert propose(12, unlike=[6 * places[0] + 2 for places in PLACES.values()]).picks
    assert "nothing else" in monitor.notices[-1]


def test_a_picture_of_something_else_changes_nothing(propose, monitor, tmp_path):
    Image.new("RGB", (64, 64), "white").save(snow := tmp_path / "snow.png")
    assert spans(propose(12, unlike=snow)) == spans(propose(12))
    assert f"{snow}: nothing in the footage looks like it" in monitor.notices


def test_a_like_survives_saving_and_resegmenting(analyse, reel):
    segment = analyse(reel).offered[2]
    saved = opinions.to_json((vsum.Opinion.on(segment, LIKES, 1),))
    other = Proposer(analyse(reel, options={"lasso": {"seconds": 2.5}}), opinions.from_json(saved))
    (liked,) = [one for one in other.segments if one.favour == 1]
    assert liked.start <= (segment.start + segment.end) / 2 < liked.end


def test_pictures_are_read_as_people_save_them(tmp_path):
    from vsum_plugins.personal.photos import read_picture

    grey = Image.fromarray(scene(0)).convert("L")
    exif = Image.Exif()
    exif[0x0112] = 6
    grey.rotate(90, expand=True).save(tmp_path / "turned.JPG", exif=exif, quality=95)
    grey.convert("CMYK").save(tmp_path / "print.tif")
    grey.convert("RGBA").save(tmp_path / "alpha.webp", lossless=True)
    grey.convert("P").save(tmp_path / "misnamed.jpg", "PNG")
    Image.fromarray(np.asarray(grey).astype(np.uint16) * 257).save(tmp_path / "deep.png")
    for path in tmp_path.iterdir():
        assert abs(read_picture(str(path), 320) - np.asarray(grey, int)[..., None]).mean() < 2


@pytest.mark.parametrize(
    ("wishes", "message"),
    [
        ({"like": "absent.jpg"}, "absent.jpg: is neither a time"),
        ({"like": "1:75"}, "1:75: is neither a time"),
        ({"unlike": "text.jpg"}, "text.jpg: not a picture"),
        ({"like": "half.png"}, "half.png: the picture is damaged"),
        ({"like": "."}, "is a folder"),
        ({"like": "5", "unlike": "5"}, "in both"),
        ({"person": "absent.jpg"}, "absent.jpg: No such file"),
        ({"profile": "../up"}, "cannot name a profile"),
        ({"profile": " "}, "cannot name a profile"),
    ],
)
def test_a_wrong_wish_fails_before_footage_is_opened(wishes, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text.jpg").write_text("hello")
    Image.fromarray(scene(0)).save(half := tmp_path / "half.png")
    half.write_bytes(half.read_bytes()[:300])
    with pytest.raises(vsum.VsumError, match=message):
        vsum.summarize("never opened.mp4", **wishes)


def test_a_time_past_the_end_names_the_end(propose):
    with pytest.raises(vsum.UsageError, match=r"reel\.mp4 ends at 1:00"):
        propose(like="2:31")


def test_without_their_options_the_plugins_import_none_of_their_parts(reel):
    code = "import sys, vsum; vsum.summarize(sys.argv[1], rankers='baseline'); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code, reel], capture_output=True, check=True)
    loaded = run.stdout.decode().split()
    own = {name.split(".", 2)[2] for name in loaded if name.startswith("vsum_plugins.personal.")}
    assert own == {"about", "faces", "faces.published", "likes", "people", "profile"}
    assert "dlib" not in loaded
