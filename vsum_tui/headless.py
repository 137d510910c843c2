"""Summarizing and writing without asking: `vsum INPUT -o OUT`."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from vsum.api import check_request, cut_list_among, make_summary
from vsum.base.errors import UsageError, VsumError
from vsum.base.times import format_time
from vsum.engine import Engine
from vsum.model.settings import Request, Settings, WriteSettings
from vsum.output.protection import is_protected
from vsum.output.summary import Summary
from vsum.output.writing import Written, check_destination, find_format, formats, write
from vsum.review import has_saved_review, resumed_summary
from vsum_tui.console import Verbosity, report, terminal_monitor
from vsum_tui.stdin import DASH, spooled
from vsum_tui.text import counted

Plans = list[tuple[Path | None, WriteSettings]]
"""Each destination, with its settings. Standard output has no path."""


def summarize_to(
    outputs: Sequence[Path],
    inputs: Sequence[Path],
    request: Request,
    settings: Settings,
    writing: WriteSettings,
    verbosity: Verbosity,
    resume: bool | None,
) -> None:
    stdout = sys.stdout
    if DASH in inputs:
        settings = replace(settings, cache=False)  # the temporary copy never comes back
    with terminal_monitor(verbosity) as monitor, Engine(settings, monitor) as engine:
        named = [Path("/dev/stdin") if path == DASH else path for path in inputs]
        protected = check_request(engine, named, request)
        plans = _plans(engine, outputs, writing)
        _check_plans(engine, plans, protected, stdout)
        for path, own in plans:
            chosen, _ = find_format(engine, path, own.format)
            if not resume and not cut_list_among(inputs):  # those have choices of their own
                engine.check_format(chosen)
            if path is None and stdout.isatty() and not chosen.links:
                raise UsageError("-o - would write video to the terminal; pipe it into a player")
            if DASH in inputs and chosen.links:
                monitor.notice(f"{path or '-'}: standard input has no path; put the real one in")
        with spooled(inputs) as paths:
            summary = summary_of(engine, paths, request, resume)
            _check_plans(engine, plans, summary.protected, stdout)  # now with a cut list's footage
            for path, own in plans:
                written = write(summary, path or stdout.buffer, own, engine, monitor)
                if not verbosity.quiet and (summary.picks or written.paths):
                    report(_outcome(summary, written), "written")


def summary_of(
    engine: Engine, inputs: Sequence[Path], request: Request, resume: bool | None
) -> Summary:
    """Propose afresh unless told to resume: a script's result must not depend on an old review."""
    if resume:
        return resumed_summary(engine, inputs, request)
    summary = make_summary(engine, inputs, request)
    with suppress(OSError, VsumError):  # only a courtesy
        if resume is None and not cut_list_among(inputs) and has_saved_review(summary.sources):
            engine.monitor.notice("this footage has a saved review, which --resume would use")
    return summary


def _check_plans(engine: Engine, plans: Plans, inputs: Sequence[Path], stdout: TextIO) -> None:
    for path, settings in plans:
        check_destination(engine, path, settings, inputs)
        with suppress(OSError):  # standard output has no file behind it
            file = None if path else Path(f"/dev/fd/{stdout.fileno()}")
            if file and file.is_file() and is_protected(file, inputs):
                raise VsumError("standard output is an input, and an input is never changed")


def _outcome(summary: Summary, written: Written) -> str:
    name = str(written.paths[0]) if written.paths else "standard output"
    if len(written.paths) > 1:
        name += f" and {len(written.paths) - 1} more"
    parts = counted(len(summary.picks), "segment")
    parts = counted(summary.event_count, "event") if summary.only_events else parts
    facts = f"{format_time(written.seconds)} in {parts}"
    return f"wrote {name}: {facts}" + (f"; {written.note}" if written.note else "")


def _plans(engine: Engine, outputs: Sequence[Path], writing: WriteSettings) -> Plans:
    if len({os.path.realpath(path) for path in outputs}) < len(outputs):
        raise UsageError("the same output is given twice")
    plans = []
    for output in outputs:
        path, own = None if output == DASH else output, writing
        if path and writing.format and len(outputs) > 1:  # --format is then for the unclear ones
            suffix = path.suffix.lower()
            claims = {one.name for one, _ in formats(engine) if suffix in one.extensions}
            if claims and writing.format not in claims:
                own = replace(writing, format=None)
        plans.append((path, own))
    return plans
