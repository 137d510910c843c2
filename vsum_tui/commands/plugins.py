"""`vsum plugins`: what is installed, and what failed to load."""

import click

from vsum.model.settings import Settings
from vsum_tui import options
from vsum_tui.console import Verbosity, say


@click.command()
@options.engine_options
def command(settings: Settings, verbosity: Verbosity) -> None:
    """Show each plugin, its hooks, options and origin, and why any failed to load."""
    from vsum.base.monitor import Monitor
    from vsum.host.calls import calls_of
    from vsum.host.registry import Registry

    registry = Registry(settings)
    rows = [(one, " ".join(sorted(one.implementations))) for one in registry.loaded.values()]
    rows += [(one, "switched off") for one in registry.disabled]
    width = max(map(len, [one.name for one, _ in rows] + [one.name for one in registry.broken]))
    for plugin, hooks in rows:
        say(f"{plugin.name:<{width}}  {plugin.origin}  {hooks}")
        added = {one.name: one for one in plugin.added_options}
        details = [f"--{name.replace('_', '-')}: {one.help}" for name, one in added.items()]
        details += [
            f"--set {plugin.name}.{key}={value}"
            for key, value in plugin.options.items()
            if key not in added
        ]
        details += [
            f"--format {one.name} ({' '.join(one.extensions)}): {one.description}"
            for call in calls_of("vsum_formats", [plugin])
            for one in call(Monitor())
        ]
        for detail in details:
            say(f"{'':<{width}}    {detail}")
    for broken in registry.broken:
        say(f"{broken.name:<{width}}  {broken.origin}  FAILED to load: {broken.reason}")
