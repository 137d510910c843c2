"""From inputs to a summary in one call: what every front end does."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from vsum.cutlist import read_cut_list
from vsum.engine import Engine
from vsum.errors import UsageError
from vsum.monitor import Monitor
from vsum.proposal import Proposer
from vsum.settings import Request, Settings, Wishes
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
                value = tuple(map(str, values))
            taken[field.name] = Path(value) if field.name == "model" and value else value
    return taken


def cut_list_among(inputs: Sequence[Path]) -> Path | None:
    """Return the cut list, if that is what the inputs are."""
    lists = [path for path in inputs if path.suffix.lower() == ".json" and not path.is_dir()]
    if lists and len(inputs) > 1:
        raise UsageError(f"{lists[0]}: a cut list must be the only input")
    return lists[0] if lists else None


def make_summary(engine: Engine, inputs: Sequence[Path], request: Request) -> Summary:
    if not inputs:
        raise UsageError("there is no input")
    if path := cut_list_among(inputs):
        if request != Request():
            raise UsageError(f"{path}: a cut list is written as it stands; edit it, or review it")
        return replace(read_cut_list(path, engine.probe, engine.monitor), registry=engine.registry)
    parse_length(request.length, 1.0)  # a mistyped length should not wait for the analysis
    return Proposer(engine, engine.analyse(inputs)).propose(request)
