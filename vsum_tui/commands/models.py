"""`vsum models`: the pretrained models that plugins need."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from vsum.base.errors import UsageError
from vsum.model.settings import Settings
from vsum_tui import options
from vsum_tui.console import Verbosity, say, terminal_monitor

if TYPE_CHECKING:
    from vsum import Pretrained


@click.command()
@click.argument("action", type=click.Choice(["get", "remove"]), required=False)
@click.argument("names", nargs=-1, metavar="[NAME]...")
@options.engine_options
def command(
    action: str | None, names: tuple[str, ...], settings: Settings, verbosity: Verbosity
) -> None:
    """List the pretrained models, or get or remove those that are named."""
    from vsum.host.registry import Registry

    registry = Registry(settings)
    plugins = [*registry.disabled, *registry.loaded.values()]
    declared = {one.name: one for plugin in plugins for one in plugin.declares("MODELS", ())}
    models: dict[str, Pretrained] = dict(sorted(declared.items()))
    if not action:
        chosen = {
            f"{one.name}.{key}": value for one in plugins for key, value in one.options.items()
        }
        _print_table([_row(model, chosen.get(model.option, "")) for model in models.values()])
        return
    unknown = [name for name in names if name not in models]
    if unknown or not names:
        wrong = (
            f"there is no model named {unknown[0]!r}" if unknown else f"name a model to {action}"
        )
        raise UsageError(f"{wrong}; choose from {', '.join(models)}")
    for model in map(models.__getitem__, dict.fromkeys(names)):
        if action == "remove":
            say(f"{model.name}: {'removed' if model.remove() else 'was not here'}")
            continue
        with terminal_monitor(verbosity) as monitor:
            folder = model.get(monitor)
        say(f"{model.name}: here, in {folder}")


def _row(model: Pretrained, chosen: str) -> tuple[str, ...]:
    if not model.has_modules:
        state = f"no: first {model.installation}"
    elif model.missing(folder := model.folder(chosen)):
        state = f"no: not in {folder}" if chosen else f"no: vsum models get {model.name}"
    else:
        state = f"yes: {folder}"
    return model.name, model.purpose, f"{model.megabytes} MB", model.licence, state


def _print_table(rows: list[tuple[str, ...]]) -> None:
    rows = [("name", "for", "size", "licence", "here"), *rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        say("  ".join(map(str.ljust, row, widths)).rstrip())
