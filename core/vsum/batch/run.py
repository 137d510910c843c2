"""A whole batch: plan, run what is left to do, and account for every input."""

import os
import secrets
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from vsum.api import check_request
from vsum.base.errors import UsageError
from vsum.base.monitor import Monitor
from vsum.batch.cluster import run_on_cluster
from vsum.batch.job import Outcome, SharedSettings
from vsum.batch.ledger import Ledger
from vsum.batch.local import run_locally
from vsum.batch.plan import absolute_settings, plan, recipes
from vsum.engine import Engine
from vsum.inputs.files import footage_files
from vsum.model.settings import Request, Settings, WriteSettings


def run_batch(
    inputs: Sequence[Path],
    outputs: Path,
    request: Request,
    settings: Settings,
    writing: WriteSettings,
    *,
    each: bool = False,
    scheduler: str | None = None,
    monitor: Monitor | None = None,
    on_outcome: Callable[[Outcome], None] = lambda outcome: None,
) -> list[Outcome]:
    """Write a summary of each input, or with `each` of every file in it, into a folder.

    `writing.format` may name several formats, with commas. Returns an outcome for each input.
    """
    monitor, outputs = monitor or Monitor(), Path(os.path.realpath(outputs))
    given = list(map(_canonical, inputs))
    given = [path for path in given if path != outputs or footage_files([path])]  # `*` includes it
    if not given:
        raise UsageError("there is no input")
    paths = [one for path in given for one in (each and footage_files([path])) or [path]]
    paths = list(dict.fromkeys(paths))
    writing = replace(writing, media_root=_absolute_media_root(writing.media_root, given))
    with Engine(settings, monitor) as engine:
        check_request(engine, (), request)
        run = secrets.token_hex(8)
        shared = SharedSettings(run, outputs, request, absolute_settings(engine), writing)
        wanted = recipes(engine, shared)
        for chosen in wanted:
            engine.check_format(chosen)
        with Ledger(outputs).opened():
            jobs, known = plan(engine, shared, paths, wanted)
            for outcome in known:
                on_outcome(outcome)
            if scheduler and jobs:
                running = run_on_cluster(jobs, scheduler, settings.jobs or 1, monitor)
            else:
                running = run_locally(jobs, engine.jobs, monitor)
            sizes = {job.input: job.size + 1 for job in jobs}
            advance = monitor.meter("Summarizing", sum(sizes.values()))
            advance(0)
            with closing(running):
                for outcome in running:
                    known.append(outcome)
                    on_outcome(outcome)
                    advance(sizes[outcome.input])
    by_input = {outcome.input: outcome for outcome in known}
    return [by_input[path] for path in paths if path in by_input]


def _canonical(path: Path) -> Path:
    """Resolve links, but keep a linked file's own name: its target may have a meaningless one."""
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        return Path(os.path.realpath(path))
    return Path(os.path.realpath(path.parent), path.name)


def _absolute_media_root(media_root: str | None, inputs: Sequence[Path]) -> str | None:
    """Make a media root stand for the same folder in every job."""
    if not media_root:
        return None
    here, equals, there = media_root.partition("=")
    if equals and os.path.isdir(here := os.path.expanduser(here)):  # noqa: PTH111, PTH112
        return f"{os.path.realpath(here)}={there}"
    folders = [path if path.is_dir() else path.parent for path in inputs]
    return f"{os.path.commonpath(folders)}={media_root}"
