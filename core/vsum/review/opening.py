"""Starting a review: from footage, from a cut list, or from where it was left."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from vsum.api import check_request, cut_list_among, given_files, make_summary
from vsum.engine import Engine
from vsum.errors import Cancelled, VsumError
from vsum.footage import Footage
from vsum.review.ground import span
from vsum.review.rankings import Rankings
from vsum.review.review import Review
from vsum.review.state import Mark, State
from vsum.review.store import Saved, Store
from vsum.settings import Request, Settings, Wishes
from vsum.summary import Summary
from vsum.times import parse_length


def open_review(
    engine: Engine,
    inputs: Sequence[Path],
    request: Request,
    *,
    resume: bool = True,
    saving: bool = True,
) -> Review:
    """Analyse the inputs and return their review. Nothing is saved before the first edit."""
    check_request(engine, request)
    listed = make_summary(engine, inputs, Request()) if cut_list_among(inputs) else None
    sources = listed.sources if listed else engine.open(inputs)
    store = Store(sources, repr(list(map(span, listed.picks))) if listed else "")
    saved = store.load(engine.monitor, resume=resume)
    store.asked = _asked(request, engine.settings)
    rankings = Rankings(Footage(engine, sources), request.wishes)
    kept, others = store if saving else None, given_files(inputs, engine.settings, request)
    if saved and saved.is_same_footage:
        before, state = saved.asked, rankings.checked(usable(saved.state, rankings))
    elif listed:
        picks = tuple(Mark(*span(pick), True, True, True) for pick in listed.picks)
        before = _asked(Request(), engine.settings)
        state = State(listed.length, picks, ordered=list(picks) != sorted(picks))
    else:
        before, state = store.asked, _first_proposal(rankings, request, store.asked, saved)
    review = Review(rankings, state, kept, others)
    review.is_resumed = saved is not None
    # Only options that are new count, so that the same command line resumes the same review.
    unset = _asked(Request(), Settings())
    new = {k: v for k, v in store.asked.items() if v != before.get(k) and v != unset[k]}
    if new:
        state = _settled(rankings, _with_request(rankings, state, request, new))
        review.push(replace(state, label="applied the command line's options"))
    return review


def resumed_summary(engine: Engine, inputs: Sequence[Path], request: Request) -> Summary:
    """Return what the review last showed, unless the request changes it. Saves nothing."""
    review = open_review(engine, inputs, request, saving=False)
    if not review.is_resumed:
        engine.monitor.notice("there is no saved review of this footage to resume")
    return review.summary()


def usable(state: State, rankings: Rankings) -> State:
    """Drop a saved ranker that no longer works. A file is never loaded on a saved review's word."""
    try:
        if missing := set(state.rankers) - set(rankings.names()):
            raise VsumError(f"there is no ranker named {min(missing)!r}")
        rankings.ground(state)
    except Cancelled:
        raise
    except VsumError as error:
        if not state.rankers:
            raise
        rankings.engine.monitor.notice(
            f"{error}; the picks are kept, and scored by the usual ranker"
        )
        return replace(state, rankers=())
    return state


def _asked(request: Request, settings: Settings) -> dict[str, Any]:
    return dict(json.loads(json.dumps({**asdict(request), "rankers": settings.rankers})))


def _first_proposal(
    rankings: Rankings, request: Request, asked: Mapping[str, Any], related: Saved | None
) -> State:
    state = State(parse_length(request.length, rankings.footage.duration))
    if related:
        own = tuple(mark for mark in related.state.marks if mark.is_own)
        state = replace(
            state, marks=own, ordered=related.state.ordered, tastes=related.state.tastes
        )
        rankings.engine.monitor.notice("kept your edits from earlier reviews of these files")
    return _settled(rankings, _with_request(rankings, state, request, asked))


def _with_request(
    rankings: Rankings, state: State, request: Request, new: Mapping[str, Any]
) -> State:
    if "rankers" in new:
        state = replace(state, rankers=())
    if "wishes" in new:
        state = rankings.with_wishes(state)
    segments, budget = rankings.ground(state).proposer.start(replace(request, wishes=Wishes()))
    if "length" in new:
        state = replace(state, budget=budget)
    if "variant" in new:
        state = replace(state, variant=request.variant)
    forced = [
        Mark(*span(segment), segment.included, pinned=True, shaped=True)
        for segment in segments
        if segment.pinned and ("keep" if segment.included else "drop") in new
    ]
    return state.overlaid(forced)


def _settled(rankings: Rankings, state: State) -> State:
    return state.with_marks(rankings.ground(state).settle(state))
