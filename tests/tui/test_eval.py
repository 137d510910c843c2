"""`vsum eval` and `vsum train`, on videos whose raters like red."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.videos import make_video, numbered_picture
from vsum.evaluation.agreement import of_even_picks
from vsum.evaluation.labels import Labels
from vsum_tui.commands import train

VIDEOS, SHOTS, SECONDS, RATE = 6, 5, 4, 2
RED = """
import vsum

@vsum.hookimpl
def vsum_rank(segments):
    return [SIGN * segment.pictures()[..., 0].mean() for segment in segments]
"""
MEMORY = """
import vsum

@vsum.hookimpl
def vsum_train(videos, targets):
    return {"seen": [video[0].source.path.stem for video in videos]}

@vsum.hookimpl
def vsum_rank(segments, model):
    with open("log", "a") as log:
        print(segments[0].source.path.stem, *model["seen"], file=log)
    return [0] * len(segments)
"""


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
    for video in range(VIDEOS):
        ratings = np.random.default_rng(video).permutation(SHOTS) + 1

        def draw(number, video=video, ratings=ratings):
            shot = number // (SECONDS * RATE)
            picture = numbered_picture(number, seed=video * SHOTS + shot)
            picture[..., 0] = 50 * ratings[shot]
            return picture

        path, gop = folder / f"v{video}.mp4", SECONDS * RATE
        make_video(path, SHOTS * SECONDS, rate=RATE, draw=draw, gop=gop, audio=None)
        rows = [
            f"{shot * SECONDS},{(shot + 1) * SECONDS},{rating + lenience},{lenience}"
            for shot, rating in enumerate(ratings)
            for lenience in (0, 1)
        ]
        path.with_suffix(".csv").write_text("\n".join(["start,end,score,person", *rows]))
    rows = [f"v{video},{'abc'[video % 3]}" for video in range(VIDEOS)]
    (folder / "videos.csv").write_text("\n".join(["name,category", *rows]))
    return folder


@pytest.fixture
def figures(vsum_command, labelled):
    def run(*arguments):
        result = vsum_command("eval", labelled, "--json", *arguments)
        assert result.status == 0, result.err
        return json.loads(result.out)

    return run


def test_a_third_partys_ranker_is_set_beside_chance_and_people(figures):
    Path("red.py").write_text(RED.replace("SIGN", "1"))
    Path("green.py").write_text(RED.replace("SIGN", "-1"))
    good, bad = figures("--ranker", "red.py"), figures("--ranker", "green.py")
    assert good["tau"] > 0.7 and bad["tau"] < -0.7 and good["rho"] > 0.7
    assert good["f1"] > good["random"]["f1"] > bad["f1"]
    assert good["f1"] > good["even"]["f1"] == bad["even"]["f1"]
    assert good["random"] == bad["random"] and abs(good["random"]["tau"]) < 0.2
    assert good["human"]["tau"] == 1 and good["folds"] == 0
    taus = [video["tau"] for video in good["videos"]]
    assert good["tau_error"] == pytest.approx(np.std(taus, ddof=1) / VIDEOS**0.5, abs=1e-3)


@pytest.mark.parametrize("by, folds", [("video", 5), ("category", 3)])
def test_no_video_is_scored_by_a_model_that_saw_it(figures, by, folds):
    Path("memory.py").write_text(MEMORY)
    report = figures("--ranker", "baseline", "--ranker", "memory.py", "--folds", by)
    groups = {v["name"]: v["name" if by == "video" else "category"] for v in report["videos"]}
    calls = [line.split() for line in Path("log").read_text().splitlines()]
    assert report["folds"] == folds and sorted(call[0] for call in calls) == sorted(groups)
    for tested, *seen in calls:
        assert len(seen) >= 4 and groups[tested] not in map(groups.get, seen)


@pytest.mark.parametrize("ranker", ["default", "paper"])
def test_the_trainable_rankers_learn_the_raters_taste(figures, ranker):
    assert figures("--ranker", ranker)["tau"] > 0.4


@pytest.mark.parametrize("duration", [7, 100, 3600])
def test_even_picks_take_their_share_of_each_part(duration):
    halves = Labels(np.array([0, duration / 2, duration]), np.array([[1.0, 0.0]]))
    assert of_even_picks(duration, halves).f1 == pytest.approx(0.15 / 0.65)


def test_the_same_footage_twice_is_refused(vsum_command, labelled, tmp_path):
    for suffix in (".mp4", ".csv"):
        shutil.copy(labelled / f"v0{suffix}", tmp_path / f"copy{suffix}")
    result = vsum_command("eval", labelled, tmp_path)
    assert result.status == 1 and "label the same footage" in result.err


def test_labels_without_videos_give_the_human_level(vsum_command, tmp_path):
    np.savez(tmp_path / "a.npz", scores=[[1, 1, 0, 0], [0, 1, 1, 0]], fps=1)
    report = json.loads(vsum_command("eval", tmp_path, "--json").out)
    assert (report["f1"], report["human"]["f1"]) == (None, 0.5)
    assert "0.500  one person against another" in vsum_command("eval", tmp_path).out


@pytest.mark.parametrize("how", [["default"], ["paper", "--set", "paper.forest=yes"]])
def test_training_repeats_exactly_and_its_model_is_used(vsum_command, labelled, figures, how):
    for name, jobs in (("one.json", 1), ("two.json", 2)):
        assert vsum_command("train", labelled, "-o", name, "-j", jobs, "--ranker", *how).status == 0
    assert Path("one.json").read_bytes() == Path("two.json").read_bytes()
    report = figures("--model", "one.json", "--ranker", how[0])
    assert report["folds"] == 0 and report["tau"] > 0.5


def test_the_grid_search_avoids_trees_that_cannot_grow(vsum_command, labelled):
    search = "--ranker", "paper", "--set", "paper.search=yes"
    assert vsum_command("train", labelled, "-o", "model.json", *search).status == 0
    assert json.loads(Path("model.json").read_text())["model"]["cell"][1] < 20


def test_a_reviewed_cut_list_teaches(vsum_command, labelled):
    video = labelled / "v0.mp4"
    review = json.loads(vsum_command("list", video, "--json").out)
    worst = min((s for s in review["segments"] if not s["flags"]), key=lambda s: s["score"])
    for segment in review["segments"]:
        segment["included"] = segment is worst
    Path("review.json").write_text(json.dumps(review))
    assert vsum_command("train", "review.json", "-o", "mine.json").status == 0
    after = json.loads(vsum_command("list", video, "--json", "--model", "mine.json").out)
    assert max(after["segments"], key=lambda s: s["score"])["start"] == worst["start"]


def test_training_replaces_nothing_unasked(vsum_command, labelled):
    Path("model.json").write_text("mine")
    assert "pass -y" in vsum_command("train", labelled, "-o", "model.json").err
    assert "is an input" in vsum_command("train", labelled, "-o", labelled / "v0.csv", "-y").err
    untrainable = vsum_command("train", labelled, "-o", "model.json", "-y", "--ranker", "baseline")
    assert untrainable.status == 2 and "cannot be trained" in untrainable.err
    assert Path("model.json").read_text() == "mine"


def test_labels_that_say_nothing_are_refused(vsum_command, labelled, tmp_path):
    shutil.copy(labelled / "v0.mp4", tmp_path)
    assert "no labels" in vsum_command("train", tmp_path, "-o", "model.json").err
    Path("v0.csv").write_text("0,8,5\n12,20,5\n")
    assert "nothing to learn" in vsum_command("train", tmp_path, "-o", "model.json").err
    assert "give two" in vsum_command("eval", tmp_path).err


def test_one_command_rebuilds_the_shipped_models(vsum_command, labelled, tmp_path, monkeypatch):
    monkeypatch.setattr(train, "SHIPPED_RANKERS", ("default", "paper"))  # these need no extra
    shutil.copytree(labelled, "tvsum")
    assert "aesthetics: needs images.zip" in vsum_command("train", "--shipped", ".", "-o", "m").err
    Path("aesthetics").mkdir()
    with zipfile.ZipFile("aesthetics/images.zip", "w") as archive:
        for n in range(10):
            Image.fromarray(numbered_picture(n, seed=n)).save(photo := io.BytesIO(), "JPEG")
            archive.writestr(f"{n}.jpg", photo.getvalue())
    rows = "".join(f"{n}.jpg,{n},theme {n // 2}\n" for n in range(10))
    Path("aesthetics/ratings.csv").write_text(f"file,beauty,theme\n{rows}")
    assert vsum_command("train", "--shipped", ".", "-o", "m").status == 0
    owners = {path.stem: json.loads(path.read_text())["ranker"] for path in Path("m").iterdir()}
    assert owners == {name: name for name in ("default", "paper", "picture")}
