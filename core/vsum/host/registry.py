"""The plugins that are loaded for a run, and those that are switched on for one ranking."""

import os
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Self

from vsum.base.errors import UsageError, VsumError
from vsum.host.calls import HookCall, calls_of
from vsum.host.discovery import BrokenPlugin, Loader
from vsum.host.options import merge_options
from vsum.host.plugin import ALTERNATIVES, MEASURING, ON_DEMAND, WRITING, Plugin
from vsum.model.flags import ENGINE_FLAGS, Flag
from vsum.model.settings import Option, Options, Settings, split_weight


class Registry:
    """Every plugin that could be loaded, with the user's options. It never changes."""

    def __init__(self, settings: Settings) -> None:
        loader, self._found = Loader(), dict[str, Plugin]()
        self.broken: list[BrokenPlugin] = []
        self.disabled: list[Plugin] = []
        for found in loader.installed():
            if isinstance(found, BrokenPlugin):
                self.broken.append(found)
            elif found.name in settings.disable:
                self.disabled.append(found)
            else:
                self._found[found.name] = found
        for name in settings.plugin_files:
            if plugin := loader.file(name):
                self._found[name] = plugin
        self._configure(settings)

    def with_wishes(self, wishes: Options) -> Self:
        """Return a registry of the same plugins, with more values for the options that they add."""
        other = copy(self)
        other._configure(replace(self.settings, wishes={**self.settings.wishes, **wishes}))
        return other

    def find(self, name: str | None, hook: str | None = None) -> Plugin:
        """Return a plugin that has `hook`: the one named, or else the default."""
        kind, names = ALTERNATIVES.get(hook or "", "plugin"), self.names(hook)
        name = name or next((one for one in names if self.loaded[one].declares("DEFAULT")), "")
        if plugin := self.loaded.get(name):
            if name not in names:
                raise UsageError(f"{name} is not a {kind}: it has no {hook} marked @vsum.hookimpl")
            return plugin
        for broken in self.broken:
            if broken.name == name:
                raise VsumError(f"plugin {name} failed to load: {broken.reason}")
        self.require(name)
        for off in () if name or names else self.disabled:
            if hook in off.hooks:
                raise UsageError(f"the only {kind}, {off.name}, is switched off")
        missing = f"{kind} named {name!r}" if name else f"default {kind}"
        raise UsageError(f"there is no {missing}; choose from {', '.join(names)}, or a .py file")

    def require(self, name: str) -> None:
        """Refuse to go on if the user has switched a plugin off."""
        if name in self.settings.disable:
            raise UsageError(f"the plugin {name} is switched off")

    def names(self, hook: str | None = None) -> list[str]:
        """Return what `find` accepts for a hook."""
        return [name for name, plugin in self.loaded.items() if not hook or hook in plugin.hooks]

    def check_names(self) -> None:
        """Refuse settings that are meant for a plugin that is not there."""
        plugins = self.loaded.values()
        known = {one.name for some in (plugins, self.broken, self.disabled) for one in some}
        for name in self.settings.options.keys() - known:
            raise UsageError(f"options are set for {name!r}, but there is no such plugin")
        for name in {*self.settings.disable} - known:
            raise UsageError(f"there is no plugin named {name!r} to disable")
        added = {option.name for plugin in plugins for option in plugin.added_options}
        for name in self.settings.wishes.keys() - added:
            raise UnknownOption(f"no plugin that is switched on has the option {name!r}")

    def _configure(self, settings: Settings) -> None:
        self.settings = settings
        self.given: dict[str, Any] = {}
        """The values that were typed or configured for the options that plugins add."""
        plugins = {name: self._with_given(name, one) for name, one in self._found.items()}
        implied = {
            name: value
            for plugin in plugins.values()
            for option in plugin.added_options
            for name, value in option.implies.items()
            if plugin.options[option.name] and name not in self.given
        }
        lacking = tuple(one.name for one in self.disabled if one.hooks & MEASURING)
        self.loaded: dict[str, Plugin] = {}
        """By the name, or the file, that chooses it. Built-in plugins are first, and files last."""
        for name, plugin in plugins.items():
            own = {o.name: implied[o.name] for o in plugin.added_options if o.name in implied}
            self.loaded[name] = replace(plugin, options={**plugin.options, **own}, lacking=lacking)

    def _with_given(self, name: str, plugin: Plugin) -> Plugin:
        settings = self.settings
        # --set goes to a file of the same name, which is likely an installed plugin's next version.
        is_replaced = name in {Path(file).stem for file in settings.plugin_files}
        given = dict({} if is_replaced else settings.options.get(plugin.name, {}))
        for option in plugin.added_options:
            if option.name in settings.wishes:
                given[option.name] = _as_given(settings.wishes[option.name], option)
        options = dict(merge_options(plugin.name, plugin.options, given))
        for option in (one for one in plugin.added_options if one.name in given):
            self.given[option.name] = options[option.name] = _plain(options[option.name], option)
        return replace(plugin, options=options)


class UnknownOption(UsageError, TypeError):
    """To Python, this is an unexpected keyword argument."""


def _as_given(value: Any, option: Option) -> Any:
    """Unlike with `--set`, one value for a repeatable option is not split at its commas."""
    if value is False and not isinstance(option.default, bool):  # as from `--no-music`
        return option.default
    if not isinstance(option.default, tuple):
        return str(value) if isinstance(value, Path) else value
    return tuple(map(str, value if isinstance(value, list | tuple | set) else [value]))


def _plain(value: Any, option: Option) -> Any:
    if option.bare and isinstance(value, bool):
        return option.bare if value else None
    if option.is_file and value:
        paths = [value] if isinstance(value, str) else value
        paths = [str(Path(os.path.expanduser(str(one))).absolute()) for one in paths]  # noqa: PTH111
        return paths[0] if isinstance(value, str) else tuple(paths)
    return value


def added_options(settings: Settings, hooks: Sequence[str] = ()) -> list[Option]:
    """Return the options that plugins add, quickly enough for `--help`. `hooks` narrows them."""
    loader = Loader(mentioning="vsum_options")
    found = [*loader.installed(), *map(loader.file, settings.plugin_files)]
    plugins = (one for one in found if isinstance(one, Plugin))
    wanted = (one for one in plugins if not hooks or one.hooks.intersection(hooks))
    return [option for one in wanted for option in one.added_options]


def option_owners() -> dict[str, tuple[str, Option]]:
    """Return each option that an installed plugin adds, with the plugin's name, by its own name."""
    found = Loader(mentioning="vsum_options").installed()
    plugins = (one for one in found if isinstance(one, Plugin))
    return {option.name: (one.name, option) for one in plugins for option in one.added_options}


class Hooks:
    """The plugins that are switched on for one ranking, and the calls to them. It never changes."""

    def __init__(self, registry: Registry, rankers: Sequence[str]) -> None:
        settings, loaded = registry.settings, tuple(registry.loaded.values())
        weighted = [*map(split_weight, rankers)] or [("", 1.0)]
        ranking = [(registry.find(name, "vsum_rank"), weight) for name, weight in weighted]
        segmenter = registry.find(settings.segmenter, "vsum_segment")
        selector = registry.find(settings.selector, "vsum_select")
        chosen = {segmenter, selector, *dict(ranking), *map(registry.find, settings.plugins)}
        self.plugins = tuple(one for one in loaded if one in chosen or not one.is_alternative)
        self.of = cache(lambda hook: calls_of(hook, loaded if hook in ON_DEMAND else self.plugins))
        """Return the calls for a hook, in order."""
        self.segmenter = self.own(segmenter, "vsum_segment")[0]
        self.selector = self.own(selector, "vsum_select")[0]
        self.rankers = [(self.own(one, "vsum_rank")[0], weight) for one, weight in ranking]
        declared = [flag for plugin in self.plugins for flag in plugin.declares("FLAGS", ())]
        self.flags: dict[str, Flag] = {flag.name: flag for flag in (*declared, *ENGINE_FLAGS)}
        self.mild_flags = {name for name, flag in self.flags.items() if flag.mild}
        self.idle_flags = {name for name, flag in self.flags.items() if flag.idle}

    def own(self, plugin: Plugin, hook: str) -> list[HookCall]:
        """Return one plugin's call for a hook, if it has one."""
        return [call for call in self.of(hook) if call.plugin is plugin]

    def keys(self, *hooks: str) -> list[str | None]:
        """Return the cache key of every call for some hooks."""
        return [call.key for hook in hooks for call in self.of(hook)]

    @property
    def feature_keys(self) -> list[str | None]:
        """The cache keys of all that any feature may depend on, besides the footage."""
        return self.keys("vsum_features", "vsum_embed", "vsum_find_faces")

    @property
    def picking(self) -> list[Plugin]:
        """Every plugin that may have a say in what is picked."""
        return [plugin for plugin in self.plugins if plugin.implementations.keys() - WRITING]
