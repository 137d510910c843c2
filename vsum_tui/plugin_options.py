"""The options that plugins add to the commands that propose a summary."""

from contextlib import suppress
from typing import Any

import click

from vsum.base.errors import VsumError
from vsum.model.settings import Settings
from vsum_tui.config import load_config

_PREFIX = "plugin_option_"


class SummaryCommand(click.Command):
    """Loads plugins before parsing only where needed: for help, or for an unknown option."""

    follows = "drop"
    """The option after which they are listed."""
    hooks: tuple[str, ...] = ()
    """If there are any, only the plugins with one of these add options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        self.params = [one for one in self.params if not str(one.name).startswith(_PREFIX)]
        known = {name for one in self.params for name in (*one.opts, *one.secondary_opts)}
        typed = {word.partition("=")[0] for word in args if word[:2] == "--" or word == "-h"}
        if ctx.resilient_parsing or typed - known:
            after = next(n for n, one in enumerate(self.params) if one.name == self.follows) + 1
            self.params[after:after] = _added(self, args, known)
        return super().parse_args(ctx, args)


class FindCommand(SummaryCommand):
    follows, hooks = "as_json", ("vsum_find", "vsum_tracks")


def take_wishes(values: dict[str, Any]) -> dict[str, Any]:
    """Remove the plugins' options from a command's values. Return those that were given."""
    added = {name: values.pop(name) for name in list(values) if name.startswith(_PREFIX)}
    return {n.removeprefix(_PREFIX): one for n, one in added.items() if one not in (None, ())}


def _added(command: SummaryCommand, args: list[str], known: set[str]) -> list[click.Option]:
    from vsum.host.registry import added_options

    # Click keeps the help option that it makes for the first context, so that needs the settings.
    lenient = click.Context(
        command, ignore_unknown_options=True, resilient_parsing=True, **command.context_settings
    )
    typed, config = command.make_parser(lenient).parse_args(list(args))[0], {}
    with suppress(VsumError):  # the run itself reports this, and help needs no config
        config = dict(load_config())

    def named(option: str, key: str) -> list[str]:
        values = typed.get(option), config.get(key)
        several = [[one] if isinstance(one, str) else one for one in values]
        return [name for one in several if isinstance(one, list | tuple) for name in one]

    files = tuple(name for key in ("plugins", "segmenter", "selector") for name in named(key, key))
    options = {}
    for one in added_options(
        Settings(tuple(named("rankers", "ranker")), plugins=files), command.hooks
    ):
        if (flag := "--" + one.name.replace("_", "-")) not in known | {"--help"}:
            options[flag] = click.Option(
                [flag, _PREFIX + one.name],
                help=one.help,
                metavar=one.metavar,
                multiple=isinstance(one.default, tuple),
                is_flag=isinstance(one.default, bool) or None,
                default=None,
            )
    return list(options.values())
