import json
import shutil

import numpy as np
import pytest

from tests.videos import make_video
from vsum import Segment, VsumError
from vsum.engine import Engine
from vsum.evaluation.examples import find_examples
from vsum.evaluation.labels import Labels, Rating, read_frame_scores, read_sheet


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return make_video(tmp_path_factory.mktemp("clip") / "clip.mp4", 4, rate=5, audio=None)


def sheet(tmp_path, text):
    (tmp_path / "take.csv").write_bytes(text.encode())
    return read_sheet(tmp_path / "take.csv", 100)


@pytest.mark.parametrize(
    "text",
    [
        "start,end,score\n0,1.5,2\n1.5,90,-0.5\n",
        "0,1.5,2\n1.5,90,-0.5",
        "\ufeffMy labels\r\n\r\nStart;End;Score\r\n0;1,5;2\r\n;;\r\n1,5;90;-0,5\r\n",
        "note\tSCORE\tend\tstart\nlate\t\N{MINUS SIGN}0.5\t1:30\t0:01.5\n\t2\t1.5s\t0\n",
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, text):
    labels = sheet(tmp_path, text)
    assert (labels.edges.tolist(), labels.scores.tolist()) == ([0, 1.5, 90], [[2, -0.5]])


@pytest.mark.parametrize(
    "rows, cause",
    [
        ("", "has no rows"),
        ("0,5,great", "line 2: the score 'great'"),
        ("0,5,nan", "line 2: the score"),
        ("0,5", "line 2: has no score"),
        ("soon,5,1", "line 2: 'soon' is not a time"),
        ("5,5,1", "line 2: ends at 5, which is not after"),
        ("0,01:30:00,1", "the video ends at 1:40"),
        ("0,5,1\n4,6,2", "line 3 overlaps line 2"),
    ],
)
def test_a_bad_sheet_is_refused_by_line(tmp_path, rows, cause):
    with pytest.raises(VsumError, match=f"take.csv: .*{cause}"):
        sheet(tmp_path, f"start,end,score\n{rows}\n")


def test_several_people_may_rate_the_same_time(tmp_path):
    labels = sheet(tmp_path, "start,end,score,person\n0,4,1,a\n2,6,3,b\n")
    np.testing.assert_equal(labels.scores, [[1, 1, np.nan], [np.nan, 3, 3]])


def test_a_segment_gets_the_mean_of_its_rated_time(clip):
    source = Engine().probe(clip)
    segments = [Segment(source, start, start + 1) for start in range(4)]
    labels = Labels.of([[Rating(0, 0.25, 5), Rating(0.25, 1.6, 1), Rating(2.8, 3, 9)]])
    np.testing.assert_allclose(labels.means(segments), [2, 1, np.nan, np.nan])


def test_frame_scores_become_stretches(tmp_path):
    np.savez(tmp_path / "a.npz", scores=[[1, 1, 2, 2], [3, 3, 3, 1]], fps=2)
    labels = read_frame_scores(tmp_path / "a.npz")
    assert labels.edges.tolist() == [0, 1, 1.5, 2]
    assert labels.scores.tolist() == [[1, 2, 2], [3, 3, 1]]


@pytest.mark.parametrize(
    "arrays",
    [{"fps": 1}, {"scores": [], "fps": 1}, {"scores": [1], "fps": 0}, {"scores": [{}], "fps": 1}],
)
def test_bad_frame_scores_are_refused(tmp_path, arrays):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(VsumError, match=r"a\.npz: must be"):
        read_frame_scores(tmp_path / "a.npz")


def test_labels_are_found_beside_their_videos_and_the_rest_is_named(tmp_path, clip):
    (tmp_path / "day").mkdir()
    for name in ("A.MP4", "day/b.mov", "c.mp4", "d.mp4"):
        shutil.copy(clip, tmp_path / name)
    for name in ("a.CSV", "day/b.mov.csv", "typo.csv", "._a.csv"):
        (tmp_path / name).write_text("0,2,1\n2,4,3\n")
    picks = [{"source": 1, "start": 1, "end": 2}]
    review = {"format": 1, "sources": [{"path": "c.mp4"}, {"path": "A.MP4"}], "segments": picks}
    (tmp_path / "review.json").write_text(json.dumps(review))
    (tmp_path / "model.json").write_text('{"format": 1, "ranker": "default", "model": {}}')
    engine = Engine()
    examples = find_examples(engine, [tmp_path, tmp_path / "A.MP4"])
    assert [example.name for example in examples] == ["a", "review", "b.mov"]
    labels = examples[1].labels
    assert (labels.edges.tolist(), labels.scores.tolist()) == ([0, 5, 6, 8], [[0, 1, 0]])
    first, second = engine.monitor.notices
    assert "typo.csv" in first and "skipped d.mp4" in second


def test_labels_that_fit_two_videos_or_another_length_are_refused(tmp_path, clip):
    shutil.copy(clip, tmp_path / "a.mp4")
    np.savez(tmp_path / "a.npz", scores=np.ones((1, 60)), fps=1)
    with pytest.raises(VsumError, match=r"covers 60 s, but a\.mp4 lasts 4 s"):
        find_examples(Engine(), [tmp_path])
    shutil.copy(clip, tmp_path / "a.mov")
    with pytest.raises(VsumError, match="fits both"):
        find_examples(Engine(), [tmp_path])
