"""`vsum find`: list the moments that plugins find."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vsum.base.errors import UsageError
from vsum.base.times import format_time
from vsum.model.settings import Settings
from vsum_tui import options
from vsum_tui.console import Verbosity, say, terminal_monitor
from vsum_tui.plugin_options import FindCommand
from vsum_tui.stdin import spooled

if TYPE_CHECKING:
    from vsum.engine import Engine

NOTHING_FOUND = 1


@click.command(cls=FindCommand)
@click.argument("inputs", nargs=-1, required=True, type=options.PATH, metavar="INPUT...")
@click.option("--json", "as_json", is_flag=True, help="Print a cut list of them, not a table.")
@options.engine_options
def command(inputs: Sequence[Path], as_json: bool, settings: Settings, verbosity: Verbosity) -> int:
    """List the moments that an option asks for, best first. Exit with 1 if there is none."""
    from vsum.api import open_list
    from vsum.cutlists.json_list import cut_list_text
    from vsum.engine import Engine
    from vsum.model.cut_list import CutList
    from vsum.model.transcripts import Transcripts
    from vsum.picking.finding import find

    with (
        terminal_monitor(verbosity) as monitor,
        Engine(settings, monitor) as engine,
        spooled(inputs) as paths,
    ):
        _require_question(engine)
        given = tuple(engine.files)
        sources = listed.sources if (listed := open_list(engine, paths)) else engine.open(paths)
        found = sorted(find(engine, sources), key=lambda one: -one.score)
        words = list(map(Transcripts(sources).of, found))
    if as_json:
        moments = CutList(tuple(sources), sum(one.duration for one in found), tuple(found), given)
        sys.stdout.buffer.write(cut_list_text(moments, words=words).encode())
    else:
        for one, text in zip(found, words, strict=True):
            file = f"{one.source.path}@" * (len(sources) > 1)
            times = f"{format_time(one.start)}-{format_time(one.end)}"
            say(f"{file}{times}  {one.score:.2f}  {text}".rstrip())
    return 0 if found else NOTHING_FOUND


def _require_question(engine: Engine) -> None:
    added = [one for call in engine.hooks.of("vsum_find") for one in call.plugin.added_options]
    if not any(one.name in engine.settings.wishes for one in added):
        ways = " or ".join(f"--{one.name.replace('_', '-')} {one.metavar}" for one in added)
        advice = f"say what to find with {ways}" if ways else "no plugin that finds is switched on"
        raise UsageError(f"nothing can search the pictures; {advice}")
