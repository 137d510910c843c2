"""Background work: what cancels it, and that it never overtakes a later edit."""

import json
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from vsum.review.ranking import Ranking
from vsum.review.rankings import Rankings

SMALL = 50, 10  # which is quick to paint
HEAD = "import time, vsum, gate\n@vsum.hookimpl\n"
RANKERS = {
    "early.py": HEAD + "def vsum_rank(segments): return [-s.start for s in segments]",
    "slow.py": HEAD + "def vsum_rank(segments): gate.wait(); return [s.start for s in segments]",
}


@pytest.fixture
def gate(monkeypatch):
    """Work that calls `wait` stays there, deaf to cancellation, until the test calls `open`."""
    is_open, threads = threading.Event(), []

    def wait():
        threads.append(threading.current_thread())
        is_open.wait(60)

    async def open_gate(user):
        is_open.set()
        await user.wait(lambda: not any(thread.is_alive() for thread in threads))
        await user.wait()

    gate = SimpleNamespace(wait=wait, open=open_gate, threads=threads)
    monkeypatch.setitem(sys.modules, "gate", gate)
    for name, text in RANKERS.items():
        Path(name).write_text(text)
    yield gate
    is_open.set()


def held_back(monkeypatch, gate, owner, name, when=lambda *arguments: True):
    """Make a method of the engine wait at the gate, when it is called in the background."""
    real = getattr(owner, name)

    def slow(*arguments):
        if threading.current_thread() is not threading.main_thread() and when(*arguments):
            gate.wait()
        return real(*arguments)

    monkeypatch.setattr(owner, name, slow)


def test_a_slow_ranker_does_not_overtake_a_later_one(use, gate):
    async def scene(user):
        await user.rush("b", *"slow", "enter")
        await user.wait(lambda: gate.threads)
        await user.rush("b", *"early", "enter")
        await user.wait(lambda: "ranker early" in user.screen)
        await gate.open(user)
        assert user.review.state.rankers == ("early.py",) and user.picks[0][0] == 0

    use(scene, size=SMALL, plugins=tuple(RANKERS))


def test_undo_cancels_an_edit_that_is_still_being_prepared(use, gate):
    async def scene(user):
        await user.rush("space", "b", *"slow", "enter")
        toggled = user.review.state
        await user.wait(lambda: gate.threads)
        await user.rush("u")
        await gate.open(user)
        assert user.review.state is toggled and "cancelled: ranking with slow" in user.screen

    use(scene, size=SMALL, plugins=tuple(RANKERS))


def test_opinions_count_in_the_order_given(use, gate, monkeypatch):
    async def scene(user):
        held_back(monkeypatch, gate, Rankings, "prepare", lambda *_: not gate.threads)
        segment = user.current
        await user.rush("+")
        await user.wait(lambda: gate.threads)
        await user.rush("-")
        await user.pilot.pause(0.1)
        await gate.open(user)
        assert user.review.opinion(segment, "likes") == -1

    use(scene, size=SMALL)


def test_an_earlier_review_that_opens_slowly_does_not_wipe_out_a_later_edit(use, gate, monkeypatch):
    async def scene(user):
        held_back(monkeypatch, gate, Rankings, "of")
        await user.rush("O", "enter")
        await user.wait(lambda: gate.threads)
        await user.rush("home", "space")
        edited = user.review.state
        await gate.open(user)
        assert user.review.state is edited

    use(lambda user: user.press("p"), size=SMALL)
    use(scene, size=SMALL)


def test_cancelling_a_job_stops_the_engines_threads(use, gate, monkeypatch):
    """The pool's threads check only the engine's own monitor, which is never cancelled."""
    at_work, real = set(), Rankings.prepare

    def prepare(rankings, state):
        def work(number):
            at_work.add(number)
            try:
                while not rankings.engine.monitor.check():
                    threading.Event().wait(0.01)
            finally:
                at_work.remove(number)

        if state.rankers == ("slow.py",):
            rankings.engine.map(work, range(2))
        real(rankings, state)

    async def scene(user):
        monkeypatch.setattr(Rankings, "prepare", prepare)
        await user.rush("b", *"slow", "enter")
        await user.wait(lambda: len(at_work) == 2)
        await user.rush("b", *"early", "enter")
        await user.wait(lambda: not at_work and "ranker early" in user.screen)

    use(scene, size=SMALL, plugins=tuple(RANKERS), jobs=2)


def test_writing_at_once_after_regenerating_writes_the_checked_picks(use, monkeypatch):
    def find_a_fault_in_the_first_pick(ranking, draft):
        return [mark for mark in draft.marks if mark != draft.picks[0]]

    async def scene(user):
        monkeypatch.setattr(Ranking, "settle", find_a_fault_in_the_first_pick)
        await user.rush("r", "w")
        unchecked = [(pick.start, pick.end) for pick in user.review.state.picks]
        await user.press(*"cuts.json", "enter")
        listed = json.loads(Path("cuts.json").read_text())["segments"]
        assert [(s["start"], s["end"]) for s in listed if s["included"]] == unchecked[1:] != []

    use(scene, size=SMALL)


def test_a_write_waits_for_the_edits_that_were_asked_for_before_it(use, gate):
    async def scene(user):
        await user.rush("b", *"slow", "enter", "w", *"cuts.json", "enter")
        await user.wait(lambda: gate.threads)
        await gate.open(user)
        await user.wait(lambda: user.app.written)
        listed = json.loads(Path("cuts.json").read_text())["segments"]
        scores = [one["score"] for one in listed if not one["flags"]]
        assert scores == sorted(scores)

    use(scene, size=SMALL, plugins=tuple(RANKERS))


def test_quitting_warns_of_an_edit_that_is_still_waiting(use, gate):
    async def scene(user):
        await user.rush("b", *"slow", "enter", "q")
        await user.wait(lambda: "not saved" in user.screen)
        await gate.open(user)
        assert user.review.state.rankers == ("slow.py",)

    use(scene, size=SMALL, plugins=tuple(RANKERS))
