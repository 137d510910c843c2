import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

import vsum
from tests.core.personal.scenes import film, seconds_of
from vsum.personal import Viewer, profiles
from vsum.personal.profiles import Profile
from vsum.settings import Request, Wishes

ANN = Wishes(profile="Ann")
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


@pytest.mark.parametrize("model", [None, OTHER_MODEL], ids=["same features", "other features"])
def test_a_taste_carries_to_new_footage(analyse, reel, other, tmp_path, model):
    (tmp_path / "model.py").write_text(model or "")
    plugins = (str(tmp_path / "model.py"),) if model else ()
    teacher, pupil = analyse(reel), analyse(other, plugins=plugins)
    for kind, keep, drop in [(2, "12-17", "24-29"), (3, "24-29", "12-17"), (4, "30-35", "48-53")]:
        wishes = Wishes(profile=f"likes {kind}")
        teacher.start(Request(keep=(keep,), drop=(drop, "0-5", "6-11"), wishes=wishes))
        assert seconds_of(pupil.propose(Request(7, wishes=wishes)), 5 - kind) >= 3


def test_a_taste_counts_for_more_as_evidence_grows(analyse, reel):
    proposer, most = analyse(reel), []
    for count in range(4):
        viewer = Viewer(proposer.engine, proposer.footage, ANN)
        viewer.learn([pin(segment, True) for segment in proposer.footage.offered[:count]])
        most.append(max(segment.favour for segment in viewer.apply(proposer.segments)))
    assert 0 == most[0] < most[1] < most[2] < most[3] < 0.85


def test_running_a_command_again_learns_nothing_more(analyse, reel):
    request = Request(keep=("1-4",), drop=("7-9",), wishes=Wishes(("14",), ("26",), (), "ann"))
    first = analyse(reel).propose(request)
    stored = Profile("ann").path.read_bytes()
    assert analyse(reel).propose(request).segments == first.segments
    assert Profile("ann").path.read_bytes() == stored
    assert verdicts() == ["dropped", "kept", "liked", "unliked"]


def test_an_undone_edit_is_unlearned_and_other_evidence_stays(analyse, reel):
    proposer = analyse(reel)
    one, two = (Viewer(proposer.engine, proposer.footage, ANN) for _ in range(2))
    a, b, c = proposer.footage.offered[:3]
    one.learn([pin(a, True), pin(b, True)])
    two.learn([pin(a, False), pin(c, False)])
    assert verdicts() == ["dropped", "dropped", "kept"]
    two.learn([pin(c, False)])
    assert verdicts() == ["dropped", "kept", "kept"]
    one.learn([])
    assert verdicts() == ["dropped"]


def test_reviews_that_save_at_once_lose_nothing(analyse, reel):
    proposer = analyse(reel)
    offered = proposer.footage.offered

    def keep(segment):
        Viewer(proposer.engine, proposer.footage, ANN).learn([pin(segment, True)])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(keep, offered))
    assert len(verdicts()) == len(offered)


def test_the_oldest_examples_are_forgotten(analyse, reel, monkeypatch):
    monkeypatch.setattr(profiles, "MOST_EXAMPLES", 2)
    analyse(reel).start(Request(keep=("1-3", "7-9", "13-15"), wishes=ANN))
    assert [example.start for example in Profile("ann").load().values()] == [7, 13]


def test_nothing_is_stored_without_a_profile(analyse, reel):
    analyse(reel).propose(Request(keep=("1-4",), wishes=Wishes(like=("14",))))
    assert not profiles.profile_folder().exists()


def test_a_failed_save_leaves_the_profile_whole(analyse, reel, monkeypatch):
    analyse(reel).start(Request(keep=("1-4",), wishes=ANN))

    def full(path):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("vsum.atomic.flush_to_disk", full)
    with pytest.raises(vsum.VsumError, match="cannot be saved: No space"):
        analyse(reel).start(Request(drop=("7-9",), wishes=ANN))
    assert verdicts() == ["kept"]


def test_a_newer_or_damaged_profile_is_refused_and_left_alone(analyse, reel):
    proposer, path = analyse(reel), Profile("ann").path
    proposer.start(Request(keep=("1-4",), wishes=ANN))
    (example,) = json.loads(path.read_text())["examples"].values()
    faults = [{"pictures": ["AAAA"]}, {"pictures": []}, {"verdict": "x"}, {"numbers": {"a": None}}]
    faults += [{"pictures": [example["pictures"][0][:1000]]}, {"numbers": {"a": 1e300}}]
    documents = [{"format": 1, "examples": {"a": example | fault}} for fault in faults]
    for document in [{"format": 2}, {"format": 1}, [], *documents]:
        path.write_text(text := json.dumps(document))
        with pytest.raises(vsum.VsumError, match=r"ann\.json: .*(newer|damaged|not a profile)"):
            Viewer(proposer.engine, proposer.footage, ANN).learn([pin(proposer.segments[0], True)])
        assert path.read_text() == text
