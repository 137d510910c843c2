"""Calling a hook through pluggy, one plugin at a time, and checking what comes back."""

from __future__ import annotations

import operator
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from inspect import signature
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pluggy

from vsum import hookspecs
from vsum.base.errors import PluginFault
from vsum.base.monitor import Monitor
from vsum.host.plugin import Plugin
from vsum.model.settings import Options

if TYPE_CHECKING:
    from vsum.base.arrays import Array


@dataclass(frozen=True, eq=False)
class HookCall:
    """One plugin's answer to a hook, inside all the wrappers of that hook.

    Plugins are called one by one, as each has its own cache entries, and some hooks are chained.
    """

    plugin: Plugin
    hook: str
    wrappers: tuple[Plugin, ...]
    caller: pluggy.HookCaller

    @property
    def name(self) -> str:
        return self.plugin.name

    @property
    def options(self) -> Options:
        return self.plugin.options

    @property
    def key(self) -> str | None:
        """What its results are cached under, or None if they must not be."""
        keys = [plugin.key for plugin in (self.plugin, *self.wrappers)]
        return None if None in keys else repr(keys)

    def __call__(self, monitor: Monitor, **arguments: Any) -> Any:
        monitor.check()
        return self.caller(options=None, monitor=monitor, **arguments)

    def rows(self, values: Any, count: int, *, vectors: bool = False) -> Array:
        """Check a result: `count` finite numbers or, if allowed, vectors."""
        import numpy as np

        try:
            array = np.asarray(list(values) if isinstance(values, Iterator) else values)
        except (TypeError, ValueError) as error:
            raise self.fault("did not return a list of numbers") from error
        if np.ma.is_masked(values):
            raise self.fault("returned masked values")
        if array.dtype.kind not in "biuf" or array.ndim not in ((1, 2) if vectors else (1,)):
            raise self.fault("did not return a list of numbers")
        if len(array) != count:
            raise self.fault(f"returned {len(array)} values where {count} were needed")
        if not np.isfinite(array).all():
            raise self.fault("returned NaN or infinity")
        return array

    def columns(self, values: Any, count: int) -> dict[str, Array]:
        """Check a result: named columns of `count` numbers or vectors."""
        if not hasattr(values, "items"):
            raise self.fault("did not return a dict")
        return {str(name): self.rows(rows, count, vectors=True) for name, rows in values.items()}

    def indices(self, values: Any, limit: int, *, pairs: bool = False) -> list[int]:
        """Check a result: whole numbers from 0 to below `limit`. Pairs of them are flattened."""
        try:
            flat = [n for first, last in values for n in (first, last)] if pairs else values
            numbers = [operator.index(number) for number in flat]
        except (TypeError, ValueError) as error:
            raise self.fault("did not return a list of indices") from error
        if any(isinstance(number, bool) for number in flat):
            raise self.fault("returned booleans, not indices")
        if not all(0 <= number < limit for number in numbers):
            raise self.fault(f"returned an index outside 0 to {limit - 1}")
        return numbers

    def objects(self, values: Any, kind: type) -> list[Any]:
        """Check a result: None, or a list of one kind of object."""
        is_list = isinstance(values, list | tuple | None)
        if not is_list or not all(isinstance(one, kind) for one in values or ()):
            raise self.fault(f"did not return a list of {kind.__name__}")
        return list(values or ())

    def fault(self, what: str) -> PluginFault:
        return PluginFault(self.name, self.hook, what)


class Manager(pluggy.PluginManager):
    """Pluggy's manager, spared its slow inspection of every name that has no marker."""

    def parse_hookimpl_opts(self, plugin: object, name: str) -> pluggy.HookimplOpts | None:
        is_marked = hasattr(getattr(plugin, name, None), "vsum_impl")
        return super().parse_hookimpl_opts(plugin, name) if is_marked else None


def calls_of(hook: str, plugins: Sequence[Plugin]) -> tuple[HookCall, ...]:
    """Return the plugins' answers to a hook, in the order in which pluggy would call them."""
    if not (having := [plugin for plugin in plugins if hook in plugin.implementations]):
        return ()
    manager, specs = Manager("vsum"), ModuleType("specs")
    setattr(specs, hook, getattr(hookspecs, hook))
    manager.add_hookspecs(specs)
    # pluggy calls the last registered first. Plain hooks run in the order of loading instead, and
    # of two that ask for the same place, the later plugin gets it.
    plain = [plugin for plugin in having if not any(_markers(plugin, hook).values())]
    for plugin in [*reversed(plain), *(one for one in having if one not in plain)]:
        manager.register(_Adapter(plugin, hook), str(id(plugin)))
    adapters: list[Any] = [one.plugin for one in getattr(manager.hook, hook).get_hookimpls()[::-1]]
    answering = [one for one in adapters if hook in one.plugin.hooks]
    wrappers = tuple(one.plugin for one in adapters if one not in answering)
    return tuple(
        HookCall(one.plugin, hook, wrappers, manager.subset_hook_caller(hook, {*answering} - {one}))
        for one in answering
    )


def _markers(plugin: Plugin, hook: str) -> dict[str, Any]:
    own = plugin.implementations[hook]
    return {name: getattr(own, name) for name in ("tryfirst", "trylast", "wrapper", "hookwrapper")}


class _Adapter:
    """What pluggy calls in a plugin's place. It hands over that plugin's own options."""

    def __init__(self, plugin: Plugin, hook: str) -> None:
        self.plugin, own, spec = plugin, plugin.implementations[hook], getattr(hookspecs, hook)
        names, wanted = list(signature(spec).parameters), {*own.argnames, *own.kwargnames}

        @contextmanager
        def started(values: Sequence[Any]) -> Iterator[Any]:
            given: dict[str, Any] = dict(zip(names, values, strict=True), options=plugin.options)
            is_piped = "output" in given and bool(given["output"].stream)
            with plugin.blamed(hook, writes_to_pipe=is_piped):
                yield own.function(**{name: given[name] for name in wanted & given.keys()})

        def answer(*values: Any) -> Any:
            with started(values) as result:
                return list(result) if isinstance(result, Iterator) else result

        def wrap(*values: Any) -> Generator[None, Any, Any]:
            with started(values) as wrapper:
                return (yield from wrapper)

        function: Callable[..., Any] = answer if hook in plugin.hooks else wrap
        setattr(self, hook, hookspecs.hookimpl(**_markers(plugin, hook))(wraps(spec)(function)))
