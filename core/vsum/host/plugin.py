"""One loaded plugin: its options, its cache key, and the blame for what it raises."""

import json
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pluggy

from vsum.base.errors import Cancelled, PluginFault, UsageError, VsumError, message_of
from vsum.model.settings import Option, Options

ALTERNATIVES = {"vsum_segment": "segmenter", "vsum_rank": "ranker", "vsum_select": "selector"}
WRITING = {"vsum_formats", "vsum_write"}
ON_DEMAND = {*WRITING, "vsum_tracks", "vsum_side_files"}
"""Hooks that any loaded plugin answers, whether or not it is chosen."""
MEASURING = {"vsum_describe_frames", "vsum_describe_sound", "vsum_features"}
"""Hooks whose results other plugins read by name."""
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
    """A hash of the module's text as it was loaded."""
    added_options: tuple[Option, ...] = ()
    """What its `vsum_options` returned."""
    lacking: tuple[str, ...] = ()
    """The plugins that are switched off, and whose measures or features it might read."""

    @cached_property
    def hooks(self) -> frozenset[str]:
        """The hooks that it answers, as opposed to those that it wraps."""
        own = self.implementations.items()
        return frozenset(hook for hook, one in own if not (one.wrapper or one.hookwrapper))

    @property
    def is_alternative(self) -> bool:
        return not self.hooks.isdisjoint(ALTERNATIVES)

    @property
    def is_built_in(self) -> bool:
        return self.origin.startswith(f"{OWN_DISTRIBUTION} ")

    @cached_property
    def identity(self) -> str:
        """What its results depend on."""
        options = json.dumps(self.options, sort_keys=True, default=str)
        return f"{self.name} {self.origin} {self.version} {self.digest} {options}"

    @property
    def key(self) -> str | None:
        """What its results are cached under, or None if they must not be."""
        return None if self.version is None else self.identity

    def declares(self, name: str, default: Any = None) -> Any:
        """Return a constant of its module, such as `FEATURES`."""
        return getattr(self.module, name, default)

    @contextmanager
    def blamed(self, hook: str, *, writes_to_pipe: bool = False) -> Iterator[None]:
        """Turn whatever one of its hooks raises into a `VsumError` that names the culprit."""
        try:
            yield
        except Cancelled:
            raise
        except VsumError as error:
            if self.is_built_in or str(error).startswith("plugin ") or hasattr(error, "__notes__"):
                error.add_note(f"in {hook} of {self.name}")  # so that no wrapper is blamed for it
                raise
            kind = UsageError if isinstance(error, UsageError) else VsumError
            raise kind(f"plugin {self.name}: {error}") from error
        except (Exception, SystemExit) as error:
            if isinstance(error, BrokenPipeError) and writes_to_pipe:
                raise  # the reader left
            if self.is_built_in and isinstance(error, OSError) and error.filename:
                raise VsumError(message_of(error)) from error
            if isinstance(error, KeyError) and self.lacking:
                advice = f"do not disable {' or '.join(self.lacking)}"
                raise UsageError(f"plugin {self.name} needs {error}; {advice}") from error
            where = describe(error, self.declares("__file__"))
            raise PluginFault(self.name, hook, f"raised {where}") from error


def describe(error: BaseException, file: str | None = None) -> str:
    """Put an exception on one line, with the last place that it passed in a plugin's file."""
    if isinstance(error, VsumError):
        return str(error)
    text = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == file]
    return f"{text} ({Path(file).name}, line {lines[-1]})" if file and lines else text
