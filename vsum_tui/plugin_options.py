"""The options that plugins add to the commands that propose a summary."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

import click

from vsum.base.errors import VsumError
from vsum.model.settings import Option, Settings
from vsum_tui.config import load_config
from vsum_tui.help_groups import write_groups

_PREFIX, _OFF = "plugin_option_", "_switched_OFF"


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
            added = _added(self, args, known)
            self.params[after:after] = [one for option in added for one in _parameters(option)]
            args = _with_bare_values(args, added)
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_groups(self, ctx, formatter)


class FindCommand(SummaryCommand):
    follows, hooks = "as_json", ("vsum_open", "vsum_find", "vsum_tracks")


def take_wishes(values: dict[str, Any]) -> dict[str, Any]:
    """Remove the plugins' options from a command's values. Return those that were given."""
    added = {name: values.pop(name) for name in list(values) if name.startswith(_PREFIX)}
    given = {n.removeprefix(_PREFIX): one for n, one in added.items() if one not in (None, ())}
    off = {name.removesuffix(_OFF): False for name in given if name.endswith(_OFF)}
    return {name: value for name, value in given.items() if not name.endswith(_OFF)} | off


def _added(command: SummaryCommand, args: list[str], known: set[str]) -> list[Option]:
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
    settings = Settings(tuple(named("rankers", "ranker")), plugins=files)
    options = {_flag(one): one for one in added_options(settings, command.hooks)}
    return [one for flag, one in options.items() if flag not in known | {"--help"}]


def _flag(option: Option) -> str:
    return "--" + option.name.replace("_", "-")


def _parameters(option: Option) -> Iterator[click.Option]:
    """Each also has a hidden opposite, to overrule the config file, a cut list or another one."""
    flag, name, is_switch = _flag(option), _PREFIX + option.name, isinstance(option.default, bool)
    yield click.Option(
        [flag, name],
        help=option.help,
        metavar=option.metavar,
        multiple=isinstance(option.default, tuple),
        is_flag=is_switch or None,
        default=None,
    )
    yield click.Option([f"--no{flag[1:]}", name + _OFF], is_flag=True, default=None, hidden=True)


def _with_bare_values(args: list[str], options: list[Option]) -> list[str]:
    """Fill in the values that were left out, so that an input after one is not taken for it."""
    bare, result = {_flag(one): one.bare for one in options if one.bare}, list(args)
    for place, (word, after) in enumerate(pairwise([*args, ""])):
        if word == "--":
            break
        if word in bare and (not after[:1].isdigit() or os.path.lexists(after)):
            result[place] = f"{word}={bare[word]}"
    return result
