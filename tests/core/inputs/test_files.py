import os
import shutil

import pytest

import vsum
from tests.videos import make_video
from vsum.engine import Engine
from vsum.inputs.files import footage_files, open_inputs
from vsum.media import Reader, probe, read_sound


def clip(path, recorded=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    tags = {"creation_time": f"2024-05-06T{recorded}:00Z"} if recorded else {}
    return make_video(path, 0.2, size=(32, 32), audio=None, tags=tags, format="mp4")


def opened(*inputs):
    monitor = vsum.Monitor()
    return open_inputs(inputs, probe, 2, monitor), monitor.notices


def test_a_card_plays_in_the_order_of_recording(tmp_path):
    folder = tmp_path / "DCIM" / "100GOPRO"
    order = [
        clip(folder / "GOPR0007.MP4", "08:00"),
        clip(folder / "GP010007.MP4", "08:00"),
        clip(tmp_path / "phone" / "z.mov", "09:00"),
        clip(folder / "GX010042.MP4", "10:00"),
        clip(folder / "GX020042.MP4", "10:20"),
        clip(folder / "GX010043.MP4", "10:00"),
        clip(folder / "GX030043.MP4", "10:00"),
    ]
    for name in ("GL010042.LRV", "GX010042.THM", "GX010042.SRT", "._GX010042.MP4"):
        shutil.copy(order[0], folder / name)
    for name in (".Trashes/a.mp4", "PRIVATE/M4ROOT/SUB/C0001S03.MP4"):
        clip(tmp_path / name)
    (folder / "GX010044.MP4").touch()
    sources, notices = opened(tmp_path)
    assert [source.path for source in sources] == order
    assert [source.continues for source in sources] == [0, 1, 0, 0, 1, 0, 0]
    assert [source.number for source in sources] == list(range(7))
    assert [source.offset for source in sources] == pytest.approx([0.2 * n for n in range(7)])
    assert notices == [f"{folder / 'GX010044.MP4'}: the file is empty; skipped"]


def test_files_with_no_date_go_by_name_and_named_files_as_given(tmp_path):
    ten, two = clip(tmp_path / "clip10.mp4"), clip(tmp_path / "Clip2.mp4")
    assert [source.path for source in opened(tmp_path)[0]] == [two, ten]
    assert [source.path for source in opened(ten, two, ten)[0]] == [ten, two, ten]


def test_a_bad_named_file_and_a_folder_with_no_footage_fail(tmp_path):
    good, bad = clip(tmp_path / "a" / "good.mp4"), tmp_path / "b" / "bad.mp4"
    bad.parent.mkdir()
    bad.write_text("no")
    with pytest.raises(vsum.VsumError, match=r"bad\.mp4: not a video"):
        opened(good, bad)
    with pytest.raises(vsum.VsumError, match="b: the folder holds no footage"):
        opened(bad.parent)


def test_links_and_pipes_in_a_folder_neither_repeat_nor_hang(tmp_path):
    real = clip(tmp_path / "a.mp4")
    (tmp_path / "b.mp4").symlink_to(real)
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "gone.mp4").symlink_to(tmp_path / "nowhere")
    os.mkfifo(tmp_path / "pipe.mp4")
    sources, notices = opened(tmp_path)
    assert [source.path for source in sources] == [real]
    assert len(notices) == 2


@pytest.mark.parametrize("name", ["best.mp4", "best.mov", "best.mkv", "best.webm"])
def test_an_earlier_summary_is_skipped_in_a_folder_but_not_by_name(name, tmp_path):
    real = clip(tmp_path / "meeting-summary.mp4")
    source = probe(real)
    vsum.Summary((source,), 1, (vsum.Segment(source, 0, 1, included=True),)).write(tmp_path / name)
    assert footage_files([tmp_path]) == [real]
    assert footage_files([tmp_path / name]) == [tmp_path / name]


def test_damage_is_reported_and_cancelling_stops(tmp_path):
    path = make_video(tmp_path / "a.mp4", 1, audio=None, options={"movflags": "faststart"})
    os.truncate(path, path.stat().st_size * 2 // 3)
    assert opened(path)[1][0].startswith(f"{path}: cut short")
    (monitor := vsum.Monitor()).cancel()
    with pytest.raises(vsum.Cancelled):
        open_inputs([tmp_path], probe, 2, monitor)


@pytest.mark.parametrize("folder", ["XDROOT/Sub", "M4ROOT/SUB", "day/Proxy", "PROXIES/day"])
def test_proxies_are_used_only_by_name_or_for_want_of_footage(folder, tmp_path):
    proxy = clip(tmp_path / folder / "C0001S03.MP4")
    assert footage_files([tmp_path]) == [proxy]
    root = tmp_path / folder.partition("/")[0] if "ROOT" in folder else tmp_path
    real = [clip(root / "Clip" / "Sub" / "C0001.MP4"), clip(root / "Proxy war" / "a.mp4")]
    assert footage_files([tmp_path]) == footage_files([root]) == real
    assert footage_files([proxy.parent]) == [proxy]


def test_photos_and_unstitched_video_are_named_once(tmp_path):
    real, unstitched = clip(tmp_path / "a.mp4"), clip(tmp_path / "VID_1_00_001.insv")
    (tmp_path / "THMBNL").mkdir()
    for name in ("1.JPG", "2.heic", "3.dng", "10.png", "11.jpg", "._1.JPG", "THMBNL/C1T01.JPG"):
        (tmp_path / name).touch()
    with Engine() as engine:
        assert [source.path for source in engine.open([tmp_path])] == [real]
    assert engine.monitor.notices == [
        "skipped 5 photos (1.JPG, 2.heic, 3.dng and 2 more); add --photos to use photos",
        "skipped 1 unstitched 360° video (VID_1_00_001.insv); stitch in Insta360's app first",
    ]
    with pytest.raises(vsum.VsumError, match=r"3\.dng: vsum cannot read this kind of photo"):
        opened(tmp_path / "3.dng")
    assert opened(unstitched)[1][0].startswith(f"{unstitched}: is unstitched 360° video")


def test_a_file_that_vanishes_is_named_with_the_cause(tmp_path):
    clip(tmp_path / "dated.mp4", "08:00")

    def probe_and_remove(path):
        source = probe(path)
        if path.name == "gone.mp4":
            path.unlink()
        return source

    clip(path := tmp_path / "gone.mp4")
    with pytest.raises(vsum.VsumError, match=r"gone\.mp4: No such file"):
        open_inputs([tmp_path], probe_and_remove, 1, vsum.Monitor())
    with Reader(probe(make_video(path, 0.2))) as reader:
        path.unlink()
        for read in (
            lambda: list(reader.frames(0, 1)),
            lambda: read_sound(reader, 0, 1, 8000),
            reader.rewind,
            lambda: Reader(reader.source),
        ):
            with pytest.raises(vsum.VsumError, match=r"gone\.mp4: No such file"):
                read()


def test_a_loop_of_links_is_named_with_the_cause(tmp_path):
    clip(tmp_path / "a.mp4")
    (loop := tmp_path / "loop.mp4").symlink_to(loop)
    assert opened(tmp_path)[1] == [f"{loop}: Too many levels of symbolic links; skipped"]
    with pytest.raises(vsum.VsumError, match=r"loop\.mp4: Too many levels"):
        vsum.summarize(loop)
