"""Who is where, with a stand-in detector. The real one has its own tests."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import vsum
from tests.plugins.personal.scenes import film, scene, seconds_of, spans
from tests.scenes import seconds_within
from vsum.engine import Engine
from vsum.model.settings import Request, Settings
from vsum.picking.proposal import Proposer
from vsum.review import open_review
from vsum_plugins.personal.people import cast_of
from vsum_plugins.personal.people.identities import identify

SQUARES = """
import numpy as np
import vsum

VERSION = "1"
OPTIONS = {"height": 90}

@vsum.hookimpl
def vsum_find_faces(picture):
    found = []
    for channel in range(3):
        y, x = np.nonzero((picture[..., channel] > 230) & (picture.sum(axis=2) < 300))
        if len(x) > 50:
            found.append(((x.min(), y.min(), x.max(), y.max()), np.eye(3)[channel]))
    return found
"""
RED, GREEN, BLUE = range(3)


def show(picture, *people):
    for person in people:
        picture[20:56, 8 + 50 * person : 44 + 50 * person] = 255 * np.eye(3)[person]
    return picture


def film_people(path, kinds, *visits):
    def paint(picture, time):
        show(picture, *(person for person, start, end in visits if start <= time < end))

    return film(path, kinds, paint)


@pytest.fixture(scope="module")
def party(tmp_path_factory):
    folder = tmp_path_factory.mktemp("party")
    first = film_people(
        folder / "a.mp4", [0, 1, 2, 3], (RED, 0, 12), (GREEN, 6, 12), (BLUE, 18, 24)
    )
    return first, film_people(folder / "b.mp4", [4, 5], (RED, 6, 12))


@pytest.fixture
def squares(tmp_path):
    (tmp_path / "squares.py").write_text(SQUARES)
    return {"plugins": (str(tmp_path / "squares.py"),)}


@pytest.fixture
def photo(tmp_path):
    def take(*people):
        Image.fromarray(show(scene(5), *people)).save(path := tmp_path / f"{people}.png")
        return path

    return take


def favoured(footage, opinions):
    segments = Proposer(footage, opinions).segments
    return {int(s.position + s.duration / 2) // 6: round(s.favour) for s in segments if s.favour}


def test_people_are_listed_across_files_to_favour_or_leave_out(analyse, party, squares):
    cast = cast_of(footage := analyse(*party, **squares))
    people = {int(one.picture[24, 24].argmax()): one for one in cast.listed(())}
    assert len(cast.listed(())) == 3
    assert people[RED].id == 0
    assert people[RED].seconds > 2 * people[BLUE].seconds > 6
    opinions = cast.with_opinion((), people[RED].id, 1)
    assert favoured(footage, opinions) == {0: 1, 1: 1, 5: 1}
    opinions = cast.with_opinion(opinions, people[GREEN].id, -1)
    assert favoured(footage, opinions) == {0: 1, 1: -1, 5: 1}
    assert sorted(person.favour for person in cast.listed(opinions)) == [-1, 0, 1]

    again = analyse(*party[::-1], options={"lasso": {"seconds": 2.5}}, **squares)
    assert favoured(again, opinions) == {1: 1, 2: 1, 3: -1}

    for person in people.values():
        opinions = cast.with_opinion(opinions, person.id, 0)
    assert not opinions


def test_a_photo_puts_its_person_in(summarize, party, squares, photo):
    for person, place in [(GREEN, 1), (BLUE, 3)]:
        assert seconds_of(summarize(party[0], 5, person=photo(person), **squares), place) >= 4


def test_a_photo_of_nobody_of_several_or_of_a_stranger_says_so(
    summarize, monitor, party, squares, photo
):
    for people, message in [((), "no face"), ((RED, GREEN), "shows 2 faces")]:
        with pytest.raises(vsum.VsumError, match=message):
            summarize(party[1], person=photo(*people), **squares)
    assert summarize(party[1], person=photo(BLUE), **squares).picks
    assert any("was not found" in notice for notice in monitor.notices)


@pytest.mark.parametrize("cuts", [(8.3, 10.2), (7.5, 9.5), (8.0, 10.5)])
def test_people_filmed_in_turn_are_told_apart(summarize, squares, photo, tmp_path, cuts):
    visits = (RED, 6, cuts[0]), (GREEN, *cuts), (BLUE, cuts[1], 12)

    def paint(picture, time):
        for person, start, end in visits:
            if start <= time < end:
                picture[:] = show(scene(1, 100 * person + round(10 * time)), person)

    path = film(tmp_path / "turns.mp4", [0, 1, 2], paint)
    for person, start, end in visits:
        ((first, last),) = spans(summarize(path, 2.5, person=photo(person), **squares))
        assert start - 0.01 <= first < first + 0.9 < last <= end + 0.01


def test_face_counts_are_features_only_for_those_who_name_them(analyse, party, squares):
    offered = analyse(party[0], **squares).offered
    assert "faces" not in dict(offered[0].features)
    counts = {int(s.start + 0.5) // 6: s.features["faces"] for s in offered}
    assert counts == {0: 1, 1: 2, 2: 0, 3: 1}
    assert all(0 <= s.features["recurring_faces"] <= s.features["faces"] for s in offered)
    assert offered[0].features["recurring_faces"] == 1


def test_footage_without_people_has_none(analyse, reel, squares):
    footage = analyse(reel, **squares)
    assert cast_of(footage).listed(()) == []
    assert footage.offered[0].features["faces"] == 0


def test_a_review_with_people_opens_where_faces_cannot_be_found(analyse, monitor, party, squares):
    opinions = cast_of(analyse(party[0], **squares)).with_opinion((), 0, 1)
    assert favoured(analyse(party[0]), opinions) == {}
    assert "are ignored" in monitor.notices[-1]


@pytest.mark.parametrize("seed", range(10))
def test_faces_group_into_people_in_any_order(seed):
    rng = np.random.default_rng(seed)
    who = rng.integers(8, size=60)
    vectors = np.eye(128)[who] * 0.7 + rng.normal(0, 0.045, (60, 128))
    labels = identify(vectors, np.arange(60))
    assert ((labels[:, None] == labels) == (who[:, None] == who)).all()


def test_twins_in_one_frame_are_two_people():
    assert len(set(identify(np.ones((6, 4)), np.array([0, 0, 1, 1, 2, 2])))) == 2


MOODY = """
import numpy as np
import vsum

VERSION = "1"
OPTIONS = {"height": 90}

@vsum.hookimpl
def vsum_find_faces(picture):
    y, x = np.nonzero((picture[..., 0] > 230) & (picture[..., 1] < 40))
    mood = picture[y, x, 2].mean() / 100 if len(x) > 50 else None
    return [] if mood is None else [((x.min(), y.min(), x.max(), y.max()), [mood, 0])]
"""


def leave_out_first_person(path, plugins, length="100%"):
    engine = Engine(Settings(("baseline",), plugins=plugins))
    review = open_review(engine, [path], Request(length))
    cast = cast_of(review.footage)
    review.propose(replace(review.state, opinions=cast.with_opinion((), 0, -1)), "")
    return cast.listed(()), review.summary()


def test_a_face_whose_mood_changes_is_one_person_and_stays_out(tmp_path):
    def paint(picture, time):
        picture[20:56, 8:44] = 255, 0, 10 * time  # 2.4 tolerances from first to last

    (tmp_path / "moody.py").write_text(MOODY)
    path = film(tmp_path / "a.mp4", [0] * 4, paint)
    people, summary = leave_out_first_person(path, (str(tmp_path / "moody.py"),))
    assert len(people) == 1
    assert not summary.picks


def test_someone_left_out_is_looked_for_in_every_second_of_the_picks(squares, tmp_path):
    glimpses = [(RED, at, at + 1.1) for at in (30, 47.8, 63.5, 77, 93.2, 112.9, 130.1)]
    path = film_people(tmp_path / "a.mp4", list(range(6)) * 4, (RED, 0, 6), *glimpses)
    _, summary = leave_out_first_person(path, squares["plugins"])
    assert summary.duration > 30
    assert not any(seconds_within(summary.picks, start, end) > 0.5 for _, start, end in glimpses)
