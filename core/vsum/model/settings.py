"""What a user may choose. Plain, picklable values, grouped by the stage that they change."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, TypeAlias

from vsum.base.errors import UsageError

Options: TypeAlias = Mapping[str, Any]
"""One plugin's options: its own defaults, overridden by the user's."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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


@dataclass(frozen=True)
class Option:
    """An option that a plugin adds to the command line, and to `vsum.summarize`."""

    name: str
    """Its key in the plugin's `options`. `my_name` is typed as `--my-name`."""
    help: str
    default: Any = None
    """It sets the type: `False` makes a switch, `()` a repeatable option, and None text."""
    metavar: str = "VALUE"
    implies: Options = field(default_factory=dict, hash=False)
    """Values for other options, of any plugin, that hold with this one unless they are given."""
    bare: str | None = None
    """What it stands for if typed without a value. Any value must then start with a digit."""
    is_file: bool = False
    """Whether it names files. The plugin then gets absolute paths."""


@dataclass(frozen=True)
class Settings:
    """Which plugins run, and with what resources. What is not chosen is the default."""

    rankers: tuple[str, ...] = ()
    """Each is `NAME` or `FILE.py`, with an optional `=WEIGHT`."""
    segmenter: str | None = None
    selector: str | None = None
    plugins: tuple[str, ...] = ()
    """More plugins to switch on, by name or as `.py` files."""
    disable: tuple[str, ...] = ()
    """Installed plugins to switch off."""
    options: Mapping[str, Options] = field(default_factory=dict)
    """By plugin name."""
    wishes: Options = field(default_factory=dict)
    """The values given for the options that plugins add, by `Option.name`."""
    model: Path | None = None
    """A model from `vsum train`, for the ranker that made it."""
    jobs: int | None = None
    cache: bool = True
    has_usual_rankers: bool = False
    """Whether `rankers` are a standing choice, which is no reason to change a saved review."""
    since: str | datetime | None = None
    """Use only what was recorded from then on, such as `2026-06-01 22:00`, `yesterday` or `12h`."""
    until: str | datetime | None = None

    @property
    def plugin_files(self) -> list[str]:
        rankers = (split_weight(ranker)[0] for ranker in self.rankers)
        names = *self.plugins, self.segmenter, self.selector, *rankers
        return [name for name in dict.fromkeys(names) if name and name.endswith(".py")]


@dataclass(frozen=True)
class Request:
    """Which summary of the footage is wanted, as typed. None stands for not typed."""

    length: str | float | None = None
    variant: int | None = None
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    has_usual_length: bool = field(default=False, repr=False)
    """Whether `length` is a standing choice, which does not limit a list of events."""


@dataclass(frozen=True)
class WriteSettings:
    """How a summary is written."""

    format: str | None = None
    """By name; if None, the extension decides."""
    overwrite: bool = False
    reencode: bool = False
    height: int | None = None
    keep_location: bool = False
    media_root: str | None = None
    """Where the footage is on the machine that will open a timeline."""
    jobs: int | None = None
