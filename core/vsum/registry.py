"""Finding plugins: those installed, and the files that the user names. Nothing else is loaded."""

import hashlib
import importlib.util
import sys
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path

import pluggy

from vsum import hookspecs
from vsum.errors import UsageError, VsumError
from vsum.options import merge_options
from vsum.plugin import ALTERNATIVES, Plugin
from vsum.settings import Settings

OWN_DISTRIBUTION = "vsum-tui"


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

    def _load_installed(self) -> None:
        found = list(entry_points(group="vsum"))
        # Reading a distribution's metadata is slow, so do it once for all its entry points.
        metadata = {dist: dist.metadata for dist in {entry.dist for entry in found} if dist}
        named = [
            (metadata[entry.dist]["Name"], metadata[entry.dist]["Version"], entry)
            for entry in found
            if entry.dist
        ]
        named.sort(key=lambda row: (row[0] != OWN_DISTRIBUTION, row[2].name))
        for distribution, version, entry in named:
            origin = f"{distribution} {version}"
            if entry.name in self.loaded:
                reason = f"{self.loaded[entry.name].origin} has a plugin of that name"
                self.broken.append(Broken(entry.name, origin, reason))
                continue
            try:
                self._add(entry.name, entry.name, origin, entry.load(), version)
            except UsageError:
                raise
            except (Exception, SystemExit) as error:
                self.broken.append(Broken(entry.name, origin, _describe(error)))

    def _load_file(self, name: str) -> None:
        path = Path(name).expanduser().absolute()
        if not path.is_file():
            raise VsumError(f"{name}: no such plugin file")
        module_name = f"vsum_file_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
        spec = importlib.util.spec_from_loader(module_name, None)
        assert spec is not None
        module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
        module.__file__ = str(path)
        try:
            # Not through the importer, which would leave bytecode beside the file.
            exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
            self._add(name, path.stem, str(path), module, None)
        except UsageError:
            raise
        except (Exception, SystemExit) as error:
            raise VsumError(f"plugin {name} failed to load: {_describe(error)}") from error

    def _add(
        self, handle: str, name: str, origin: str, module: object, version: str | None
    ) -> None:
        defaults = getattr(module, "OPTIONS", {})
        options = merge_options(name, defaults, self.settings.options.get(name, {}))
        try:
            self._manager.register(module, handle)
            self._manager.check_pending()
        except pluggy.PluginValidationError:
            self._manager.unregister(module)
            raise
        version = getattr(module, "VERSION", version)
        self.loaded[handle] = Plugin(name, origin, module, version, options, self._manager)


def _describe(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())
