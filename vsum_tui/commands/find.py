"""`vsum find`: list the moments that show something, or that plugins' options ask for."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from vsum.base.errors import UsageError
from vsum.base.times import format_time
from vsum.model.settings import Settings
from vsum_tui import options
from vsum_tui.console import Verbosity, say, terminal_monitor
from vsum_tui.plugin_options import FindCommand
from vsum_tui.stdin import spooled

NOTHING_FOUND = 1
EXAMPLE = 'vsum find "dog jumping" trip/'


@click.command(cls=FindCommand)
@click.argument("inputs", nargs=-1, type=click.Path(readable=False), metavar="TEXT INPUT...")
@click.option("--json", "as_json", is_flag=True, help="Print a cut list of them, not a table.")
@options.engine_options
@options.period_options
def command(inputs: Sequence[str], as_json: bool, settings: Settings, verbosity: Verbosity) -> int:
    """List the moments that show TEXT, best first. Exit with 1 if there is none.

    TEXT may be left out if an option says what to find. With both, a moment must meet both.
    """
    from vsum.api import find_moments
    from vsum.cutlists.json_list import cut_list_text
    from vsum.engine import Engine
    from vsum.model.descriptions import Descriptions
    from vsum.model.transcripts import Transcripts
    from vsum.picking.finding import is_asked

    with terminal_monitor(verbosity) as monitor, Engine(settings, monitor) as engine:
        text, names = _divided(inputs, is_text_optional=is_asked(engine))
        with spooled(list(map(Path, names))) as paths:
            moments = find_moments(engine, text, paths)
            sources = list({one.source.number: one.source for one in moments.segments}.values())
            words = list(map(Transcripts(sources).of, moments.segments))
            shows = list(map(Descriptions(sources).of, moments.segments))
    if as_json:
        sys.stdout.buffer.write(cut_list_text(moments, words=words, shows=shows).encode())
    else:
        for one, *about in zip(moments.segments, shows, words, strict=True):
            file = f"{one.source.path}@" * (len(moments.sources) > 1)
            times = f"{format_time(one.start)}-{format_time(one.end)}"
            shown, said = f"[{about[0]}]" * bool(about[0]), about[1]
            say("  ".join(filter(None, [file + times, f"{one.score:.2f}", shown, said])))
    return 0 if moments.segments else NOTHING_FOUND


def _divided(words: Sequence[str], *, is_text_optional: bool) -> tuple[str | None, Sequence[str]]:
    """Tell TEXT from the inputs. A plain word is TEXT even if a folder has that name."""
    if not words:
        raise UsageError(f"say what to find, and where, as in {EXAMPLE}")
    first, *rest = words
    exists = first == "-" or os.path.lexists(first)
    if is_text_optional:
        return (None, words) if exists or not rest or _is_like_path(first) else (first, rest)
    if not rest and not exists:
        raise UsageError(f"say where to look for {first!r}, as in {EXAMPLE}")
    if not rest or (exists and _is_like_path(first)):
        raise UsageError(f"{first}: is an input; say first what to find, as in {EXAMPLE}")
    if rest[1:] and not (os.path.lexists(rest[0]) or _is_like_path(rest[0])):
        raise UsageError(f"{rest[0]}: no such file; put TEXT in quotes, as in {EXAMPLE}")
    return first, rest


def _is_like_path(word: str) -> bool:
    return os.sep in word or word in ("-", ".", "..") or Path(word).suffix[1:].isalnum()
