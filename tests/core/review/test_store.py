import json
import random
import shutil

import pytest

from tests.scenes import film, pan, seconds_within, spoil
from tests.videos import make_video
from vsum.base.errors import VsumError
from vsum.engine import Engine
from vsum.model.settings import Request, Settings
from vsum.review import has_saved_review, resumed_summary
from vsum.review.store import KEPT_FILES, reviews_folder


def picks(summary):
    return [(pick.source.fingerprint, pick.start, pick.end) for pick in summary.picks]


def pins(review):
    return {(row.start, row.included) for row in review.rows if row.pinned}


def test_nothing_is_saved_before_the_first_edit(review):
    assert not has_saved_review(review.footage.sources)
    review.toggle(0)
    assert has_saved_review(review.footage.sources)


def test_a_review_survives_a_move_a_cleared_cache_and_another_segmenter(
    review, opener, demo, tmp_path
):
    review.trim(
        review.picks[0], review.rows[review.picks[0]].start + 0.25, review.rows[review.picks[0]].end
    )
    review.reorder(review.picks[0], 1)
    review.toggle(0)
    (tmp_path / "even.py").write_text(
        "import vsum\n@vsum.hookimpl\n"
        "def vsum_segment(samples): return list(range(0, len(samples), 4))"
    )
    moved = shutil.copy(demo, tmp_path / "renamed.mov")
    resumed = opener(
        moved, length="20", settings={"segmenter": str(tmp_path / "even.py"), "cache": False}
    )
    assert [row.start for row in resumed.rows] != [row.start for row in review.rows]
    assert picks(resumed.summary()) == picks(review.summary())
    assert pins(resumed) == pins(review)


def test_fresh_starts_over_but_keeps_the_old_review_within_reach(review, opener):
    review.toggle(0)
    fresh = opener(resume=False)
    assert not pins(fresh)
    fresh.toggle(1)
    later = opener()
    assert pins(later) == pins(fresh)
    later.push(later.store.earlier[1].state)
    assert pins(later) == pins(review)


def test_reviews_that_are_open_together_keep_each_others_edits(review, opener):
    review.pin(2)
    one, other = opener(length="20"), opener(length="20")
    one.toggle(0)
    other.toggle(len(other.rows) - 1)
    one.pin(2)
    other.toggle(1)
    one.toggle(1)
    one.toggle(1)  # the later word on the same segment
    first, second, last = one.rows[0], one.rows[1], other.rows[-1]
    expected = {(row.start, row.included) for row in (first, second, last)}
    joined = opener(length="20")
    assert pins(joined) == expected
    joined.pin(0)
    assert pins(opener(length="20")) == expected - {(first.start, first.included)}


def test_only_new_options_change_a_resumed_review(review, opener, demo):
    review.set_length("30")
    review.toggle(0)
    assert opener(length="20").state.budget == opener().state.budget == 30
    engine, files = Engine(Settings(rankers=("baseline",))), set(reviews_folder().iterdir())
    assert picks(resumed_summary(engine, [demo], Request())) == picks(review.summary())
    shorter = resumed_summary(engine, [demo], Request("12"))
    assert shorter.duration <= 12.001 and shorter.segments[0].pinned
    assert set(reviews_folder().iterdir()) == files


def test_a_films_options_leave_the_picks_of_a_resumed_review_alone(review, opener):
    review.toggle(review.picks[0])
    titled = opener(length="20", settings={"wishes": {"title": "A"}}).summary()
    assert picks(titled) == picks(review.summary()) and titled.timeline.titles


def test_edits_follow_their_files_into_a_folder_that_has_grown(opener, tmp_path):
    make_video(tmp_path / "b.mp4", 4, audio=None)
    review = opener(tmp_path)
    review.trim(0, 0.5, 1.5)
    make_video(tmp_path / "a.mp4", 3, first=500, audio=None)
    grown = opener(tmp_path)
    row = grown.rows[grown.row_at(1, 0.5)]
    assert (row.source.path.name, row.start, row.end) == ("b.mp4", 0.5, 1.5)


def test_a_newer_format_is_refused_and_left_alone(review, opener):
    review.toggle(0)
    newer = json.dumps({"format": 2})
    review.store.path.write_text(newer)
    with pytest.raises(VsumError, match="needs a newer vsum; --fresh"):
        opener()
    opener(resume=False).toggle(0)
    assert review.store.path.read_text() == newer


def test_a_damaged_file_is_named_and_the_sitting_before_it_is_used(review, opener):
    review.toggle(0)
    second = opener(length="20")
    second.toggle(1)
    whole = json.loads(second.store.path.read_text())
    damaged = [
        json.dumps({**whole, key: bad})
        for key in whole
        for bad in ({"x": []}, "x")
        if key not in ("asked", "choices", "ids", "ordered", "rankers")
    ]
    damaged.append(json.dumps({**whole, "choices": "x"}))
    for text in ["", "{", json.dumps({**whole, "marks": [[7, 1, 2]]}), *damaged]:
        second.store.path.write_text(text)
        store, monitor = (
            type(review.store)(review.footage.sources),
            Engine(Settings(rankers=("baseline",))).monitor,
        )
        assert store.load(monitor, resume=True).state == review.state, text
        assert str(second.store.path) in monitor.notices[0]


def test_a_failure_to_save_is_known_and_the_next_edit_saves_all(review, opener):
    reviews_folder().parent.mkdir(parents=True, exist_ok=True)
    reviews_folder().write_text("in the way")
    review.toggle(0)
    assert "File exists" in review.unsaved
    reviews_folder().unlink()
    review.toggle(1)
    assert review.unsaved is None
    assert pins(opener(length="20")) == pins(review)


def test_old_sittings_are_pruned(review):
    for _ in range(KEPT_FILES + 5):
        store = type(review.store)(review.footage.sources)
        store.load(review.footage.engine.monitor, resume=True)
        store.save(review.state)
    assert len(store.files()) == KEPT_FILES + 1


def pins_in(review, name):
    own = [row for row in review.rows if row.source.path.name == name]
    return {(row.start, row.included) for row in own if row.pinned}


@pytest.fixture(scope="module")
def three_takes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("takes")
    for number, name in enumerate("abc"):
        film(folder / f"{name}.mp4", 12, lambda time, seed=number: pan(time, seed))
    return sorted(folder.iterdir())


@pytest.mark.parametrize("seed", range(3))
def test_each_file_keeps_its_latest_edits_whatever_it_is_opened_with(opener, three_takes, seed):
    rng, expected = random.Random(seed), {path.name: set() for path in three_takes}
    for _ in range(12):
        files, resume = rng.sample(three_takes, rng.randint(1, 3)), rng.random() > 0.15
        review = opener(*files, resume=resume)
        for path in files:
            assert pins_in(review, path.name) == (expected[path.name] if resume else set())
        rng.choice([review.toggle, review.pin])(rng.randrange(len(review.rows)))
        expected |= {path.name: pins_in(review, path.name) for path in files}


def test_edits_and_likes_outlast_the_growth_of_their_recording(opener, tmp_path):
    whole = film(tmp_path / "whole.ts", 24, pan).read_bytes()
    (growing := tmp_path / "growing.ts").write_bytes(whole[: len(whole) // 376 * 188 + 50])
    review = opener(growing)
    review.toggle(0)
    review.propose(review.with_opinion(review.rows[1], "likes", 1), "liked")
    growing.write_bytes(whole)
    grown = opener(growing)
    assert grown.footage.duration > review.footage.duration + 5
    assert pins(grown) == pins(review)
    assert 1 in (grown.opinion(row, "likes") for row in grown.rows)
    film(growing, 24, lambda time: pan(time, 1))
    assert not opener(growing).is_resumed


def test_an_unfinished_check_is_finished_on_resuming_and_before_writing(opener, tmp_path):
    def scene(time):
        return spoil("dark", time) if 4.9 < time % 8 < 5.9 else pan(time, int(time // 16))

    footage = film(tmp_path / "long.mp4", 160, scene)
    review = opener(footage, length="60%")
    review.regenerate()
    dropped = review.rows[review.picks[0]]
    review.toggle(review.picks[0])

    def dark(picks):
        return sum(seconds_within(picks, at, at + 0.8) for at in range(5, 160, 8))

    assert dark([review.rows[row] for row in review.picks]), "the draft should hide a fault"
    resumed = opener(footage, length="60%")
    assert not dark(review.summary().picks)
    assert [resumed.rows[row] for row in resumed.picks] == review.summary().picks
    assert not seconds_within(resumed.summary().picks, dropped.start, dropped.end)
