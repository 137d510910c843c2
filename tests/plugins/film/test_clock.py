"""`--clock`."""

import shutil

import av
import numpy as np

import vsum
from tests.videos import grey, make_video


def test_each_clip_shows_its_camera_and_its_running_time(tmp_path):
    def plain(number):
        return np.full((180, 320, 3), 60, np.uint8)

    form = {"size": (320, 180), "rate": 2, "draw": plain, "audio": None}
    undated = make_video(tmp_path / "take.mp4", 3, **form)
    dated = [shutil.copy(undated, tmp_path / f"ch0{n}_2024051810{n}000.mp4") for n in (1, 2)]
    keep = [f"{dated[0]}@1-3", f"{dated[1]}@0-1", f"{undated}@0-1"]
    monitor = vsum.Monitor()
    summary = vsum.summarize([*dated, undated], 4, keep=keep, clock=True, monitor=monitor)
    assert [(*title[:3], title.clock[:19]) for title in summary.timeline.titles] == [
        ("ch01", 0, 2, "2024-05-18T10:10:01"),
        ("ch02", 2, 3, "2024-05-18T10:20:00"),
    ]
    assert any("take.mp4: neither" in notice for notice in monitor.notices)
    summary.write(tmp_path / "out.mp4")
    with av.open(tmp_path / "out.mp4") as container:
        letters = [grey(frame) > 160 for frame in container.decode(video=0)]
    assert [one[150:].any() for one in letters] == [True] * 6 + [False] * 2
    assert not any(one[:150].any() for one in letters)
    assert (letters[0] != letters[1]).sum() < (letters[1] != letters[2]).sum()
