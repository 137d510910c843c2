"""The objects of the engine that hooks are handed, as far as a plugin may rely on them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Protocol

if TYPE_CHECKING:
    from vsum.base.arrays import Array, Columns, Pixels
    from vsum.base.errors import VsumError
    from vsum.base.monitor import Monitor
    from vsum.base.threads import Item, Result
    from vsum.media import Reader
    from vsum.model.formats import Format
    from vsum.model.ranges import Range
    from vsum.model.segment import Segment
    from vsum.model.settings import Options, WriteSettings
    from vsum.model.source import Source


class Services(Protocol):
    """What the engine does for a plugin, with no analysis of the footage. Any thread may use it."""

    @property
    def monitor(self) -> Monitor:
        """For notices, progress and cancellation."""

    def remember(
        self, key: Sequence[object], compute: Callable[[], Columns], *, hold: bool = False
    ) -> Columns:
        """Return arrays from the cache, or else compute and store them.

        `key` holds all that they depend on: plain values, sources, segments and the paths of files.
        With a None in it, nothing is cached. With `hold=True`, they stay in memory for the run.
        """

    def recall(self, key: Sequence[object], *, hold: bool = False) -> Columns | None:
        """Return what `remember` has under a key, if it has anything."""

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Apply a function on all cores, keeping the order."""

    def reader(self, source: Source) -> AbstractContextManager[Reader]:
        """Borrow an open `vsum.media.Reader`, in a `with` block."""

    def calls(self, hook: str) -> Sequence[Call]:
        """Return the answers to a hook of the plugins that are switched on, in order."""

    def search(
        self, query: str | Pixels, within: Sequence[Source | Range], *, closely: bool = False
    ) -> list[Segment] | None:
        """Return what `vsum_search` finds: in sources or, with `closely=True`, in brief ranges.

        If no plugin answers, that is an error for words, and None for a picture.
        """


class Footage(Services, Protocol):
    """All the inputs of a run, analysed. It has every member of `Services` too."""

    sources: tuple[Source, ...]
    segments: tuple[Segment, ...]
    """Every second of every source, in order, not yet scored."""
    offered: tuple[Segment, ...]
    """Those that are ranked: the unflagged ones or, if there is none, all."""

    def once(
        self, make: Callable[..., Result], *arguments: Hashable, any_ranker: bool = False
    ) -> Result:
        """Return `make(footage, *arguments)`, which is kept for the rest of the run.

        It is made afresh when a review changes the ranker, unless it suits `any_ranker`.
        """

    def scan(
        self,
        key: Sequence[object],
        segments: Sequence[Segment],
        stage: str,
        measure: Callable[[Sequence[Segment]], list[Columns]],
    ) -> Columns:
        """Find any number of things in each segment, on all cores and through the cache.

        `measure` gets neighbouring segments of one source, and returns arrays for each, with a row
        for each thing. They are joined, and the array `row` says which segment a thing is in.
        """

    def extend(self, wanted: Sequence[tuple[Segment, float]]) -> list[float]:
        """Return how far each segment can grow towards a time before it meets a cut or a fault.

        The footage on the way is inspected. Being `short` or idle is no fault.
        """


class Call(Protocol):
    """One plugin's answer to a hook, for another plugin to use."""

    @property
    def name(self) -> str:
        """That plugin's."""

    @property
    def options(self) -> Options:
        """That plugin's."""

    @property
    def key(self) -> str | None:
        """Put this in the key of whatever is cached from its results."""

    def __call__(self, monitor: Monitor, **arguments: Any) -> Any: ...

    def rows(self, values: Any, count: int, *, vectors: bool = False) -> Array:
        """Check a result: `count` finite numbers or, if allowed, vectors."""

    def fault(self, what: str) -> VsumError:
        """Return an error that blames that plugin."""


class Output(Protocol):
    """Where a writer writes."""

    path: Path
    """The name that the user gave. Never write to it: use `file`."""
    format: Format
    settings: WriteSettings
    stream: BinaryIO | None
    """The pipe, for a format that `streams`."""
    seconds_short: float
    """For the writer to set, if what it wrote is shorter than the picks."""

    def file(self, name: str | None = None) -> Path:
        """Return the path to write to, for the output or for a file `name` beside it."""
