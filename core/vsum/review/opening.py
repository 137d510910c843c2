"""Starting a review: from footage, from a cut list, or from where it was left."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from vsum.analysis.events import analysed
from vsum.api import check_length, check_request, open_list
from vsum.base.errors import Cancelled, VsumError
from vsum.base.times import parse_length
from vsum.engine import Engine
from vsum.model.opinions import joined
from vsum.model.ranges import Range
from vsum.model.settings import Options, Request
from vsum.model.source import seconds_in_period
from vsum.output.composing import film_choices, film_options
from vsum.output.summary import Summary
from vsum.picking.finding import find, found_pins
from vsum.picking.keep_drop import Pin, with_pins
from vsum.picking.request import read_request
from vsum.review.kept import kept_wishes
from vsum.review.ranking import Ranking
from vsum.review.rankings import Rankings
from vsum.review.review import Review
from vsum.review.state import Mark, State, span
from vsum.review.store import Store


def open_review(
    engine: Engine,
    inputs: Sequence[Path],
    request: Request,
    *,
    resume: bool = True,
    saving: bool = True,
) -> Review:
    """Analyse the inputs and return their review. Nothing is saved before the first edit."""
    given, listed = check_request(engine, inputs, request), open_list(engine, inputs)
    kept = kept_wishes(inputs, engine.settings.wishes, engine.monitor) if resume else {}
    engine = engine.with_wishes(kept)
    sources = listed.sources if listed else engine.open(inputs)
    if not listed:
        check_length(engine, sources, request)
    rankings = Rankings(analysed(engine, sources))
    # A review of events is apart from one of a summary, whose length and picks would not suit it.
    kind = "events" if rankings.footage.only_events else ""
    store = Store(sources, repr(list(map(span, listed.picks))) if listed else kind)
    saved = store.load(engine.monitor, resume=resume)
    store.typed = before = _typed(engine, request, kept)
    if saved and saved.is_same_footage:
        before, state = saved.typed, rankings.checked(usable(saved.state, rankings))
    elif listed:
        picks = tuple(Mark(*span(pick), True, True, True) for pick in listed.picks)
        before = {**_typed(engine, Request(), {}), "wishes": {}}
        state = State(listed.length, picks, ordered=list(picks) != sorted(picks))
        state = replace(state, choices=listed.timeline.choices if listed.timeline else {})
    else:
        state = State(parse_length(request.length, seconds_in_period(rankings.footage.sources)))
        if saved:
            own = tuple(mark for mark in saved.state.marks if mark.is_own)
            state = State(state.budget, own, opinions=saved.state.opinions)
            state = replace(state, ordered=saved.state.ordered, choices=saved.state.choices)
            engine.monitor.notice("kept your edits from earlier reviews of these files")
        state = _with_request(rankings, state, request, {"length", *store.typed})
    review = Review(rankings, state, store if saving else None, given)
    review.is_resumed, review.listed_timeline = (
        saved is not None,
        listed.timeline if listed else None,
    )
    # Only options that are new count, so that the same command line resumes the same review.
    if new := [name for name, value in store.typed.items() if value != before.get(name)]:
        if new == ["wishes"] and _changes_only_the_film(engine, store.typed, before):
            state = replace(state, choices={**state.choices, **film_choices(engine, typed=True)})
        else:
            state = _with_request(rankings, state, request, new)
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
        rankings.of(state)
    except Cancelled:
        raise
    except VsumError as error:
        if not state.rankers:
            raise
        cause = str(error).partition("; choose from")[0]
        rankings.engine.monitor.notice(f"{cause}; the picks are kept, and scored as usual")
        return replace(state, rankers=(), draft=state.draft and replace(state.draft, rankers=()))
    return state


def _typed(engine: Engine, request: Request, kept: Options) -> Mapping[str, Any]:
    """Return the options that were given, as they will be after a trip through a saved review."""
    rankers = () if engine.settings.has_usual_rankers else engine.settings.rankers
    options = {"rankers": rankers, "wishes": {**kept, **engine.settings.wishes}}
    options = json.loads(json.dumps(asdict(request) | options, default=str))
    del options["has_usual_length"]
    return {name: value for name, value in options.items() if value not in (None, [], {})}


def _changes_only_the_film(
    engine: Engine, typed: Mapping[str, Any], before: Mapping[str, Any]
) -> bool:
    """The picks then stay as they were reviewed, as they do when the app changes the film."""
    of_film = {option.name for option in film_options(engine)}
    now, then = (
        {name: value for name, value in one.get("wishes", {}).items() if name not in of_film}
        for one in (typed, before)
    )
    return not now or now == then


def _with_request(
    rankings: Rankings, state: State, request: Request, new: Collection[str]
) -> State:
    """Apply the options named in `new`, and choose the picks afresh."""
    pins, budget, opinions = read_request(rankings.footage, request)
    changes: dict[str, dict[str, Any]] = {
        "length": {"budget": budget},
        "variant": {"variant": request.variant},
        "rankers": {"rankers": ()},
        "wishes": {
            "opinions": joined(state.opinions + opinions),
            "choices": {**state.choices, **film_choices(rankings.engine, typed=True)},
        },
    }
    for name in changes.keys() & new:
        state = replace(state, **changes[name])
    ranking, sources = rankings.of(state), rankings.footage.sources
    typed = [pin for pin in pins if ("keep" if pin.included else "drop") in new]
    state = _with_pins(ranking, state, typed)
    if {"wishes", "length"}.intersection(new) and (found := find(rankings.engine, sources)):
        pinned = (mark for mark in state.marks if mark.pinned)
        decided = [Pin(Range(sources[m.source], m.start, m.end), m.included) for m in pinned]
        more, budget = found_pins(rankings.engine, found, decided, state.budget, request)
        state = _with_pins(ranking, replace(state, budget=budget), more)
    return state.with_marks(ranking.settle(state))


def _with_pins(ranking: Ranking, state: State, pins: Sequence[Pin]) -> State:
    marks = []
    for one in with_pins(ranking.segments, pins):
        if one.pinned:
            marks.append(Mark(*span(one), one.included, True, True, one.flags))
            ranking.note(marks[-1], one.score, one.favour)
    return state.overlaid(marks)
