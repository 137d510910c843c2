"""From inputs to a summary in one call: what every front end does."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from vsum.analysis.events import analysed
from vsum.analysis.footage import AnalysedFootage
from vsum.base.errors import UsageError
from vsum.base.monitor import Monitor
from vsum.base.times import parse_length
from vsum.cutlists.json_list import read_cut_list
from vsum.engine import Engine
from vsum.model.cut_list import CutList
from vsum.model.file_kinds import LIST_EXTENSIONS
from vsum.model.segment import Segment
from vsum.model.settings import Request, Settings
from vsum.model.source import Source, seconds_in_period
from vsum.output.composing import composed, film_choices
from vsum.output.summary import Summary
from vsum.picking import finding
from vsum.picking.keep_drop import with_pins
from vsum.picking.proposal import LAST_VARIANT, Proposer
from vsum.picking.request import read_request

Input = str | os.PathLike[str]


def summarize(
    inputs: Input | Iterable[Input],
    length: str | float | None = None,
    *,
    monitor: Monitor | None = None,
    **choices: Any,
) -> Summary:
    """Propose a summary of files and folders, or read one cut list.

    `choices` are the fields of `Request` and `Settings`, such as `variant=1`, `keep=["1:10-1:25"]`
    or `cache=False`, and the options that plugins add. Raises `VsumError`.
    """
    request = Request(length, **_take(choices, Request))
    with Engine(_settings(choices), monitor) as engine:
        return make_summary(engine, _paths(inputs), request)


def find(
    text: str | None,
    inputs: Input | Iterable[Input],
    *,
    monitor: Monitor | None = None,
    **choices: Any,
) -> Summary:
    """Return the moments that show a text, best first, as a summary. It may have none.

    `choices` are as for `summarize`, less those of `Request`. If one says what to find, as
    `said="thank you"` does, the text may be None.
    """
    with Engine(_settings(choices), monitor) as engine:
        return find_moments(engine, text, _paths(inputs))


def _paths(inputs: Input | Iterable[Input]) -> list[Path]:
    return [Path(inputs)] if isinstance(inputs, str | os.PathLike) else list(map(Path, inputs))


def _settings(choices: dict[str, Any]) -> Settings:
    settings = _take(choices, Settings)
    wishes = {name: value for name, value in choices.items() if value not in (None, (), [])}
    return Settings(**settings, wishes=wishes)


def _take(choices: dict[str, Any], kind: type) -> dict[str, Any]:
    """Remove a dataclass's fields from `choices`. Where it wants several values, one will do."""
    taken = {}
    for field in fields(kind):
        if field.name in choices:
            value = choices.pop(field.name)
            if isinstance(field.default, tuple):
                values = [value] if isinstance(value, str | os.PathLike | int | float) else value
                value = tuple(map(str, values or ()))
            taken[field.name] = Path(value) if field.name == "model" and value else value
    return taken


def check_request(engine: Engine, inputs: Iterable[Path], request: Request) -> tuple[Path, ...]:
    """Refuse, before any analysis, what is mistyped or missing.

    Return every file and folder that the run is given. No output may replace them.
    """
    parse_length(request.length, 1.0)
    if not 0 <= (request.variant or 0) <= LAST_VARIANT:
        raise UsageError(f"the variant must be from 0 to {LAST_VARIANT}")
    return *(path.absolute() for path in inputs), *engine.files


def check_length(engine: Engine, sources: Sequence[Source], request: Request) -> None:
    duration = seconds_in_period(sources)
    engine.check_length(min(parse_length(request.length, duration), duration))


def cut_list_among(inputs: Sequence[Path]) -> Path | None:
    """Return the cut list, if that is what the inputs are. One in CSV may come with its footage."""
    lists = [p for p in inputs if p.suffix.lower() in LIST_EXTENSIONS and not os.path.isdir(p)]  # noqa: PTH112
    if len(lists) > 1:
        raise UsageError(f"{lists[1]}: only one cut list can be given")
    if lists and lists[0].suffix.lower() == ".json" and len(inputs) > 1:
        raise UsageError(f"{lists[0]}: a cut list must be the only input")
    return lists[0] if lists else None


def open_list(engine: Engine, inputs: Sequence[Path]) -> CutList | None:
    """Read the inputs' cut list, of whatever kind. Return None if they are plain footage."""
    if not (path := cut_list_among(inputs)):
        return None
    if engine.period:
        raise UsageError(f"{path}: --since and --until are for footage, and not for a cut list")
    if path.suffix.lower() == ".json":
        return read_cut_list(path, engine.probe, engine.monitor)
    from vsum.cutlists.csv_list import read_csv_list  # only now: it is slow to import

    return read_csv_list(path, [one for one in inputs if one != path], engine)


def find_moments(engine: Engine, text: str | None, inputs: Sequence[Path]) -> Summary:
    if not inputs or (text is None and not finding.is_asked(engine)):
        raise UsageError("there is nothing to find" if inputs else "there is no input")
    given = check_request(engine, inputs, Request())
    if text is not None:
        engine.services.search(text, [])  # a missing model fails before any footage is read
    sources = listed.sources if (listed := open_list(engine, inputs)) else engine.open(inputs)
    found = finding.listed(engine, text, sources)
    return Summary(tuple(sources), sum(one.duration for one in found), tuple(found), given, engine)


def make_summary(engine: Engine, inputs: Sequence[Path], request: Request) -> Summary:
    if not inputs:
        raise UsageError("there is no input")
    if (path := cut_list_among(inputs)) and _shapes_picks(engine, request):
        raise UsageError(f"{path}: a cut list is written as it stands; edit it, or review it")
    given = check_request(engine, inputs, request)
    if listed := open_list(engine, inputs):
        summary = Summary(listed.sources, listed.length, listed.segments, given, engine)
        engine.check_length(summary.duration)
        typed = film_choices(engine, typed=True)
        return composed(replace(summary, timeline=listed.timeline), engine, typed)
    sources = engine.open(inputs)
    check_length(engine, sources, request)
    found = finding.find(engine, sources)  # first, since it may fail
    summary = summary_of_footage(analysed(engine, sources), request, given, found)
    engine.close_readers()  # writing opens exact ones, and needs the memory
    return summary


def summary_of_footage(
    footage: AnalysedFootage,
    request: Request,
    given: Sequence[Path] = (),
    found: Sequence[Segment] = (),
) -> Summary:
    pins, budget, opinions = read_request(footage, request)
    more, budget = finding.found_pins(footage.engine, found, pins, budget, request)
    proposer, variant = Proposer(footage, opinions), request.variant or 0
    segments = proposer.propose(with_pins(proposer.segments, pins + more), budget, variant)
    proposer.remark_on(segments, budget)
    return composed(proposer.finish(segments, budget, given), footage.engine)


def _shapes_picks(engine: Engine, request: Request) -> bool:
    """Writers read tracks too, as for subtitles, so the options of both suit a cut list."""
    hooks = "vsum_compose", "vsum_write", "vsum_tracks"
    writers = (call.plugin for hook in hooks for call in engine.hooks.of(hook))
    for_writing = {option.name for plugin in writers for option in plugin.added_options}
    typed = request.length, request.variant, request.keep, request.drop
    wished = (name for name, value in engine.settings.wishes.items() if value is not False)
    return any(typed) or not for_writing.issuperset(wished)
