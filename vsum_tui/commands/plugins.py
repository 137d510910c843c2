"""`vsum plugins`: what is installed, and what failed to load."""

import click

from vsum.settings import Settings
from vsum_tui import options
from vsum_tui.console import Verbosity, say


@click.command()
@options.engine_options
def command(settings: Settings, verbosity: Verbosity) -> None:
    """Show each plugin, its hooks, options and origin, and why any failed to load."""
    from vsum.registry import Registry, split_weight
    from vsum.writing import formats

    registry = Registry(settings)
    chosen = (
        settings.segmenter,
        settings.selector,
        *(split_weight(r)[0] for r in settings.rankers),
    )
    for name in chosen:
        if name.endswith(".py"):
            registry.choose(name)
    written = formats(registry)
    names = [one.name for one in registry.loaded.values()] + [one.name for one in registry.broken]
    width = max(map(len, names), default=0)
    for plugin in registry.loaded.values():
        say(f"{plugin.name:<{width}}  {plugin.origin}  {' '.join(sorted(plugin.hooks))}")
        details = [f"--set {plugin.name}.{key}={value}" for key, value in plugin.options.items()]
        details += [
            f"--format {one.name} ({' '.join(one.extensions)}): {one.description}"
            for one, owner in written
            if owner is plugin
        ]
        for detail in details:
            say(f"{'':<{width}}    {detail}")
    for broken in registry.broken:
        say(f"{broken.name:<{width}}  {broken.origin}  FAILED to load: {broken.reason}")
