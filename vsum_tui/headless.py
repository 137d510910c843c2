"""Summarizing and writing without asking: `vsum INPUT -o OUT`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from vsum.api import make_summary
from vsum.engine import Engine
from vsum.errors import UsageError
from vsum.inputs import footage_files
from vsum.registry import Registry
from vsum.settings import Request, Settings, WriteSettings
from vsum.times import format_time
from vsum.writing import check_destination, find_format, formats, write
from vsum_tui.console import Verbosity, report, terminal_monitor
from vsum_tui.stdin import DASH, spooled


def summarize_to(
    outputs: Sequence[Path],
    inputs: Sequence[Path],
    request: Request,
    settings: Settings,
    writing: WriteSettings,
    verbosity: Verbosity,
    resume: bool | None,
) -> None:
    if DASH in inputs:
        settings = replace(settings, cache=False)  # the temporary copy never comes back
    with terminal_monitor(verbosity) as monitor, Engine(settings, monitor) as engine:
        named = [path for path in inputs if path != DASH]
        plans = _checked(engine.registry, outputs, writing, [*named, *footage_files(named)])
        with spooled(inputs) as paths:
            summary = make_summary(engine, paths, request)
            for path, own in plans:
                check_destination(engine.registry, path, own, [one.path for one in summary.sources])
            for path, own in plans:
                written = write(summary, path or sys.stdout.buffer, own, engine.registry, monitor)
                if DASH in inputs and find_format(engine.registry, path, own.format)[0].links:
                    monitor.notice(
                        f"{path or '-'}: standard input has no path; put the real one in"
                    )
                count = len(summary.picks)
                facts = f"{format_time(summary.duration)} in {count} segment{'s' * (count != 1)}"
                several = len(written.paths) > 1
                name = f"{len(written.paths)} files like {written.paths[0]}" if several else path
                if not verbosity.quiet:
                    note = f"; {written.note}" if written.note else ""
                    report(f"wrote {name or 'standard output'}: {facts}{note}", "written")


def _checked(
    registry: Registry, outputs: Sequence[Path], writing: WriteSettings, inputs: Sequence[Path]
) -> list[tuple[Path | None, WriteSettings]]:
    """Return each destination with its settings, having refused any that could not be written."""
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise UsageError("the same output is given twice")
    plans = []
    for output in outputs:
        path, own = None if output == DASH else output, writing
        if path and writing.format and len(outputs) > 1:  # --format is then for the unclear ones
            claims = {
                one.name for one, _ in formats(registry) if path.suffix.lower() in one.extensions
            }
            if claims and writing.format not in claims:
                own = replace(writing, format=None)
        check_destination(registry, path, own, inputs)
        if (
            path is None
            and sys.stdout.isatty()
            and not find_format(registry, None, own.format)[0].links
        ):
            raise UsageError("-o - would write video to the terminal; pipe it into a player")
        plans.append((path, own))
    return plans
