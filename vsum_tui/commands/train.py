"""`vsum train`: fit a ranker to labels, or rebuild the shipped models."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from vsum.base.errors import UsageError
from vsum.base.monitor import Monitor
from vsum.model.settings import Settings
from vsum_tui import options
from vsum_tui.console import Verbosity, say, terminal_monitor

SHIPPED_RANKERS = ("default", "paper", "semantic")


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=options.PATH, metavar="DIR...")
@click.option(
    "-o", "--output", required=True, type=options.PATH, metavar="MODEL", help="The file to write."
)
@click.option("-y", "overwrite", is_flag=True, help="Replace an existing MODEL.")
@click.option(
    "--shipped",
    is_flag=True,
    help="Rebuild all of vsum's own models from DIR/aesthetics and DIR/tvsum. MODEL is a folder.",
)
@options.engine_options
def command(
    inputs: Sequence[Path],
    output: Path,
    overwrite: bool,
    shipped: bool,
    settings: Settings,
    verbosity: Verbosity,
) -> None:
    """Train the chosen ranker. Use the result with --model MODEL.

    DIR holds videos, each with NAME.csv (start, end, score) or NAME.npz beside it, or reviewed cut
    lists. A cut list may also be given by name.
    """
    from vsum.host.model_files import save_model
    from vsum.output.protection import guard

    if shipped and len(inputs) > 1:
        raise UsageError("--shipped takes one DIR, which holds the folders aesthetics and tvsum")
    if not shipped and len(settings.rankers) > 1:
        raise UsageError("a model belongs to one ranker: give --ranker once")
    if shipped:
        output.mkdir(exist_ok=True)
    paths = [output / f"{n}.json" for n in (*SHIPPED_RANKERS, "picture")] if shipped else [output]
    for path in paths:
        guard(path, inputs, overwrite=overwrite)
    with terminal_monitor(verbosity) as monitor:
        if shipped:
            models = _shipped_models(inputs[0], settings, monitor, paths)
        else:
            models = _models(inputs, settings, monitor, paths)
    for path, (name, model) in zip(paths, models.items(), strict=True):
        save_model(path, name, model)
        say(str(path))


def _models(
    inputs: Sequence[Path], settings: Settings, monitor: Monitor, outputs: Sequence[Path]
) -> dict[str, Mapping[str, Any]]:
    from vsum.engine import Engine
    from vsum.evaluation.examples import find_examples
    from vsum.evaluation.training import train_chosen

    with Engine(replace(settings, model=None), monitor) as engine:
        return train_chosen(engine, find_examples(engine, inputs), outputs)


def _shipped_models(
    folder: Path, settings: Settings, monitor: Monitor, outputs: Sequence[Path]
) -> dict[str, Mapping[str, Any]]:
    """Train aesthetics first, as `paper` reads it. Only the user's paths and cores count."""
    from vsum_plugins.features.picture.photos import train_on_photos

    aesthetics = train_on_photos(folder / "aesthetics")
    own = {name: dict(settings.options.get(name, {})) for name in ("semantic", "search")}
    own["semantic"]["search"], own["picture"] = True, {"model": aesthetics}
    plain = Settings(SHIPPED_RANKERS, options=own, jobs=settings.jobs, cache=settings.cache)
    return _models([folder / "tvsum"], plain, monitor, outputs) | {"picture": aesthetics}
