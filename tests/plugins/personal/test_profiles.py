import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import vsum
from tests.plugins.personal.scenes import film, seconds_of
from vsum.picking.proposal import Proposer
from vsum.picking.request import teach
from vsum_plugins.personal.profile import store as profiles
from vsum_plugins.personal.profile.store import Profile

OTHER_MODEL = """
import numpy as np
import vsum

@vsum.hookimpl
def vsum_embed(pictures):
    return pictures.mean(axis=(1, 2)) - 90

@vsum.hookimpl
def vsum_features(segments):
    rows = [vsum_embed(segment.pictures()).mean(axis=0) for segment in segments]
    return {"embedding": np.array(rows), "new": [segment.start % 5 for segment in segments]}
"""


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    return film(tmp_path_factory.mktemp("other") / "other.mp4", [5, 4, 3, 2, 1, 0])


def verdicts():
    return sorted(example.verdict for example in Profile("ann").load().values())


def pin(segment, included):
    return replace(segment, pinned=True, included=included)


@pytest.fixture
def run_for_ann(analyse, reel):
    """Return a function that starts another run with the same profile."""
    return lambda: analyse(reel, wishes={"profile": "Ann"})


@pytest.mark.parametrize("model", [None, OTHER_MODEL], ids=["same features", "other features"])
def test_a_taste_carries_to_new_footage(summarize, reel, other, tmp_path, model):
    (tmp_path / "model.py").write_text(model or "")
    plugins = [tmp_path / "model.py"] if model else []
    for kind, keep, drop in [(2, "12-17", "24-29"), (3, "24-29", "12-17"), (4, "30-35", "48-53")]:
        summarize(reel, keep=keep, drop=(drop, "0-5", "6-11"), profile=f"likes {kind}")
        summary = summarize(other, 7, plugins=plugins, profile=f"likes {kind}")
        assert seconds_of(summary, 5 - kind) >= 3


def test_a_taste_counts_for_more_as_evidence_grows(run_for_ann):
    most = []
    for count in range(4):
        footage = run_for_ann()
        teach(footage, [pin(segment, True) for segment in footage.offered[:count]], ())
        most.append(max(segment.favour for segment in Proposer(footage, ()).segments))
    assert 0 == most[0] < most[1] < most[2] < most[3] < 0.85


def test_running_a_command_again_learns_nothing_more(summarize, reel):
    choices = {"keep": "1-4", "drop": "7-9", "like": "14", "unlike": "26", "profile": "ann"}
    first = summarize(reel, **choices)
    stored = Profile("ann").path.read_bytes()
    assert summarize(reel, **choices).segments == first.segments
    assert Profile("ann").path.read_bytes() == stored
    assert verdicts() == ["dropped", "kept", "liked", "unliked"]


def test_an_undone_edit_is_unlearned_and_other_evidence_stays(run_for_ann):
    one, two = run_for_ann(), run_for_ann()
    a, b, c = one.offered[:3]
    teach(one, [pin(a, True), pin(b, True)], ())
    teach(two, [pin(a, False), pin(c, False)], ())
    assert verdicts() == ["dropped", "dropped", "kept"]
    teach(two, [pin(c, False)], ())
    assert verdicts() == ["dropped", "kept", "kept"]
    teach(one, [], ())
    assert verdicts() == ["dropped"]


def test_reviews_that_save_at_once_lose_nothing(run_for_ann):
    runs = {segment: run_for_ann() for segment in run_for_ann().offered}
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda segment: teach(runs[segment], [pin(segment, True)], ()), runs))
    assert len(verdicts()) == len(runs)


def test_the_oldest_examples_are_forgotten(summarize, reel, monkeypatch):
    monkeypatch.setattr(profiles, "MOST_EXAMPLES", 2)
    summarize(reel, keep=("1-3", "7-9", "13-15"), profile="ann")
    assert [example.start for example in Profile("ann").load().values()] == [7, 13]


def test_nothing_is_stored_without_a_profile(summarize, reel):
    summarize(reel, keep="1-4", like="14")
    assert not profiles.profile_folder().exists()


def test_a_failed_save_leaves_the_profile_whole(summarize, reel, monkeypatch):
    summarize(reel, keep="1-4", profile="ann")

    def full(path):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("vsum.base.atomic.flush_to_disk", full)
    with pytest.raises(vsum.VsumError, match="cannot be saved: No space"):
        summarize(reel, drop="7-9", profile="ann")
    assert verdicts() == ["kept"]


def test_a_newer_or_damaged_profile_is_refused_and_left_alone(summarize, run_for_ann, reel):
    path = Profile("ann").path
    summarize(reel, keep="1-4", profile="ann")
    (example,) = json.loads(path.read_text())["examples"].values()
    faults = [{"pictures": ["AAAA"]}, {"pictures": []}, {"verdict": "x"}, {"numbers": {"a": None}}]
    faults += [{"pictures": [example["pictures"][0][:1000]]}, {"numbers": {"a": 1e300}}]
    documents = [{"format": 1, "examples": {"a": example | fault}} for fault in faults]
    footage = run_for_ann()
    for document in [{"format": 2}, {"format": 1}, [], *documents]:
        path.write_text(text := json.dumps(document))
        with pytest.raises(vsum.VsumError, match=r"ann\.json: .*(newer|damaged|not a profile)"):
            teach(footage, [pin(footage.segments[0], True)], ())
        assert path.read_text() == text
