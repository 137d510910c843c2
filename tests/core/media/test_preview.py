import re

import numpy as np
import pytest

from tests.videos import make_video, number_in
from vsum import Monitor, Segment, WriteSettings
from vsum.media import probe, write_video
from vsum.media.preview import Previewer


def never():
    pass


@pytest.mark.parametrize("gop", [10, 300])
def test_a_filmstrip_spans_the_range_and_names_its_frames_truly(tmp_path, gop):
    source = probe(make_video(tmp_path / "a.mp4", 4, gop=gop, bframes=2, audio=None))
    shots = Previewer().filmstrip(source, 1.0, 3.0, 4, 160, never)
    numbers = [number_in(picture) for _, picture in shots]
    assert numbers == [round(time * 30) for time, _ in shots]
    assert len(set(numbers)) == 4 and numbers[0] == 30 and 80 <= numbers[-1] < 90


def test_a_filmstrip_is_upright(tmp_path):
    source = probe(make_video(tmp_path / "a.mp4", 0.1, rotation=90, audio=None))
    shots = Previewer().filmstrip(source, 0, 1, 8, 160, never)
    assert [number_in(np.rot90(picture, -1)) for _, picture in shots] == [0, 1, 2]


def test_playback_keeps_up_with_its_clock_by_dropping_frames(tmp_path):
    source, now, shown = probe(make_video(tmp_path / "a.mp4", 6, audio=None)), 1.0, []

    def clock():
        return now

    for time, picture in Previewer().play(source, 1.0, 5.0, 160, clock, never):
        assert number_in(picture) == round(time * 30) and now - 0.51 <= time < 5
        shown.append(time)
        now += 0.9 if len(shown) == 3 else 0.2
    assert shown == sorted(shown) and shown[-1] > 4.6 and len(shown) < 25


def test_the_lossless_share_is_what_the_writer_then_reports(tmp_path):
    one = probe(make_video(tmp_path / "a.mp4", 4, audio=None))
    other = probe(make_video(tmp_path / "b.mp4", 1, size=(96, 96), audio=None))
    ranges = [(one, 0.2, 1.2), (one, 1.2, 2.5), (other, 0, 1), (one, 3, 3.7)]
    picks = [Segment(*one, included=True) for one in ranges]
    copied = Previewer().copied_seconds(picks, WriteSettings(), never)
    note = write_video(picks, tmp_path / "out.mp4", "mp4", WriteSettings(), Monitor())
    assert abs(100 * sum(copied) / 4 - int(re.search(r"(\d+)%", note)[1])) < 1
    assert copied[2] == 0 < copied[0]
    assert not any(Previewer().copied_seconds(picks, WriteSettings(reencode=True), never))
