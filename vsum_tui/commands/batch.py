"""`vsum batch`: one summary for each file or folder."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vsum.base.errors import UsageError
from vsum.model.settings import Request, Settings, WriteSettings
from vsum_tui import options
from vsum_tui.console import Verbosity, report, say, terminal_monitor
from vsum_tui.plugin_options import SummaryCommand

if TYPE_CHECKING:
    from vsum.batch import Outcome


@click.command(cls=SummaryCommand)
@click.argument("inputs", nargs=-1, required=True, type=options.PATH, metavar="INPUT...")
@click.option(
    "-o", "--output", required=True, type=options.PATH, metavar="DIR", help="Where to write."
)
@click.option("--each", is_flag=True, help="Summarize every file in a folder by itself.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@options.request_options
@options.write_options
@options.engine_options
@options.period_options
def command(
    inputs: Sequence[Path],
    output: Path,
    each: bool,
    scheduler: str | None,
    as_json: bool,
    request: Request,
    writing: WriteSettings,
    settings: Settings,
    verbosity: Verbosity,
) -> int:
    """Write DIR/NAME-summary.mp4 for each file or folder.

    What is done and unchanged is skipped, so run it again to carry on. The exit status is 1 if any
    input failed.

    \b
      vsum batch 2024/* -o best                  one for each trip
      vsum batch clips --each -o best            one for each file, at any depth
      vsum batch *.mp4 --format mkv,png -o best  other formats, or several
    """
    from vsum.batch import run_batch

    if Path("-") in (*inputs, output):
        raise UsageError("a batch works on files and folders, not on - (a pipe)")

    def on_outcome(outcome: Outcome) -> None:
        if verbosity.quiet:
            return
        for text in outcome.notices:
            report(text if str(outcome.input) in text else f"{outcome.input}: {text}")
        if outcome.status == "failed":
            report(f"{outcome.input}: {outcome.error}", "failed")
        elif outcome.status == "written" and outcome.outputs:
            report(f"wrote {', '.join(map(str, outcome.outputs))}", "written")

    with terminal_monitor(verbosity) as monitor:
        outcomes = run_batch(
            inputs,
            output,
            request,
            settings,
            writing,
            each=each,
            scheduler=scheduler,
            monitor=monitor,
            on_outcome=on_outcome,
        )
    counts = Counter(outcome.status for outcome in outcomes)
    totals = {status: counts[status] for status in ("written", "skipped", "failed")}
    if as_json:
        rows = [asdict(outcome) for outcome in outcomes]
        click.echo(json.dumps({"format": 1, **totals, "inputs": rows}, indent=2, default=str))
    else:
        for outcome in outcomes:
            if outcome.error:
                say(f"failed: {outcome.input}: {outcome.error}")
        say(", ".join(f"{count} {status}" for status, count in totals.items()))
    return 1 if counts["failed"] else 0
