"""The format of a saved review, and reading one against the footage that is there now."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from vsum.base.errors import VsumError
from vsum.base.stored import read_document
from vsum.model import opinions
from vsum.model.identity import is_recording, recording_id
from vsum.model.source import EDGE, Source
from vsum.picking.proposal import LAST_VARIANT
from vsum.review.state import Mark, State

FORMAT = 1


@dataclass(frozen=True)
class Saved:
    """What one sitting saved. A sitting lasts from opening a review until quitting it."""

    path: Path
    time: float
    state: State
    typed: Mapping[str, Any]
    """The options that it was opened with."""
    follows: Mapping[str, float]
    """The saved reviews that it had seen when it began, each with its time."""
    changed: Mapping[Mark, float]
    """When the user last changed each range."""
    is_same_footage: bool = True
    sources: frozenset[int] = frozenset()
    """Which of the present sources it had."""


class ReviewFormat:
    """Reads and writes the reviews of some sources, which are known by content and not by path."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources, self.names, seen = sources, list[str](), Counter[str]()
        self._by_first_packet = defaultdict[str, list[int]](list)
        for number, source in enumerate(sources):
            seen[source.fingerprint] += 1
            self.names.append(f"{source.fingerprint}.{seen[source.fingerprint]}")
            self._by_first_packet[source.index.first_digest].append(number)
        self._ids = list(map(recording_id, sources))

    def text(self, saved: Saved) -> str:
        state = saved.state
        document = {
            "format": FORMAT,
            "footage": self.names,
            "ids": self._ids,
            "time": saved.time,
            "asked": saved.typed,
            "follows": saved.follows,
            "changed": [(*mark[:3], when) for mark, when in saved.changed.items()],
            "length": state.budget,
            "variant": state.variant,
            "rankers": state.rankers,
            "tastes": opinions.to_json(state.opinions),
            "ordered": state.ordered,
            "choices": state.choices,
            "place": state.place,
            "marks": state.marks,
            "unchecked": state.draft and state.draft.marks,
        }
        return json.dumps(document)

    def read(self, path: Path) -> Saved | None:
        """Return None for a review that had none of these files."""
        document = read_document(path, "saved review", FORMAT)
        try:
            return self._parsed(path, document)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise VsumError(f"{path}: not a whole saved review") from error

    def _source_numbers(self, document: dict[str, Any]) -> list[int | None]:
        """Return, for each file of a review, which source it is now. It may have grown since."""
        numbers = {name: number for number, name in enumerate(self.names)}
        here = [numbers.get(name) for name in document["footage"]]
        for row, id in enumerate(document.get("ids", ())):
            if here[row] is None:
                free = (n for n in self._by_first_packet[id.partition("-")[0]] if n not in here)
                here[row] = next((n for n in free if is_recording(self._sources[n], id)), None)
        return here

    def _parsed(self, path: Path, document: dict[str, Any]) -> Saved | None:
        here = self._source_numbers(document)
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
            tuple(
                opinion._replace(fingerprint=prints[opinion.fingerprint])
                for opinion in opinions.from_json(str(document["tastes"]))
                if opinion.fingerprint in prints
            ),
            bool(document["ordered"]),
            dict(document.get("choices", {}).items()),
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
            _typed(document),
            {name: float(when) for name, when in document["follows"].items()},
            {mark: float(row[3]) for row in document["changed"] for mark in located(*row[:3])},
            sorted(document["footage"]) == sorted(self.names),
            frozenset(number for number in here if number is not None),
        )


def _typed(document: dict[str, Any]) -> dict[str, Any]:
    """A review without `ids` lists every option, with the default where none was typed."""
    typed = dict(document["asked"])
    if "ids" in document:
        return typed
    typed["wishes"] = {name: value for name, value in typed["wishes"].items() if value}
    return {name: value for name, value in typed.items() if value and value != ["default"]}
