"""Saved reviews. Each open review writes a file of its own, so none can overwrite another's."""

import hashlib
import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from vsum.base.atomic import flush_to_disk, replacing
from vsum.base.errors import VsumError
from vsum.base.monitor import Monitor
from vsum.base.stored import NewerFormat
from vsum.model import opinions
from vsum.model.source import Source
from vsum.review.saved import ReviewFormat, Saved
from vsum.review.state import Mark, State

KEPT_FILES, KEPT_CHANGES = 20, 1000


def reviews_folder() -> Path:
    return user_data_path("vsum", appauthor=False) / "reviews"


def has_saved_review(sources: Sequence[Source]) -> bool:
    return Store(sources).load(Monitor(), resume=True) is not None


class Store:
    """All the saved reviews that have any of some files, and the one that is being written."""

    def __init__(self, sources: Sequence[Source], cut_list: str = "") -> None:
        """`cut_list` identifies a cut list, whose review is apart from that of its footage."""
        self._sources, self._format = sources, ReviewFormat(sources)
        names = sorted(self._format.names)
        # So is a review of part of a file, which could neither show nor keep the other edits.
        if any(one.in_period() != (0, one.duration) for one in sources):
            cut_list = repr([one.in_period() for one in sources])
        digest = hashlib.blake2b(repr((names, cut_list)).encode(), digest_size=12)
        self._key = f"{'list' if cut_list else 'footage'}{digest.hexdigest()}"
        self.path = reviews_folder() / f"{self._key}-{secrets.token_hex(6)}.json"
        self.typed: Mapping[str, Any] = {}
        self.earlier: list[Saved] = []
        """The sittings with just these files, the newest first."""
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
                saved = self._format.read(path)
                if is_own and not (saved and saved.is_same_footage):
                    raise VsumError(f"{path}: is of other footage")
                found += [saved] if saved else []
            except NewerFormat as error:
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
        has_edits = result.state.opinions or any(mark.is_own for mark in result.state.marks)
        return result if result.is_same_footage or has_edits else None

    def _part(self, saved: Saved, numbers: Collection[int]) -> Saved:
        """Return what a review says about some of the sources."""
        prints = {self._sources[number].fingerprint for number in numbers}
        marks = tuple(mark for mark in saved.state.marks if mark.source in numbers)
        given = tuple(one for one in saved.state.opinions if one.fingerprint in prints)
        changed = {mark: when for mark, when in saved.changed.items() if mark.source in numbers}
        state = replace(saved.state, marks=marks, opinions=given)
        return replace(saved, state=state, changed=changed)

    def _with_edits(self, base: Saved, edits: Saved, numbers: set[int]) -> Saved:
        """Put another review's edits of some sources in place of a review's own."""
        rest = self._part(base, set(range(len(self._sources))) - numbers)
        kept = [mark for mark in base.state.marks if mark.source not in numbers or not mark.is_own]
        own = [mark for mark in edits.state.marks if mark.is_own or mark in base.state.marks]
        given = opinions.joined(rest.state.opinions + edits.state.opinions)
        marks = replace(base.state, marks=tuple(kept)).overlaid(own).marks
        state = replace(base.state.with_marks(marks), opinions=given)
        if state.draft:  # which is inspected around the user's marks
            state = replace(state, draft=replace(state, draft=None))
        return replace(base, state=state, changed={**rest.changed, **edits.changed})

    def begin(self, state: State) -> None:
        """Note what the review opens with, which is no change by the user."""
        self._own = {mark for mark in state.marks if mark.is_own}

    def save(self, state: State) -> str | None:
        """Return why the state could not be saved, if it could not."""
        try:
            self._write(state)
        except OSError as error:
            return f"{error.filename or 'the review'}: {error.strerror}"
        return None

    def _write(self, state: State) -> None:
        self._time = max(time.time(), self._time + 1e-3)  # the clock may have been set back
        own = {mark for mark in state.marks if mark.is_own}
        changed = self._changed | {Mark(*mark[:3]): self._time for mark in own ^ self._own}
        self._changed = dict(sorted(changed.items(), key=lambda item: item[1])[-KEPT_CHANGES:])
        self._own = own
        saved = Saved(self.path, self._time, state, self.typed, self._seen, self._changed)
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        is_first = not self.path.exists()
        with replacing(self.path, durable=False) as partial:
            partial.write_text(self._format.text(saved), encoding="ascii")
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
                if (now := self._format.read(old.path)) and now.time == old.time:
                    old.path.unlink()


def _joined(latest: Saved, other: Saved) -> Saved:
    """Add another review's edits. Where both changed a range, the later change stands."""
    won = {
        mark: when
        for mark, when in other.changed.items()
        if not mark.touches(mine for mine, then in latest.changed.items() if then >= when)
    }
    marks = [mark for mark in other.state.marks if mark.touches(won)]
    state = latest.state.overlaid(marks, within=list(won))
    state = replace(state, opinions=opinions.joined(other.state.opinions + state.opinions))
    return replace(latest, state=state, changed={**latest.changed, **won})
