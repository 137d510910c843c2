"""Finding plugins: those installed, and the files that the user names. Nothing else is loaded."""

import hashlib
import os
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from importlib.metadata import EntryPoint, distributions
from pathlib import Path
from types import ModuleType

import pluggy

from vsum import hookspecs
from vsum.errors import UsageError, VsumError
from vsum.monitor import Monitor
from vsum.options import merge_options
from vsum.output import Format
from vsum.plugin import ALTERNATIVES, OWN_DISTRIBUTION, Plugin, describe
from vsum.settings import Settings

HOOKS = tuple(name for name in vars(hookspecs) if name.startswith("vsum_"))
WRITING = {"vsum_formats", "vsum_write"}


@dataclass(frozen=True)
class Broken:
    """An installed plugin that could not be loaded."""

    name: str
    origin: str
    reason: str


def split_weight(ranker: str) -> tuple[str, float]:
    """Read `NAME` or `NAME=WEIGHT`."""
    name, equals, weight = ranker.rpartition("=")
    if not equals or ranker.endswith(".py"):
        return ranker, 1.0
    try:
        if 0 < float(weight) < float("inf"):
            return name, float(weight)
    except ValueError:
        pass
    raise UsageError(f"the weight of the ranker {name} must be a number above zero, not {weight!r}")


class Registry:
    """The plugins of one engine."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.loaded: dict[str, Plugin] = {}
        self.broken: list[Broken] = []
        self._chosen: set[Plugin] = set()
        self._manager = pluggy.PluginManager("vsum")
        self._manager.add_hookspecs(hookspecs)
        self._load_installed()
        for name in settings.plugins:
            self.choose(name)

    def choose(self, name: str, hook: str | None = None) -> Plugin:
        """Switch on a plugin, by name or as a `.py` file, and make sure that it has `hook`."""
        kind = ALTERNATIVES.get(hook or "", "plugin")
        if name.endswith(".py") and name not in self.loaded:
            self._load_file(name)
        if plugin := self.loaded.get(name):
            if hook and hook not in plugin.hooks:
                raise UsageError(f"{name} is not a {kind}: it has no {hook} marked @vsum.hookimpl")
            self._chosen.add(plugin)
            return plugin
        for broken in self.broken:
            if broken.name == name:
                raise VsumError(f"plugin {name} failed to load: {broken.reason}")
        known = ", ".join(self.names(hook))
        raise UsageError(f"there is no {kind} named {name!r}; choose from {known}, or a .py file")

    def names(self, hook: str | None = None) -> list[str]:
        """Return what `choose` accepts for a hook."""
        return [name for name, plugin in self.loaded.items() if not hook or hook in plugin.hooks]

    def active(self, hook: str) -> list[Plugin]:
        """Return the plugins that run for a hook, the built-in ones first."""
        return [
            plugin
            for plugin in self.loaded.values()
            if hook in plugin.hooks and (plugin in self._chosen or not plugin.is_alternative)
        ]

    def analysing(self) -> list[Plugin]:
        """Return every plugin that may have a say in what is picked."""
        running = (plugin for hook in HOOKS if hook not in WRITING for plugin in self.active(hook))
        return list(dict.fromkeys(running))

    def _load_installed(self) -> None:
        settings = self.settings
        named = [*settings.plugins, settings.segmenter, settings.selector]
        named += [split_weight(ranker)[0] for ranker in settings.rankers]
        files = {Path(name).stem for name in named if name.endswith(".py")}
        found = sorted(_installed(), key=lambda row: (row[0] != OWN_DISTRIBUTION, row[2].name))
        for distribution, version, entry in found:
            name, origin = entry.name, f"{distribution} {version}"
            try:
                if name in self.loaded:
                    raise VsumError(f"{self.loaded[name].origin} has a plugin of that name")
                module = entry.load()
                file = getattr(module, "__file__", None)
                text = Path(file).read_bytes() if file and Path(file).is_file() else b""
                plugin = self._checked(name, origin, module, version, text)
            except (Exception, SystemExit) as error:
                self.broken.append(Broken(name, origin, _reason(error)))
                continue
            # Options go to a file of the same name, which is likely its next version.
            self.loaded[name] = plugin if name in files else self._with_options(plugin)

    def _load_file(self, name: str) -> None:
        path = Path(os.path.expanduser(name)).absolute()  # noqa: PTH111 (it never raises)
        if not path.is_file():
            raise VsumError(f"{name}: no such plugin file")
        module_name = f"vsum_file_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
        module = sys.modules[module_name] = ModuleType(module_name)
        module.__file__ = str(path)
        try:
            # Not through the importer, which would leave bytecode beside the file.
            exec(compile(text := path.read_bytes(), str(path), "exec"), vars(module))
            plugin = self._checked(path.stem, str(path), module, None, text)
        except (Exception, SystemExit) as error:
            reason = _reason(error, str(path))
            raise VsumError(f"plugin {name} failed to load: {reason}") from error
        self.loaded[name] = self._with_options(plugin)

    def _with_options(self, plugin: Plugin) -> Plugin:
        given = self.settings.options.get(plugin.name, {})
        return replace(plugin, options=merge_options(plugin.name, plugin.options, given))

    def _checked(
        self, name: str, origin: str, module: object, version: str | None, text: bytes
    ) -> Plugin:
        """Refuse now what would otherwise be ignored, or fail in a run that never chose it."""
        try:
            self._manager.register(module, name)
            self._manager.check_pending()
            callers = self._manager.get_hookcallers(module) or ()
            hooks = {caller.name: one for caller in callers for one in caller.get_hookimpls()}
        except pluggy.PluginValidationError as error:
            raise VsumError(_mistake(error)) from error
        finally:
            if self._manager.is_registered(module):
                self._manager.unregister(module)
        for hook in HOOKS:
            if hook not in hooks and callable(getattr(module, hook, None)):
                raise VsumError(f"{hook} is not marked @vsum.hookimpl")
        if not hooks:
            raise VsumError("it has no function marked @vsum.hookimpl")
        if any(one.wrapper or one.hookwrapper for one in hooks.values()):
            raise VsumError("a hook cannot be a wrapper")
        if len(WRITING & hooks.keys()) == 1:
            raise VsumError("a writer needs both vsum_formats and vsum_write")
        if not isinstance(defaults := getattr(module, "OPTIONS", {}), Mapping):
            raise VsumError("its OPTIONS must be a dict")
        version, digest = getattr(module, "VERSION", version), hashlib.sha256(text).hexdigest()
        plugin = Plugin(name, origin, module, version, defaults, hooks, digest)
        if "vsum_formats" in hooks:
            formats = plugin.call("vsum_formats", Monitor())
            if not isinstance(formats, list | tuple) or not all(map(_is_format, formats)):
                raise VsumError('vsum_formats must return [vsum.Format("name", (".ext",), "...")]')
        return plugin


def _installed() -> Iterator[tuple[str, str, EntryPoint]]:
    """Yield each entry point with its distribution's name and version."""
    try:
        here = {"", ".", str(Path.cwd())} - {str(Path(__file__).parents[1])}
    except OSError:  # the working folder was deleted
        here = {"", "."}
    seen = set()
    # `python -c` and `python -m` put the working folder on the path, but nobody installed it.
    for distribution in distributions(path=[folder for folder in sys.path if folder not in here]):
        try:
            if not (entries := distribution.entry_points.select(group="vsum")):
                continue
            metadata = distribution.metadata
            name, version = metadata["Name"], metadata["Version"]
        except (KeyError, OSError, TypeError, ValueError):  # some package's metadata is damaged
            continue
        if name not in seen:
            seen.add(name)
            yield from ((name, version, entry) for entry in entries)


def _is_format(one: object) -> bool:
    return (
        isinstance(one, Format)
        and isinstance(one.name, str)
        and isinstance(one.extensions, tuple)
        and all(str(text).startswith(".") and str(text).lower() == text for text in one.extensions)
    )


def _mistake(error: pluggy.PluginValidationError) -> str:
    if unknown := re.search(r"unknown hook '(\w+)'", str(error)):
        close = "".join(f"; did you mean {one}?" for one in get_close_matches(unknown[1], HOOKS, 1))
        return f"there is no hook named {unknown[1]}{close}"
    return " ".join(str(error).split())


def _reason(error: BaseException, file: str | None = None) -> str:
    return str(error) if isinstance(error, VsumError) else describe(error, file)
