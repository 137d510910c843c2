"""Saved reviews. Each open review writes a file of its own, so none can overwrite another's."""

import hashlib
import json
import math
import secrets
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from vsum.atomic import flush_to_disk, replacing
from vsum.errors import VsumError
from vsum.identity import is_recording, recording_id
from vsum.monitor import Monitor
from vsum.proposal import LAST_VARIANT
from vsum.review.rankings import joined_tastes, tastes_of_files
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
    sources: frozenset[int]
    """Which of the present sources it had."""


def reviews_folder() -> Path:
    return user_data_path("vsum", appauthor=False) / "reviews"


def has_saved_review(sources: Sequence[Source]) -> bool:
    return Store(sources).load(Monitor(), resume=True) is not None


class Store:
    """The reviews of some files, which are known by their content and not by their paths."""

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
        """The sittings with just these files, the newest first."""
        self._ids = list(map(recording_id, sources))
        self._by_opening = defaultdict[str, list[int]](list)
        for number, source in enumerate(sources):
            self._by_opening[source.index.first_digest].append(number)
        self._seen: dict[str, float] = {}
        self._changed: dict[Mark, float] = {}
        self._own: set[Mark] = set()
        self._time = 0.0

    def files(self) -> list[Path]:
        return list(reviews_folder().glob(f"{self._key}-*.json"))

    def _sittings(self, monitor: Monitor, *, strict: bool) -> list[Saved]:
        """Return every review that had any of these files, the newest first."""
        found, is_list = [], self._key.startswith("list")
        for path in self.files() if is_list else reviews_folder().glob("footage*.json"):
            is_own = path.name.startswith(self._key)
            try:
                saved = self._read(path)
                if is_own and not (saved and saved.is_same_footage):
                    raise VsumError(f"{path}: is of other footage")
                found += [saved] if saved else []
            except _NewerFormat as error:
                if is_own and strict:
                    raise VsumError(f"{error}; --fresh starts over and leaves it alone") from error
            except VsumError as error:
                if is_own:
                    monitor.notice(f"{error}; this saved review is skipped")
        return sorted(found, key=lambda saved: -saved.time)

    def load(self, monitor: Monitor, *, resume: bool) -> Saved | None:
        """Return the review to go on with. Each file has its latest edits, from any review."""
        sittings = self._sittings(monitor, strict=resume)
        self.earlier = [saved for saved in sittings if saved.is_same_footage]
        self._seen = {saved.path.name: saved.time for saved in sittings}
        self._time = max(self._seen.values(), default=0.0)
        if not resume or not sittings:
            return None
        result = base = (self.earlier or sittings)[0]
        groups = defaultdict[tuple[int, ...], set[int]](set)
        for number in range(len(self._sources)):
            groups[tuple(n for n, one in enumerate(sittings) if number in one.sources)].add(number)
        for rows, numbers in groups.items():
            having = [sittings[row] for row in rows]
            heads = [
                saved
                for saved in having
                if all(other.follows.get(saved.path.name, 0) < saved.time for other in having)
            ]
            if heads and [saved.path for saved in heads] != [base.path]:
                parts = (self._part(saved, numbers) for saved in heads)
                result = self._with_edits(result, reduce(_joined, parts), numbers)
                if len(heads) > 1:
                    monitor.notice("joined the edits of reviews that were open at the same time")
        self._changed = dict(result.changed)
        has_edits = result.state.tastes or any(mark.is_own for mark in result.state.marks)
        return result if result.is_same_footage or has_edits else None

    def _part(self, saved: Saved, numbers: Collection[int]) -> Saved:
        """Return what a review says about some of the sources."""
        prints = {(own := self._sources[number].fingerprint): own for number in numbers}
        marks = tuple(mark for mark in saved.state.marks if mark.source in numbers)
        tastes = tastes_of_files(saved.state.tastes, prints)
        changed = {mark: when for mark, when in saved.changed.items() if mark.source in numbers}
        return replace(
            saved, state=replace(saved.state, marks=marks, tastes=tastes), changed=changed
        )

    def _with_edits(self, base: Saved, edits: Saved, numbers: set[int]) -> Saved:
        """Put another review's edits of some sources in place of a review's own."""
        rest = self._part(base, set(range(len(self._sources))) - numbers)
        kept = [mark for mark in base.state.marks if mark.source not in numbers or not mark.is_own]
        own = [mark for mark in edits.state.marks if mark.is_own or mark in base.state.marks]
        tastes = joined_tastes(rest.state.tastes, edits.state.tastes)
        marks = replace(base.state, marks=tuple(kept)).overlaid(own).marks
        state = replace(base.state.with_marks(marks), tastes=tastes)
        if state.draft:  # which is inspected around the user's marks
            state = replace(state, draft=replace(state, draft=None))
        return replace(base, state=state, changed={**rest.changed, **edits.changed})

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
            "ids": self._ids,
            "time": self._time,
            "asked": self.asked,
            "follows": self._seen,
            "changed": [(*mark[:3], when) for mark, when in self._changed.items()],
            "length": state.budget,
            "variant": state.variant,
            "rankers": state.rankers,
            "tastes": state.tastes,
            "ordered": state.ordered,
            "place": state.place,
            "marks": state.marks,
            "unchecked": state.draft and state.draft.marks,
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
                if (now := self._read(old.path)) and now.time == old.time:
                    old.path.unlink()

    def _read(self, path: Path) -> Saved | None:
        """Return None for a review that had none of these files."""
        document = read_document(path, "saved review", sys.maxsize)
        if document["format"] > FORMAT:
            raise _NewerFormat(f"{path}: this saved review needs a newer vsum")
        try:
            return self._parsed(path, document)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise VsumError(f"{path}: not a whole saved review") from error

    def _parsed(self, path: Path, document: dict[str, Any]) -> Saved | None:
        numbers = {name: number for number, name in enumerate(self._names)}
        here = [numbers.get(name) for name in document["footage"]]
        for row, id in enumerate(document.get("ids", ())):  # a recording may have grown
            for number in self._by_opening.get(id.partition("-")[0], ()):
                if (
                    here[row] is None
                    and number not in here
                    and is_recording(self._sources[number], id)
                ):
                    here[row] = number
        prints = {
            name.partition(".")[0]: self._sources[number].fingerprint
            for name, number in zip(document["footage"], here, strict=True)
            if number is not None
        }
        if not prints:
            return None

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
            tastes_of_files(str(document["tastes"]), prints),
            bool(document["ordered"]),
            place=place[0][:2] if place else None,
        )
        if not (0 < state.budget < math.inf and 0 <= state.variant <= LAST_VARIANT):
            raise ValueError("out of range")
        if (unchecked := document.get("unchecked")) is not None:
            marks = tuple(mark for row in unchecked for mark in located(*row))
            state = replace(state, draft=replace(state, marks=marks))
        return Saved(
            path,
            float(document["time"]),
            state.with_marks(state.marks),
            dict(document["asked"]),
            {name: float(when) for name, when in document["follows"].items()},
            {mark: float(row[3]) for row in document["changed"] for mark in located(*row[:3])},
            sorted(document["footage"]) == sorted(self._names),
            frozenset(number for number in here if number is not None),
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
