"""`vsum list`: print the segments."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vsum.base.times import format_time
from vsum.model.settings import Request, Settings
from vsum_tui import options
from vsum_tui.console import Verbosity, say, terminal_monitor
from vsum_tui.plugin_options import SummaryCommand
from vsum_tui.stdin import spooled
from vsum_tui.text import counted

if TYPE_CHECKING:
    from vsum.output.summary import Summary


@click.command(cls=SummaryCommand)
@click.argument("inputs", nargs=-1, required=True, type=options.PATH, metavar="INPUT...")
@click.option("--json", "as_json", is_flag=True, help="Print the cut list, not a table.")
@options.request_options
@options.resume_option
@options.engine_options
@options.period_options
def command(
    inputs: Sequence[Path],
    as_json: bool,
    request: Request,
    resume: bool | None,
    settings: Settings,
    verbosity: Verbosity,
) -> None:
    """Print every segment: whether it is picked, its score, why, and what it shows and says."""
    from vsum.cutlists.json_list import cut_list_text
    from vsum.engine import Engine
    from vsum.model.descriptions import Descriptions
    from vsum.model.transcripts import Transcripts
    from vsum.scoring.ranking import explain
    from vsum_tui.headless import summary_of

    with (
        terminal_monitor(verbosity) as monitor,
        Engine(settings, monitor) as engine,
        spooled(inputs) as paths,
    ):
        summary = summary_of(engine, paths, request, resume)
        reasons = explain(summary.segments)
        words = list(map(Transcripts(summary.sources).of, summary.segments))
        shows = list(map(Descriptions(summary.sources).of, summary.segments))
    if as_json:
        sys.stdout.buffer.write(cut_list_text(summary, reasons, words=words, shows=shows).encode())
        return
    for line in _table(summary, reasons, words, shows):
        say(line)


def _table(
    summary: Summary, reasons: Sequence[str], words: Sequence[str], shows: Sequence[str]
) -> Iterator[str]:
    yield f"{'#':>5}  in  {'start':>9}  {'end':>9}  length  score  why"
    source = None
    for number, (segment, reason) in enumerate(zip(summary.segments, reasons, strict=True), 1):
        if summary.only_events and not segment.event and not segment.included:
            continue
        if len(summary.sources) > 1 and segment.source is not source:
            yield str((source := segment.source).path)
        times = f"{format_time(segment.start):>9}  {format_time(segment.end):>9}"
        why = f"rejected: {', '.join(segment.flags)}" if segment.flags else reason
        figures = f"{segment.duration:6.1f}  {segment.score:5.2f}"
        if segment.pinned:
            why = "kept" if segment.included else "dropped"
        if segment.event:
            why = "; ".join(filter(None, [f"event {segment.event}", segment.clock, why]))
        mark = "*" if segment.included else " "
        if shown := shows[number - 1]:
            why = f"{why}  [{shown}]".lstrip()
        if said := words[number - 1]:
            why = f'{why}  "{said}"'.lstrip()
        yield f"{number:5}   {mark}  {times}  {figures}  {why}".rstrip()
    used, budget = format_time(summary.duration), format_time(summary.length)
    if summary.only_events:
        yield f"{counted(summary.event_count, 'event')}: {used}"
        return
    yield f"{len(summary.picks)} of {len(summary.segments)} segments picked: {used} of {budget}"
