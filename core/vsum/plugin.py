"""One loaded plugin: its options, its cache key, and calls that blame it when it misbehaves."""

import hashlib
import json
import operator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pluggy

from vsum.arrays import Array
from vsum.errors import VsumError
from vsum.monitor import Monitor
from vsum.settings import Options

ALTERNATIVES = {"vsum_segment": "segmenter", "vsum_rank": "ranker", "vsum_select": "selector"}


@dataclass(frozen=True, eq=False)
class Plugin:
    name: str
    origin: str
    """The distribution and its version, or the file."""
    module: object
    version: str | None
    options: Options
    manager: pluggy.PluginManager

    @cached_property
    def hooks(self) -> tuple[str, ...]:
        return tuple(caller.name for caller in self.manager.get_hookcallers(self.module) or ())

    @property
    def is_alternative(self) -> bool:
        return any(hook in ALTERNATIVES for hook in self.hooks)

    @cached_property
    def key(self) -> str | None:
        """What its cached results depend on, or None if they must not be cached."""
        if self.version is None:
            return None
        file = getattr(self.module, "__file__", None)
        text = hashlib.sha256(Path(file).read_bytes()).hexdigest() if file else ""
        options = json.dumps(self.options, sort_keys=True, default=str)
        return f"{self.name} {self.origin} {self.version} {text} {options}"

    def call(self, hook: str, monitor: Monitor, **arguments: Any) -> Any:
        """Run this plugin's implementation of a hook, and no other's."""
        monitor.check()
        others = self.manager.get_plugins() - {self.module}
        caller = self.manager.subset_hook_caller(hook, others)
        try:
            results = caller(options=self.options, monitor=monitor, **arguments)
        except (VsumError, BrokenPipeError):
            raise
        except (Exception, SystemExit) as error:
            raise self.fault(hook, f"raised {type(error).__name__}: {error}") from error
        return results[0] if results else None

    def rows(self, hook: str, values: Any, count: int, *, vectors: bool = False) -> Array:
        """Check a result: `count` finite numbers or, if allowed, vectors."""
        try:
            array = np.asarray(values if hasattr(values, "__len__") else list(values))
        except (TypeError, ValueError) as error:
            raise self.fault(hook, "did not return a list of numbers") from error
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
        if not all(0 <= number < limit for number in numbers):
            raise self.fault(hook, f"returned an index outside 0 to {limit - 1}")
        return numbers

    def fault(self, hook: str, what: str) -> VsumError:
        return VsumError(f"plugin {self.name}: {hook} {what}")
