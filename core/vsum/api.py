"""From inputs to a summary in one call: what every front end does."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from vsum.csvlist import read_csv_list
from vsum.cutlist import read_cut_list
from vsum.engine import Engine
from vsum.errors import UsageError
from vsum.inputs import LIST_EXTENSIONS
from vsum.monitor import Monitor
from vsum.proposal import Proposer
from vsum.settings import Request, Settings, Wishes
from vsum.shortlist import inspect_shortlist
from vsum.summary import Summary
from vsum.times import parse_length

Input = str | os.PathLike[str]


def summarize(
    inputs: Input | Iterable[Input],
    length: str | float | None = None,
    *,
    monitor: Monitor | None = None,
    **choices: Any,
) -> Summary:
    """Propose a summary of files and folders, or read one cut list.

    `choices` are the fields of `Request`, `Wishes` and `Settings`, such as `variant=1`,
    `keep=["1:10-1:25"]`, `rankers=["semantic"]` or `cache=False`. Raises `VsumError`.
    """
    paths = [Path(inputs)] if isinstance(inputs, str | os.PathLike) else list(map(Path, inputs))
    settings, wishes = Settings(**_take(choices, Settings)), Wishes(**_take(choices, Wishes))
    request = Request(length, **_take(choices, Request), wishes=wishes)
    if choices:
        raise TypeError(f"summarize() got an unexpected keyword argument {min(choices)!r}")
    with Engine(settings, monitor) as engine:
        return make_summary(engine, paths, request)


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


def given_files(
    inputs: Iterable[Path], settings: Settings, request: Request | None = None
) -> tuple[Path, ...]:
    """Return every file and folder that a run is given. No output may replace them."""
    named = *inputs, *settings.files, *(request.wishes.files if request else ())
    return tuple(path.absolute() for path in named)


def cut_list_among(inputs: Sequence[Path]) -> Path | None:
    """Return the cut list, if that is what the inputs are. One in CSV may come with its footage."""
    lists = [p for p in inputs if p.suffix.lower() in LIST_EXTENSIONS and not os.path.isdir(p)]  # noqa: PTH112
    if len(lists) > 1:
        raise UsageError(f"{lists[1]}: only one cut list can be given")
    if lists and lists[0].suffix.lower() == ".json" and len(inputs) > 1:
        raise UsageError(f"{lists[0]}: a cut list must be the only input")
    return lists[0] if lists else None


def open_list(engine: Engine, inputs: Sequence[Path]) -> Summary | None:
    """Read the inputs' cut list, of whatever kind. Return None if they are plain footage."""
    if not (path := cut_list_among(inputs)):
        return None
    if path.suffix.lower() == ".json":
        summary = read_cut_list(path, engine.probe, engine.monitor)
    else:
        summary = read_csv_list(path, [one for one in inputs if one != path], engine)
    return replace(
        summary, other_inputs=given_files(inputs, engine.settings), registry=engine.registry
    )


def check_request(engine: Engine, request: Request) -> None:
    """Refuse now what is mistyped or missing, so that it does not wait for the analysis."""
    parse_length(request.length, 1.0)
    if request.wishes != Wishes():
        from vsum.personal import check_wishes

        check_wishes(engine, request.wishes)


def make_summary(
    engine: Engine, inputs: Sequence[Path], request: Request, *, shortlist: bool = True
) -> Summary:
    """With `shortlist`, a first run also readies the cache for other lengths and variants."""
    if not inputs:
        raise UsageError("there is no input")
    if (path := cut_list_among(inputs)) and request != Request():
        raise UsageError(f"{path}: a cut list is written as it stands; edit it, or review it")
    if listed := open_list(engine, inputs):
        return listed
    check_request(engine, request)
    proposer = Proposer(engine, engine.analyse(inputs))
    summary = proposer.propose(request)
    if shortlist and engine.cache.enabled and not proposer.footage.was_cached:
        inspect_shortlist(proposer, summary, request.variant)
    engine.close_readers()  # each holds a long file's whole index, and writing opens its own
    return replace(summary, other_inputs=given_files(inputs, engine.settings, request))
