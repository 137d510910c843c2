import json
import random
import shutil

import pytest

import vsum
from tests.videos import frame_numbers, make_video


@pytest.fixture
def clip(tmp_path):
    return make_video(tmp_path / "clip é.mp4", 4, audio=None)


def document(*ranges, path="clip é.mp4"):
    segments = [{"source": 0, "start": start, "end": end} for start, end in ranges]
    return {"format": 1, "sources": [{"path": path}], "segments": segments}


def read(tmp_path, content, **choices):
    path = tmp_path / "list.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return vsum.summarize(path, **choices)


def test_a_written_list_reads_back_the_same(demo, tmp_path):
    summary = vsum.summarize(demo)
    summary.write(tmp_path / "list.json")
    assert vsum.cut_list_text(vsum.summarize(tmp_path / "list.json")) == vsum.cut_list_text(summary)


def test_overlapping_reordered_and_overlong_ranges_are_written_as_they_stand(clip, tmp_path):
    read(tmp_path, document((3.5, 99), ("0:01", 1.2), (1.1, 1.3))).write(tmp_path / "out.mp4")
    expected = [*range(105, 120), *range(30, 36), *range(33, 39)]
    assert frame_numbers(tmp_path / "out.mp4") == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_as_windows_saves_it(clip, tmp_path, encoding):
    text = json.dumps(document((1, 2)) | {"note": "mine"}, indent=2, ensure_ascii=False)
    summary = read(tmp_path, text.replace("\n", "\r\n").encode(encoding))
    assert [(pick.start, pick.end) for pick in summary.picks] == [(1, 2)]


@pytest.mark.parametrize(
    "change",
    [
        {"start": 3},
        {"start": -1},
        {"start": 10, "end": 12},
        {"end": None},
        {"end": float("nan")},
        {"end": "1,5"},
        {"end": True},
        {"source": 1},
        {"source": -1},
        {"included": "false"},
    ],
)
def test_a_bad_entry_is_named(clip, tmp_path, change):
    content = document((0, 1), (1, 2))
    content["segments"][1] |= change
    with pytest.raises(vsum.VsumError, match=r"list\.json: segments\[1\]"):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b'{\n"format": 1,\n}', "line [23].*comma"),
        (b"[]", "not a cut list"),
        (b"[" * 100_000, "not a cut list"),
        (b'{"format": 2}', "newer vsum"),
        (b'{"format": 1, "sources": "\xe9"}', "UTF-8"),
        (document((0, 1), path="http://localhost/a.mp4"), "local file"),
        (document((0, 1), path="concat:a.mp4|b.mp4"), "local file"),
        (document((0, 1), path="gone.mp4"), r"sources\[0\].*no such file"),
    ],
    ids=range(9),
)
def test_a_bad_list_names_the_cause(tmp_path, content, cause):
    with pytest.raises(vsum.VsumError, match=cause):
        read(tmp_path, content)


def test_footage_that_moved_with_its_list_is_found_but_a_namesake_is_not(clip, tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    old.mkdir()
    vsum.summarize(shutil.copy(clip, old)).write(old / "list.json")
    old.rename(new)
    assert vsum.summarize(new / "list.json").sources[0].path == new / clip.name
    make_video(new / clip.name, 4, first=900, audio=None)
    with pytest.raises(vsum.VsumError, match="no such file"):
        vsum.summarize(new / "list.json")


def test_any_value_anywhere_gives_a_summary_or_a_message(clip, tmp_path):
    generator, outcomes = random.Random(0), set()
    values = [None, True, -1, 0, 0.5, 10**400, "", "x", "\0", [], [[]], {}, [{}], float("inf")]
    for _ in range(80):
        content = document((0, 1))
        target = generator.choice([content, content["sources"][0], content["segments"][0]])
        key = generator.choice([*target, "length", "duration", "score", "flags", "included"])
        target[key] = generator.choice(values)
        try:
            outcomes.add(0 <= read(tmp_path, content).duration <= 4)
        except vsum.VsumError as error:
            outcomes.add("list.json" in str(error) and "message")
    assert outcomes == {True, "message"}


@pytest.mark.parametrize(("seconds", "keys"), [(4, ("id",)), (6, ("id",)), (6, ("duration",))])
def test_another_recording_under_the_same_name_is_refused(clip, tmp_path, seconds, keys):
    vsum.summarize(clip).write(tmp_path / "list.json")
    content = json.loads((tmp_path / "list.json").read_text())
    content["sources"] = [{key: content["sources"][0][key] for key in ("path", *keys)}]
    make_video(clip, seconds, first=900, audio=None)
    with pytest.raises(vsum.VsumError, match=r'not the recording.*delete its "id" and "duration"'):
        read(tmp_path, content)
    content["sources"] = [{"path": str(clip)}]
    assert read(tmp_path, content).picks


def test_a_recording_that_grew_or_was_tagged_is_the_same_but_one_cut_short_is_not(tmp_path):
    path = make_video(tmp_path / "take.ts", 8, audio=None)
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    vsum.summarize(path).write(tmp_path / "list.json")
    path.write_bytes(whole)
    assert vsum.summarize(tmp_path / "list.json").sources[0].duration == pytest.approx(8)
    path.write_bytes(whole[: len(whole) // 4])
    with pytest.raises(vsum.VsumError, match=r"it lasts 0:0\d"):
        vsum.summarize(tmp_path / "list.json")
    vsum.summarize(make_video(tmp_path / "a.mp4", audio=None)).write(tmp_path / "a.json")
    make_video(tmp_path / "a.mp4", audio=None, tags={"title": "tagged later"})
    assert vsum.summarize(tmp_path / "a.json").picks


def test_cancelling_while_its_footage_is_indexed_is_not_a_fault_of_the_list(tmp_path):
    make_video(tmp_path / "clip.ts", 1, audio=None)
    (monitor := vsum.Monitor()).cancel()
    with pytest.raises(vsum.Cancelled), pytest.MonkeyPatch.context() as patch:
        patch.setattr("vsum.api.check_request", lambda *arguments: ())  # it would notice first
        read(tmp_path, document((0, 1), path="clip.ts"), monitor=monitor)
