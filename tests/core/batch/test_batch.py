"""What a batch does, skips and reports. Jobs run in this process; see test_batch_workers.py."""

import json
import os
import shutil
from pathlib import Path

import pytest

import vsum
from tests.videos import frame_numbers, make_video
from vsum.batch import job, run
from vsum.batch.ledger import Ledger
from vsum.batch.naming import output_names


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    for number, name in enumerate(("day1/a.mp4", "day2/a.mp4", "day2/b.mp4")):
        (folder / name).parent.mkdir(exist_ok=True)
        make_video(folder / name, 4, rate=10, gop=10, first=100 * number, audio=None)
    return folder


@pytest.fixture
def batch(vsum_command, originals, tmp_path, monkeypatch):
    """Run a batch into `out`, and return the report with each input's status by its path."""
    shutil.copytree(originals, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(run, "run_locally", lambda jobs, *_: (job.run_job(one) for one in jobs))

    def start(*arguments):
        ranker = () if "--ranker" in arguments else ("--ranker", "baseline")
        result = vsum_command("batch", *arguments, *ranker, "-o", "out", "--json")
        report = json.loads(result.out)
        assert result.status == (1 if report["failed"] else 0)
        return {
            str(Path(one["input"]).relative_to(tmp_path)): one["error"] or one["status"]
            for one in report["inputs"]
        }

    return start


def outputs():
    return sorted(path.name for path in Path("out").iterdir() if path.name != ".vsum-batch")


def hundreds(name):
    return {number // 100 for number in frame_numbers(Path("out", name))}


def test_each_file_or_folder_gets_the_summary_of_a_single_run(batch):
    assert batch("day1/a.mp4", "day2", "./day2/") == {"day1/a.mp4": "written", "day2": "written"}
    assert outputs() == ["a-summary.mp4", "day2-summary.mp4"]
    vsum.summarize("day2", rankers="baseline").write("single.mp4")
    assert frame_numbers("out/day2-summary.mp4") == frame_numbers("single.mp4")


def test_equal_names_stay_apart_in_one_run_and_across_runs(batch):
    batch("day2/a.mp4")
    assert list(batch(".", "--each").values()) == ["written", "skipped", "written"]
    found = {name: hundreds(name) for name in outputs()}
    assert found == {"a-summary.mp4": {1}, "day1-a-summary.mp4": {0}, "b-summary.mp4": {2}}


def test_names_are_short_unique_and_do_not_depend_on_what_is_done():
    paths = ["/x/a.mp4", "/x/A.mov", "/y/x/a.mp4", "/x-a.mp4", "/é.mp4", "/e\u0301.mp4", "/b.mp4"]
    inputs = [Path(path) for path in (*paths, f"/{'ü' * 120}1.mp4", f"/{'ü' * 120}2.mp4")]
    names = output_names(inputs, {})
    assert len({name.casefold() for name in names.values()}) == len(inputs)
    assert max(len(name.encode()) for name in names.values()) < 200
    assert (names[Path("/b.mp4")], names[Path("/y/x/a.mp4")]) == ("b-summary", "y-x-a-summary")
    for done in inputs:
        assert output_names(inputs, {done: names[done]}) == names


def test_only_what_changed_is_done_again(batch):
    assert set(batch("day1", "day2").values()) == {"written"}
    assert set(batch("day1", "day2", "-y", "-j", "1", "--no-cache").values()) == {"skipped"}
    Path("day2/b.mp4").unlink()
    assert batch("day1", "day2") == {"day1": "skipped", "day2": "written"}
    assert hundreds("day2-summary.mp4") == {1}
    Path("out/day1-summary.mp4").unlink()
    assert batch("day1", "day2") == {"day1": "written", "day2": "skipped"}
    before = Path("day1/a.mp4").stat()
    Path("day1/a.mp4").write_bytes(Path("day1/a.mp4").read_bytes())
    os.utime("day1/a.mp4", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert batch("day1", "day2") == {"day1": "written", "day2": "skipped"}


@pytest.mark.parametrize("change", [("-t", "2"), ("--height", "48"), ("--set", "lasso.seconds=3")])
def test_other_options_are_another_summary(change, batch):
    batch("day1")
    assert [batch("day1", *change)["day1"] for _ in range(2)] == ["written", "skipped"]


def test_naming_the_default_ranker_is_no_change(batch, vsum_command):
    assert vsum_command("batch", "day1", "-o", "out").status == 0
    assert batch("day1", "--ranker", "default") == {"day1": "skipped"}


def test_an_edited_plugin_or_cut_list_is_a_change(batch):
    text = "import vsum\n@vsum.hookimpl\ndef vsum_rank(segments): return [%d] * len(segments)"
    for number, expected in ((1, "written"), (1, "skipped"), (2, "written")):
        Path("own.py").write_text(text % number)
        assert batch("day1", "--ranker", "own.py=2") == {"day1": expected}
    Path("picks.csv").write_text("0,1,day1/a.mp4\n")
    assert [batch("picks.csv")["picks.csv"] for _ in range(2)] == ["written", "skipped"]
    shutil.copy("day2/b.mp4", "day1/a.mp4")
    assert batch("picks.csv") == {"picks.csv": "written"}
    assert hundreds("picks-summary.mp4") == {2}


def test_bad_files_are_reported_and_tried_again(batch, vsum_command):
    Path("notes.mp4").write_text("not a video")
    Path("empty").mkdir()
    inputs = "notes.mp4", "day1", "gone.mp4", "empty"
    assert list(batch(*inputs).values())[:3] == [
        "not a video file",
        "written",
        "No such file or directory",
    ]
    shutil.copy("day2/b.mp4", "notes.mp4")
    result = vsum_command("batch", *inputs, "--ranker", "baseline", "-q", "-o", "out")
    assert (result.status, result.err) == (1, "")
    assert "empty: the folder holds no footage" in result.out
    assert result.out.endswith("\n1 written, 1 skipped, 2 failed\n")


def test_a_file_that_the_batch_did_not_write_is_kept(batch):
    Path("out").mkdir()
    (theirs := Path("out/day1-summary.json")).write_text("mine")
    assert "pass -y" in batch("day1", "--format", "json")["day1"]
    assert batch("day1", "--format", "json", "-y") == {"day1": "written"}
    theirs.write_text("edited")
    assert batch("day1", "--format", "json") == {"day1": "skipped"}
    assert "pass -y" in batch("day1", "--format", "json", "-t", "2")["day1"]
    assert theirs.read_text() == "edited"
    assert batch("day1", "--format", "json", "-y") == {"day1": "written"}


def test_footage_is_never_replaced(batch):
    Path("out").mkdir()
    shutil.copy("day2/b.mp4", "out/a-summary.mp4")
    found = batch("day1/a.mp4", "out/a-summary.mp4", "-y")
    assert "is an input" in found["day1/a.mp4"]
    assert Path("out/a-summary.mp4").read_bytes() == Path("day2/b.mp4").read_bytes()


def test_outputs_that_were_copied_or_globbed_are_still_done(batch):
    batch("day1")
    os.utime("out/day1-summary.mp4", (0, 0))
    assert batch("day1", "out", "out/day1-summary.mp4", "-y") == {"day1": "skipped"}


def test_a_kill_between_record_and_move_loses_nothing(batch, monkeypatch):
    def save_and_die(ledger, record):
        save(ledger, record)
        raise RuntimeError("killed")

    batch("day1")
    save, old = Ledger.save, Path("out/day1-summary.mp4").read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(Ledger, "save", save_and_die)
        assert "killed" in batch("day1", "-t", "2")["day1"]
    assert Path("out/day1-summary.mp4").read_bytes() == old
    assert batch("day1", "-t", "2") == {"day1": "written"}
    assert len(frame_numbers("out/day1-summary.mp4")) <= 20


def test_formats_are_added_and_old_clips_removed(batch):
    batch("day2", "--format", "clips")
    assert len(outputs()) == 2
    batch("day2", "--format", "clips,edl", "-t", "2")
    assert outputs() == ["day2-summary-001.mp4", "day2-summary.edl"]


def test_a_media_root_stands_for_one_folder_in_all_jobs(batch):
    batch("day1", "day2", "--each", "--format", "edl", "--media-root", "/laptop")
    assert "/laptop/day2/b.mp4" in Path("out/b-summary.edl").read_text()


@pytest.mark.parametrize("wrong", [("-t", "soon"), ("--format", "mp5"), ("--ranker", "nobody")])
def test_wrong_usage_starts_nothing(wrong, batch, vsum_command):
    assert vsum_command("batch", "day1", *wrong, "-o", "out").status == 2
    assert not Path("out").exists()


def test_two_batches_do_not_share_a_folder(batch, vsum_command):
    pytest.importorskip("fcntl")
    with Ledger(Path("out")).opened():
        assert "another batch" in vsum_command("batch", "day1", "-o", "out").err


@pytest.mark.parametrize(
    ("edit", "message"), [({"format": 2}, "newer vsum"), ({"name": "../day1/a"}, "damaged")]
)
def test_a_record_that_we_cannot_trust_is_left_alone(edit, message, batch, vsum_command):
    batch("day1")
    [record] = Path("out/.vsum-batch").glob("*.json")
    record.write_text(text := json.dumps(json.loads(record.read_text()) | edit))
    assert message in vsum_command("batch", "day1", "-o", "out").err
    assert record.read_text() == text
