"""Telling the user of a better ranker: a question at a terminal, and otherwise one line, once."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import click
from platformdirs import user_data_path

from vsum.api import cut_list_among
from vsum.base.errors import Cancelled, VsumError, message_of
from vsum.base.pretrained import Pretrained
from vsum.host.plugin import Plugin
from vsum.host.registry import Registry
from vsum.model.settings import Settings
from vsum_tui.config import config_path, keep_choice, load_config
from vsum_tui.console import Verbosity, report, terminal_monitor


@contextmanager
def recommending(
    inputs: Sequence[Path], settings: Settings, verbosity: Verbosity, *, reviews: bool
) -> Iterator[Settings]:
    """Yield the settings to run with. A run that fails gets no line besides its error."""
    if settings.rankers or settings.model or verbosity.quiet or cut_list_among(inputs):
        yield settings
        return
    registry = Registry(settings)
    rankers = (registry.loaded[name] for name in registry.names("vsum_rank"))
    better = next((one for one in rankers if one.declares("RECOMMENDED")), None)
    is_asking = (reviews or _is_typed()) and verbosity.progress != "json"
    if better and is_asking and _model(better).has_modules and all(map(os.path.exists, inputs)):
        usual = registry.find(None, "vsum_rank")
        yield replace(settings, rankers=_answer(better, usual, verbosity))
        return
    yield settings
    if better:
        _mention_once(better)


def _is_typed() -> bool:
    """Whether a person is waiting. What they type leads the terminal's foreground process group."""
    if not all(one.isatty() for one in (sys.stdin, sys.stdout, sys.stderr)):
        return False
    try:
        return not hasattr(os, "tcgetpgrp") or os.tcgetpgrp(sys.stdin.fileno()) == os.getpid()
    except OSError:  # it was detached from the terminal, as by setsid
        return False


def _is_here(ranker: Plugin) -> bool:
    model = _model(ranker)
    chosen = ranker.options[model.option.partition(".")[2]]
    return model.has_modules and not model.missing(model.folder(chosen))


def _model(ranker: Plugin) -> Pretrained:
    model: Pretrained = ranker.declares("MODELS")[0]
    return model


def _answer(better: Plugin, usual: Plugin, verbosity: Verbosity) -> tuple[str, ...]:
    """Return the chosen ranker, or none if its download fails: the next run then asks again."""
    model, is_here = _model(better), _is_here(better)
    first = "Use it" if is_here else f"Download its {model.megabytes} MB, and use it"
    question = f"vsum: {_pitch(better)}. {first} from now on?"
    try:
        chosen = better if click.confirm(question, default=True, err=True) else usual
    except click.Abort as error:
        click.echo(err=True)  # the cursor is still behind the question
        raise Cancelled("interrupted") from error
    if chosen is better and not is_here:
        try:
            with terminal_monitor(verbosity) as monitor:
                model.get(monitor)
        except Cancelled:
            raise
        except (OSError, VsumError) as error:
            report(f"going on without it: {message_of(error)}")
            return ()
    try:
        if "ranker" not in load_config():  # another run may have been answered meanwhile
            keep_choice("ranker", chosen.name)
            report(f'{config_path()} now has ranker = "{chosen.name}"')
    except OSError as error:
        report(f"could not keep the answer: {message_of(error)}")
    return (chosen.name,)


def _mention_once(better: Plugin) -> None:
    said = user_data_path("vsum", appauthor=False) / "mentioned" / better.name
    with suppress(OSError):  # it was said before, or it would be said on every run
        said.parent.mkdir(parents=True, exist_ok=True)
        said.touch(exist_ok=False)
        model = _model(better)
        install = "" if model.has_modules else f"{model.installation}, and "
        size = "" if _is_here(better) else f" (a download of {model.megabytes} MB)"
        report(f"{_pitch(better)}; {install}add --ranker {better.name}{size}")


def _pitch(ranker: Plugin) -> str:
    return f"the ranker {ranker.name} {ranker.declares('RECOMMENDED')}"
