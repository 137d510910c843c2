"""Progress and notices on standard error: a bar for people, or JSON lines for scripts."""

import json
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from typing import NamedTuple

import click

from vsum.base.monitor import Monitor
from vsum_tui.text import printable

JSON_STEP = 0.01
reporting_json = threading.Event()
"""Set by `--progress json`, for the rest of the run: the last error line must be JSON too."""


class Verbosity(NamedTuple):
    quiet: bool = False
    verbose: bool = False
    progress: str = "bar"


def report(text: str, event: str = "notice") -> None:
    """Write one line to standard error, in the form that `--progress` asked for."""
    with suppress(OSError):  # the terminal may be gone
        if reporting_json.is_set():
            _emit(event=event, message=text)
        else:
            sys.stderr.write(f"vsum: {printable(text)}\n")


def say(text: str) -> None:
    """Write one line of a result to standard output."""
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(printable(text).encode(encoding, "backslashreplace").decode(encoding))


@contextmanager
def terminal_monitor(verbosity: Verbosity) -> Iterator[Monitor]:
    """Meanwhile, what a plugin prints goes to standard error, where it cannot spoil a result."""
    on_progress, is_quiet = None, verbosity.quiet
    with ExitStack() as stack:
        if verbosity.progress == "json":
            on_progress = _json_progress()
        elif verbosity.verbose and not is_quiet:
            on_progress = _stage_log()
        elif verbosity.progress == "bar" and not is_quiet and sys.stderr.isatty():
            on_progress = stack.enter_context(_bar())
        with redirect_stdout(sys.stderr):
            yield Monitor(on_progress, None if is_quiet else report)


def _emit(**fields: object) -> None:
    sys.stderr.write(json.dumps(fields) + "\n")
    sys.stderr.flush()


def _json_progress() -> Callable[[str, float], None]:
    last, began = ("", 0.0), time.monotonic()

    def on_progress(stage: str, share: float) -> None:
        nonlocal last
        if stage != last[0] or abs(share - last[1]) >= JSON_STEP or share == 1 > last[1]:
            last, elapsed = (stage, share), round(time.monotonic() - began, 2)
            _emit(event="progress", stage=stage.lower(), done=round(share, 3), elapsed=elapsed)

    return on_progress


def _stage_log() -> Callable[[str, float], None]:
    current, began = "", time.monotonic()

    def on_progress(stage: str, share: float) -> None:
        nonlocal current
        if stage != current:
            current = stage
            report(f"{time.monotonic() - began:6.2f} s  {stage}")

    return on_progress


@contextmanager
def _bar() -> Iterator[Callable[[str, float], None]]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description:<11}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(compact=True),
        progress.TextColumn("left"),
    )
    console = Console(stderr=True, soft_wrap=True)
    bar = progress.Progress(*columns, console=console, transient=True, redirect_stdout=False)
    task, lock = bar.add_task("Opening", total=None), threading.Lock()

    def on_progress(stage: str, share: float) -> None:
        with lock:
            if (name := printable(stage)) != bar.tasks[0].description:
                bar.reset(task, description=name, total=1.0)
            bar.update(task, completed=share, total=1.0)

    with bar:
        yield on_progress
