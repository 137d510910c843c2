"""One loaded plugin: its options, its cache key, and calls that blame it when it misbehaves."""

import json
import operator
import traceback
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pluggy

from vsum.arrays import Array
from vsum.errors import Cancelled, PluginFault, UsageError, VsumError, message_of
from vsum.monitor import Monitor
from vsum.settings import Options

ALTERNATIVES = {"vsum_segment": "segmenter", "vsum_rank": "ranker", "vsum_select": "selector"}
OWN_DISTRIBUTION = "vsum-tui"


@dataclass(frozen=True, eq=False)
class Plugin:
    name: str
    origin: str
    """The distribution and its version, or the file."""
    module: object
    version: str | None
    options: Options
    implementations: Mapping[str, pluggy.HookImpl]
    digest: str
    """Of the module's text as it was loaded."""

    @property
    def hooks(self) -> Collection[str]:
        return self.implementations.keys()

    @property
    def is_alternative(self) -> bool:
        return any(hook in ALTERNATIVES for hook in self.hooks)

    @cached_property
    def identity(self) -> str:
        """What its results depend on."""
        options = json.dumps(self.options, sort_keys=True, default=str)
        return f"{self.name} {self.origin} {self.version} {self.digest} {options}"

    @property
    def key(self) -> str | None:
        """What its results are cached under, or None if they must not be."""
        return None if self.version is None else self.identity

    def call(self, hook: str, monitor: Monitor, **arguments: Any) -> Any:
        """Run this plugin's implementation of a hook, and no other's."""
        monitor.check()
        if not (own := self.implementations.get(hook)):
            return None
        arguments |= {"options": self.options, "monitor": monitor}
        # Not through pluggy's caller, which withholds an argument that has a default.
        wanted = {*own.argnames, *own.kwargnames} & arguments.keys()
        try:
            result = own.function(**{name: arguments[name] for name in wanted})
            return list(result) if isinstance(result, Iterator) else result
        except Cancelled:
            raise
        except VsumError as error:
            if self.origin.startswith(f"{OWN_DISTRIBUTION} ") or str(error).startswith("plugin "):
                raise
            kind = UsageError if isinstance(error, UsageError) else VsumError
            raise kind(f"plugin {self.name}: {error}") from error
        except (Exception, SystemExit) as error:
            output = arguments.get("output")
            if isinstance(error, BrokenPipeError) and output and output.stream:
                raise  # the reader left
            is_built_in = self.origin.startswith(f"{OWN_DISTRIBUTION} ")
            if is_built_in and isinstance(error, OSError) and error.filename:
                raise VsumError(message_of(error)) from error
            file = getattr(self.module, "__file__", None)
            raise self.fault(hook, f"raised {describe(error, file)}") from error

    def rows(self, hook: str, values: Any, count: int, *, vectors: bool = False) -> Array:
        """Check a result: `count` finite numbers or, if allowed, vectors."""
        try:
            array = np.asarray(list(values) if isinstance(values, Iterator) else values)
        except (TypeError, ValueError) as error:
            raise self.fault(hook, "did not return a list of numbers") from error
        if np.ma.is_masked(values):
            raise self.fault(hook, "returned masked values")
        if array.dtype.kind not in "biuf" or array.ndim not in ((1, 2) if vectors else (1,)):
            raise self.fault(hook, "did not return a list of numbers")
        if len(array) != count:
            raise self.fault(hook, f"returned {len(array)} values where {count} were needed")
        if not np.isfinite(array).all():
            raise self.fault(hook, "returned NaN or infinity")
        return array

    def columns(
        self, hook: str, count: int, monitor: Monitor, **arguments: Any
    ) -> dict[str, Array]:
        """Call a hook that returns named columns of `count` rows, and check them."""
        result = self.call(hook, monitor, **arguments)
        if not hasattr(result, "items"):
            raise self.fault(hook, "did not return a dict")
        return {
            str(name): self.rows(hook, rows, count, vectors=True) for name, rows in result.items()
        }

    def indices(self, hook: str, values: Any, limit: int, *, pairs: bool = False) -> list[int]:
        """Check a result: whole numbers from 0 to below `limit`. Pairs of them are flattened."""
        try:
            flat = [n for first, last in values for n in (first, last)] if pairs else values
            numbers = [operator.index(number) for number in flat]
        except (TypeError, ValueError) as error:
            raise self.fault(hook, "did not return a list of indices") from error
        if any(isinstance(number, bool) for number in flat):
            raise self.fault(hook, "returned booleans, not indices")
        if not all(0 <= number < limit for number in numbers):
            raise self.fault(hook, f"returned an index outside 0 to {limit - 1}")
        return numbers

    def fault(self, hook: str, what: str) -> VsumError:
        return PluginFault(self.name, hook, what)


def describe(error: BaseException, file: str | None = None) -> str:
    """Put an exception on one line, with the last place that it passed in a plugin's file."""
    text = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == file]
    return f"{text} ({Path(file).name}, line {lines[-1]})" if file and lines else text
