import json
import shutil

import av
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import vsum
from tests.photos import MAKER, photo
from tests.scenes import film, pan, view, with_subject
from vsum.engine import Engine
from vsum.model.settings import Settings


def clip(path, seconds=5, utc=None, seed=50):
    tags = {"creation_time": f"2024-05-06T{utc}Z"} if utc else {}
    path.parent.mkdir(parents=True, exist_ok=True)
    return film(path, seconds, lambda time: pan(time, seed), tags=tags, format="mp4")


def opened(*inputs, photos=True):
    with Engine(Settings(wishes={"photos": photos})) as engine:
        return [source.path.name for source in engine.open(inputs)], engine.monitor.notices


def picked(summary):
    return [pick.source.path.name for pick in summary.picks]


def test_photos_take_their_place_among_the_videos(tmp_path):
    clip(tmp_path / "b.mp4", utc="01:00:00")
    clip(tmp_path / "d.mp4", utc="03:00:00")
    photo(tmp_path / "e.heic", 1, "09:30:00", zone="+09:00")
    photo(tmp_path / "c.jpg", 2, "11:00:00")  # takes the zone of the other
    photo(tmp_path / "IMG_20240506_130000.png", 3)
    assert opened(tmp_path) == (
        ["e.heic", "b.mp4", "c.jpg", "d.mp4", "IMG_20240506_130000.png"],
        [],
    )
    assert opened(tmp_path, photos=False)[0] == ["b.mp4", "d.mp4"]
    summary = vsum.summarize(tmp_path, 30, photos=True, since="2024-05-06 01:30Z")
    assert "c.jpg" in picked(summary) and "e.heic" not in picked(summary)


def test_each_moment_counts_once(tmp_path):
    live = clip(tmp_path / "IMG_0001.MOV", 2)
    shutil.copy(live, tmp_path / "IMG_E0002.MOV")
    clip(tmp_path / "renamed.mp4", 2, utc="10:03:00")
    photo(tmp_path / "IMG_0001.JPG", 1, "10:01:00", zone="+00:00")
    photo(tmp_path / "IMG_0001.heic", 1, "10:01:00", zone="+00:00")
    photo(tmp_path / "IMG_0002.JPG", 2, "10:02:00")
    photo(tmp_path / "IMG_E0002.JPG", view(2)[:, 10:], "10:02:00")
    motion = photo(tmp_path / "motion.MP.jpg", 3, "10:03:01")
    motion.write_bytes(motion.read_bytes() + live.read_bytes())
    shutil.copy(photo(tmp_path / "DSC_4.JPG", 4, "10:04:00"), tmp_path / "z copy.jpg")
    for name in ("DSC_4.NEF", "DSC_5.NEF"):
        (tmp_path / name).touch()
    names, notices = opened(tmp_path)
    assert names == ["IMG_0001.heic", "IMG_E0002.JPG", "motion.MP.jpg", "DSC_4.JPG"]
    assert [notice.partition(" (")[0] for notice in notices] == [
        "skipped 1 photo",
        "skipped 3 clips",
    ]
    named = [tmp_path / name for name in ("IMG_0002.JPG", "IMG_E0002.JPG", "IMG_E0002.MOV")]
    assert opened(*named, photos=False)[0] == [path.name for path in named]


def test_what_is_no_photo_is_left_out(tmp_path, vsum_command):
    clip(tmp_path / "holiday.mp4")
    real = photo(tmp_path / "real.jpg", 1)
    for seed, name in enumerate(["holiday.jpg", "folder.jpg", "thumbs/a.jpg", "Screenshot_1.png"]):
        photo(tmp_path / name, seed + 2)
    photo(tmp_path / "icon.png", view(6)[:64, :64])
    (tmp_path / "half.jpg").write_bytes(real.read_bytes()[:2000])
    for sheet in ("sheet.png", "sheet.jpg"):
        assert vsum_command(".", "--photos", "-o", sheet).status == 0
    names, notices = opened(tmp_path)
    assert names == ["holiday.mp4", "real.jpg"]
    assert sum("half.jpg: the picture is damaged" in notice for notice in notices) == 1
    assert vsum_command(".", "--photos", "-y", "-o", "sheet.png").status == 0
    for name in ("real.jpg", "half.jpg"):
        assert "is an input" in vsum_command(".", "--photos", "-y", "-o", name).err


def test_a_recorders_snapshots_are_left_out(tmp_path):
    clip(tmp_path / "Drive_00_20240506100000.mp4")
    photo(tmp_path / "Drive_00_20240506100030.jpg", 1, "10:00:30")
    photo(tmp_path / "clips" / "drive-1714989600.1-abc.jpg", 2)
    photo(tmp_path / "IMG_0001.jpg", 3, "23:00:00")
    assert opened(tmp_path)[0] == ["Drive_00_20240506100000.mp4", "IMG_0001.jpg"]


def test_the_sharpest_of_a_burst_is_used_and_poor_photos_are_flagged(tmp_path):
    for n, blur in enumerate([0.5, 0.4, 0, 0.6]):
        picture = ndimage.gaussian_filter(view(0, 3 * n), (blur, blur, 0))
        photo(tmp_path / f"burst{n}.jpg", picture, f"10:00:00.{n}")
    photo(tmp_path / "other.jpg", 1, "10:00:03")
    photo(tmp_path / "again.jpg", view(0, 5), "10:30:00")
    photo(tmp_path / "dark.jpg", view(2) // 7, "11:00:00")
    photo(tmp_path / "blurry.jpg", ndimage.uniform_filter1d(view(3), 9, axis=1), "12:00:00")
    summary = vsum.summarize(tmp_path, 60, photos=True)
    assert picked(summary) == ["burst2.jpg", "other.jpg", "again.jpg"]
    flags = {one.source.path.stem: one.flags for one in summary.segments if one.flags}
    assert flags == {"dark": ("dark",), "blurry": ("blurry",)}
    named = [tmp_path / name for name in ("burst0.jpg", "burst2.jpg", "blurry.jpg")]
    assert picked(vsum.summarize(named)) == [path.name for path in named]


def test_many_photos_leave_most_of_the_time_to_the_video(tmp_path):
    for seed in range(20):
        photo(tmp_path / f"{seed}.jpg", seed, f"10:{seed:02}:00")
    for seed in range(50, 54):
        clip(tmp_path / f"{seed}.mp4", seed=seed)
    picks = vsum.summarize(tmp_path, 21, photos=True).picks
    assert [pick.duration for pick in picks if pick.source.is_photo] == [3, 3]
    assert vsum.summarize(tmp_path, 50, photos=True).duration == pytest.approx(50, abs=1)


def test_a_named_photo_is_written_without_its_tags_and_again_from_the_list(tmp_path, vsum_command):
    photo(tmp_path / "a.jpg", 1, "10:00:00", zone="+02:00")
    clip(tmp_path / "b.mp4", 6)
    for output in ("out.mp4", "out.json"):
        options = "--keep-location", "--set", "moves.zoom=0", "-o", output
        assert vsum_command("a.jpg", "b.mp4", *options).status == 0
    assert vsum_command("out.json", "--set", "moves.zoom=0", "-o", "again.mp4").status == 0
    pictures = {}
    for name in ("out.mp4", "again.mp4"):
        with av.open(str(tmp_path / name)) as container:
            assert "2024" not in str(container.metadata) and "location" not in container.metadata
            pictures[name] = np.array([f.to_ndarray(format="rgb24") for f in container.decode()])
    assert np.array_equal(*pictures.values())
    assert abs(pictures["out.mp4"][10].astype(int) - view(1)).mean() < 5
    assert MAKER.encode() not in (tmp_path / "out.mp4").read_bytes()
    Image.fromarray(view(2)).save(tmp_path / "a.jpg")
    assert "is not the recording" in vsum_command("out.json", "-o", "other.mp4").err


def test_a_batch_is_redone_when_a_photo_is_added(tmp_path, vsum_command):
    for seed in range(2):
        photo(tmp_path / "trip" / f"{seed}.jpg", seed, f"10:0{seed}:00")
        command = "batch", "trip", "--photos", "-o", "out", "--format", "json", "-j", 1
        assert vsum_command(*command).status == 0
        assert (
            len(json.loads((tmp_path / "out" / "trip-summary.json").read_text())["sources"])
            == seed + 1
        )


def test_lists_for_other_tools_keep_a_photo_or_name_it(tmp_path, vsum_command):
    inputs = photo(tmp_path / "a.jpg", 1), clip(tmp_path / "b.mp4", 2)
    summary = vsum.summarize(inputs)
    summary.write(tmp_path / "a.csv")
    assert picked(vsum.summarize(tmp_path / "a.csv")) == picked(summary) == ["a.jpg", "b.mp4"]
    for name in ("a.mpv.edl", "a.ffconcat"):
        written = summary.write(tmp_path / name, monitor=(monitor := vsum.Monitor()))
        assert written.seconds == 2 and "a.jpg" not in (tmp_path / name).read_text()
        assert monitor.notices[-1].startswith("skipped 1 photo (a.jpg)")
    assert "has nothing else" in vsum_command("a.jpg", "-o", "b.ffconcat").err


def test_events_are_ranked_after_a_source_that_has_none(tmp_path):
    def scene(time):
        return with_subject(view(2), time) if 3 <= time < 5 else view(2)

    inputs = photo(tmp_path / "a.jpg", 1), film(tmp_path / "b.mp4", 8, scene)
    assert picked(vsum.summarize(inputs, events=True, rankers="baseline")) == ["b.mp4"]
