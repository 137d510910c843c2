"""`vsum INPUT...`: review in the terminal or, with -o, write at once."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from vsum.base.errors import UsageError
from vsum.base.version import __version__
from vsum.model.settings import Request, Settings, WriteSettings
from vsum_tui import options
from vsum_tui.console import Verbosity
from vsum_tui.plugin_options import SummaryCommand


@click.command(cls=SummaryCommand)
@click.argument("inputs", nargs=-1, type=options.PATH, metavar="INPUT...")
@options.output_option
@options.request_options
@options.resume_option
@options.write_options
@options.engine_options
@options.period_options
@click.version_option(__version__, message="vsum %(version)s")
def command(**choices: Any) -> None:
    """Turn raw footage into a short video.

    INPUT is video files, folders of them, - for standard input, or one cut list.

    \b
      vsum ski.mp4                     review the segments, then write
      vsum trip/ -t 2m -o trip.mp4     write two minutes without asking
      vsum ski.mp4 -o ski.json         write a cut list to edit...
      vsum ski.json -o best.mp4        ...and then exactly what it says
    """
    summarize(**choices)


def summarize(
    inputs: Sequence[Path],
    outputs: Sequence[Path],
    request: Request,
    resume: bool | None,
    writing: WriteSettings,
    settings: Settings,
    verbosity: Verbosity,
) -> None:
    if not outputs:
        require_terminal()
        if Path("-") in inputs:
            raise UsageError("footage on standard input cannot be reviewed; add -o OUT")
    from vsum_tui.recommendation import recommending

    with recommending(inputs, settings, verbosity, reviews=not outputs) as chosen:
        if outputs:
            from vsum_tui.headless import summarize_to

            summarize_to(outputs, inputs, request, chosen, writing, verbosity, resume)
        else:
            from vsum_tui.app import run_app

            run_app(inputs, request, chosen, writing, resume=resume is not False)


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("there is no terminal to review in; add -o OUT to write without asking")
