"""Saved reviews. Each open review writes a file of its own, so none can overwrite another's."""

import hashlib
import json
import math
import secrets
import sys
import threading
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from vsum.atomic import flush_to_disk, replacing
from vsum.errors import VsumError
from vsum.monitor import Monitor
from vsum.proposal import LAST_VARIANT
from vsum.review.rankings import checked_tastes, joined_tastes
from vsum.review.state import Mark, State
from vsum.source import EDGE, Source
from vsum.stored import read_document

FORMAT = 1
KEPT_FILES, KEPT_CHANGES = 20, 1000


class _NewerFormat(VsumError):
    """Unlike a damaged file, this holds edits, so it must not be skipped."""


@dataclass(frozen=True)
class Saved:
    """What one sitting left behind."""

    path: Path
    time: float
    state: State
    asked: Mapping[str, Any]
    """The options that it was opened with."""
    follows: Mapping[str, float]
    """The files that it had seen when it began, each with its time."""
    changed: Mapping[Mark, float]
    """When the user last changed each stretch."""
    is_same_footage: bool


def reviews_folder() -> Path:
    return user_data_path("vsum", appauthor=False) / "reviews"


def has_saved_review(sources: Sequence[Source]) -> bool:
    return bool(Store(sources).files())


class Store:
    """The reviews of one set of files, which are known by their content and not by their paths."""

    def __init__(self, sources: Sequence[Source], topic: str = "") -> None:
        """`topic` keeps the review of a cut list apart from that of its footage."""
        self._sources, self._names, seen = sources, [], Counter[str]()
        for source in sources:
            seen[source.fingerprint] += 1
            self._names.append(f"{source.fingerprint}.{seen[source.fingerprint]}")
        digest = hashlib.blake2b(repr((sorted(self._names), topic)).encode(), digest_size=12)
        self._key = f"{'list' if topic else 'footage'}{digest.hexdigest()}"
        self.path = reviews_folder() / f"{self._key}-{secrets.token_hex(6)}.json"
        self.asked: Mapping[str, Any] = {}
        self.earlier: list[Saved] = []
        """Newest first."""
        self._changed: dict[Mark, float] = {}
        self._own: set[Mark] = set()
        self._time = 0.0

    def files(self) -> list[Path]:
        return list(reviews_folder().glob(f"{self._key}-*.json"))

    def load(self, monitor: Monitor, *, resume: bool) -> Saved | None:
        """Return the review to go on with. Reviews that were open side by side are joined."""
        for path in self.files():
            try:
                if not (saved := self._read(path)).is_same_footage:
                    raise VsumError(f"{path}: is of other footage")
                self.earlier.append(saved)
            except _NewerFormat as error:
                if resume:
                    raise VsumError(f"{error}; --fresh starts over and leaves it alone") from error
            except VsumError as error:
                monitor.notice(f"{error}; this saved review is skipped")
        self.earlier.sort(key=lambda saved: -saved.time)
        self._time = max((saved.time for saved in self.earlier), default=0.0)
        heads = [
            saved
            for saved in self.earlier
            if all(other.follows.get(saved.path.name, 0) < saved.time for other in self.earlier)
        ]
        if not resume or not heads:
            return self._related() if resume else None
        latest = heads[0]
        for other in heads[1:]:
            latest = _joined(latest, other)
            monitor.notice("joined the edits of reviews that were open at the same time")
        self._changed = dict(latest.changed)
        return latest

    def begin(self, state: State) -> None:
        """Note what the review opens with, which is no change by the user."""
        self._own = {mark for mark in state.marks if mark.is_own}

    def save(self, state: State) -> None:
        """Raises `OSError`."""
        self._time = max(time.time(), self._time + 1e-3)  # the clock may have been set back
        own = {mark for mark in state.marks if mark.is_own}
        changed = self._changed | {Mark(*mark[:3]): self._time for mark in own ^ self._own}
        self._changed = dict(sorted(changed.items(), key=lambda item: item[1])[-KEPT_CHANGES:])
        self._own = own
        document = {
            "format": FORMAT,
            "footage": self._names,
            "time": self._time,
            "asked": self.asked,
            "follows": {saved.path.name: saved.time for saved in self.earlier},
            "changed": [(*mark[:3], when) for mark, when in self._changed.items()],
            "length": state.budget,
            "variant": state.variant,
            "rankers": state.rankers,
            "tastes": state.tastes,
            "ordered": state.ordered,
            "place": state.place,
            "marks": state.marks,
        }
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        is_first = not self.path.exists()
        with replacing(self.path, durable=False) as partial:
            partial.write_text(json.dumps(document), encoding="ascii")
        # The edit now survives this process. The wait for the disk need not hold up the next key.
        threading.Thread(target=self._flush).start()
        if is_first:
            self._prune()

    def _flush(self) -> None:
        with suppress(OSError):
            flush_to_disk(self.path)

    def _prune(self) -> None:
        """Remove the oldest sittings, unless one is still open and has gone on since."""
        for old in self.earlier[KEPT_FILES:]:
            with suppress(OSError, VsumError):
                if self._read(old.path).time == old.time:
                    old.path.unlink()

    def _related(self) -> Saved | None:
        """Find the latest review that shares a file with this one: a folder may have grown."""
        if self._key.startswith("footage"):
            with suppress(OSError):
                paths = reviews_folder().glob("footage*.json")
                for path in sorted(paths, key=lambda path: -path.stat().st_mtime):
                    with suppress(VsumError):
                        saved = self._read(path)
                        if any(mark.is_own for mark in saved.state.marks):
                            return saved
        return None

    def _read(self, path: Path) -> Saved:
        document = read_document(path, "saved review", sys.maxsize)
        if document["format"] > FORMAT:
            raise _NewerFormat(f"{path}: this saved review needs a newer vsum")
        try:
            return self._parsed(path, document)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise VsumError(f"{path}: not a whole saved review") from error

    def _parsed(self, path: Path, document: dict[str, Any]) -> Saved:
        numbers = {name: number for number, name in enumerate(self._names)}
        here = [numbers.get(name) for name in document["footage"]]

        def located(source: int, start: float, end: float, *rest: Any) -> list[Mark]:
            if (number := here[source]) is None:
                return []
            start, end = max(float(start), 0), min(float(end), self._sources[number].duration)
            decided, flags = map(bool, rest[:3]), tuple(map(str, rest[3] if rest else ()))
            mark = Mark(number, start, end, *decided)._replace(flags=flags)  # type: ignore[arg-type]
            return [mark] if end - start > EDGE else []

        place = [] if document["place"] is None else located(*document["place"], math.inf)
        state = State(
            float(document["length"]),
            tuple(mark for row in document["marks"] for mark in located(*row)),
            int(document["variant"]),
            tuple(map(str, document["rankers"])),
            checked_tastes(str(document["tastes"])),
            bool(document["ordered"]),
            place=place[0][:2] if place else None,
        )
        if not (0 < state.budget < math.inf and 0 <= state.variant <= LAST_VARIANT):
            raise ValueError("out of range")
        return Saved(
            path,
            float(document["time"]),
            state.with_marks(state.marks),
            dict(document["asked"]),
            {name: float(when) for name, when in document["follows"].items()},
            {mark: float(row[3]) for row in document["changed"] for mark in located(*row[:3])},
            sorted(document["footage"]) == sorted(self._names),
        )


def _joined(latest: Saved, other: Saved) -> Saved:
    """Add another review's edits. Where both changed a stretch, the later change stands."""
    won = {
        stretch: when
        for stretch, when in other.changed.items()
        if not stretch.touches(mine for mine, then in latest.changed.items() if then >= when)
    }
    marks = [mark for mark in other.state.marks if mark.touches(won)]
    state = latest.state.overlaid(marks, within=list(won))
    state = replace(state, tastes=joined_tastes(other.state.tastes, state.tastes))
    return replace(latest, state=state, changed={**latest.changed, **won})
