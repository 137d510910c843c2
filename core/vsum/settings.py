"""What a user may choose. Plain, picklable values, grouped by the stage that they change."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

Options: TypeAlias = Mapping[str, Any]
"""One plugin's options: its own `OPTIONS`, overridden by the user's."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Settings:
    """Which plugins run, and with what resources."""

    rankers: tuple[str, ...] = ("default",)
    """Each is `NAME` or `FILE.py`, with an optional `=WEIGHT`."""
    segmenter: str = "lasso"
    selector: str = "knapsack"
    plugins: tuple[str, ...] = ()
    """More plugins to switch on, by name or as `.py` files."""
    options: Mapping[str, Options] = field(default_factory=dict)
    """By plugin name."""
    model: Path | None = None
    """A model from `vsum train`, for the ranker that made it."""
    jobs: int | None = None
    cache: bool = True

    @property
    def files(self) -> list[Path]:
        """The plugin files and the model: inputs, which no output may replace."""
        names = [self.segmenter, self.selector, *self.plugins, *self.rankers]
        names += [ranker.rpartition("=")[0] for ranker in self.rankers]
        return _files_among([*names, str(self.model or "")])


@dataclass(frozen=True)
class Wishes:
    """What this viewer wants more or less of, as typed."""

    like: tuple[str, ...] = ()
    unlike: tuple[str, ...] = ()
    person: tuple[str, ...] = ()
    profile: str | None = None

    @property
    def files(self) -> list[Path]:
        """The pictures: inputs, which no output may replace."""
        return _files_among([*self.like, *self.unlike, *self.person])


@dataclass(frozen=True)
class Request:
    """Which summary of the footage is wanted, as typed."""

    length: str | float | None = None
    variant: int = 0
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    wishes: Wishes = field(default_factory=Wishes)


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


def _files_among(names: list[str]) -> list[Path]:
    return [Path(name) for name in map(os.path.expanduser, names) if os.path.isfile(name)]  # noqa: PTH113
