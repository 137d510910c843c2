"""Gathering the changes between looks into bursts of movement, in a form that can be cached."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

import vsum
from vsum_plugins.events.kernels import box_mean
from vsum_plugins.events.pictures import SUDDEN, Change, Look, Verdict, compare
from vsum_plugins.events.restless import is_caption

SAME_BURST = 0.8
"""Seconds."""
SETTLING = 0.4
"""Seconds around a great change of light, in which the exposure and the encoder catch up."""
SOLID = 20.0
"""The weight from which a burst is something, and not leaves or the encoder's doing."""
NEAR, CLOSE = 0.2, 0.04
"""Shares of the picture within which solid movements are one thing's, and faint ones."""
CANDIDATES = 10
"""The most looks of a burst that are compared with its ends."""
NOVELTY = 3.3
"""Puts the weight of one comparison on the scale of a whole burst's."""


@dataclass(frozen=True)
class Step:
    """A change from one look to the next."""

    start: float
    end: float
    before: vsum.Pixels
    after: vsum.Pixels
    change: Change

    @cached_property
    def box(self) -> vsum.Ints:
        """The top, left, bottom and right of the cells that changed."""
        cells = np.argwhere(self.change.cells)
        return np.append(cells.min(axis=0), cells.max(axis=0) + 1)

    @property
    def place(self) -> vsum.Floats:
        """The same, as shares of the picture."""
        return self.box / (2 * self.change.cells.shape)


@dataclass(frozen=True)
class Burst:
    """Its times are seconds since the recording began."""

    start: float
    end: float
    best: float
    size: float
    """The share of the picture that has changed at the best moment."""
    weight: float
    steps: float
    before: vsum.Pixels
    after: vsum.Pixels
    first_place: vsum.Floats
    last_place: vsum.Floats
    restless: vsum.Pixels
    """As `compare` takes it, with 255 for infinity."""


def distance(one: vsum.Floats, other: vsum.Floats) -> float:
    """Return the gap between two places, which is negative if they overlap."""
    return float(max(*(one[:2] - other[2:]), *(other[:2] - one[2:])))


def stored_bursts(steps: Sequence[Step], restless: vsum.Floats, duration: float) -> vsum.Columns:
    """The faintest are kept only where they may belong to a solid one: wind fills a cache."""
    weighed = [(one, _weight(one, restless)) for one in _gathered(steps, restless)]
    ends = [step.place for one, weight in weighed if weight >= SOLID for step in (one[0], one[-1])]
    kept, rows = [], []
    for one, weight in weighed:
        is_near = (distance(step.place, end) <= CLOSE for step in (one[0], one[-1]) for end in ends)
        is_at_edge = min(one[0].start, duration - one[-1].end) < SAME_BURST
        if weight >= SOLID / 2 or is_at_edge or any(is_near):
            best = _best_moment(one, restless) if weight >= SOLID else (one[0].end, 0.0)
            rows.append((one[0].start, one[-1].end, *best, weight, len(one)))
            kept.append(one)
    if not rows:
        return {"numbers": np.zeros(0)}
    return {
        "numbers": np.array(rows),
        "pictures": np.array([(one[0].before, one[-1].after) for one in kept]),
        "places": np.array([(one[0].place, one[-1].place) for one in kept]),
        "restless": np.ceil(restless).clip(max=255).astype(np.uint8),
    }


def read_bursts(stored: vsum.Columns, origin: float) -> Iterator[Burst]:
    for row, (*times, size, weight, steps) in enumerate(stored["numbers"].tolist()):
        start, end, best = (origin + time for time in times)
        (before, after), (first, last) = stored["pictures"][row], stored["places"][row]
        restless = stored["restless"]
        yield Burst(start, end, best, size, weight, steps, before, after, first, last, restless)


def only_at(place: vsum.Floats, restless: vsum.Floats) -> vsum.Floats:
    """Return what makes `compare` look at one place alone."""
    top, left, bottom, right = (place * (2 * restless.shape)).round().astype(int)
    near = np.s_[max(top - 3, 0) : bottom + 3, max(left - 3, 0) : right + 3]
    limited = np.full_like(restless, np.inf)
    limited[near] = restless[near]
    return limited


def _weight(burst: Sequence[Step], restless: vsum.Floats) -> float:
    """Leaves never get far from where they were, so a burst must also differ from its start."""
    moved = sum(step.change.weight for step in burst)
    if moved < SOLID / 2:
        return moved
    before, rows = Look(burst[0].before), _some(burst)
    is_speckled = any(_patches(burst[row].change.cells) > 2 for row in rows)
    novelties = []
    for row in rows:
        new = compare(before, Look(burst[row].after), only_at(burst[row].place, restless))
        is_followed = row + 1 < len(burst) and burst[row + 1].end - burst[row].end <= SAME_BURST
        if is_speckled and new.weight and is_followed:  # rain is gone by the next look
            there = np.where(box_mean(new.cells.astype(np.float32), 3) > 0.01, restless, np.inf)
            new = min(
                new, compare(before, Look(burst[row + 1].after), there), key=lambda one: one.weight
            )
        novelties.append(new.weight)
    return NOVELTY * sorted(novelties)[-2 if len(novelties) > 2 else -1]


def _patches(cells: vsum.Mask) -> int:
    from scipy.ndimage import label

    return int(label(box_mean(cells.astype(np.float32), 9) > 0.001)[1])


def _some(burst: Sequence[Step]) -> range:
    return range(0, len(burst), len(burst) // CANDIDATES + 1)


def _gathered(steps: Sequence[Step], restless: vsum.Floats) -> list[list[Step]]:
    """Each step joins the burst that it carries on, though a stray flicker may come between."""
    moves = [step for step in steps if step.change.verdict == Verdict.MOVED]
    relit = [
        step for step in steps if step.change.verdict == Verdict.RELIT or step.change.light > SUDDEN
    ]
    bursts: list[list[Step]] = []
    for step in steps:
        going = [one for one in bursts[-4:] if step.start - one[-1].end <= SAME_BURST]
        if step.change.verdict == Verdict.RELIT:
            for burst in going:  # what was moving can still be followed
                near = only_at(burst[-1].place, restless)
                if (change := compare(Look(step.before), Look(step.after), near)).weight:
                    burst.append(replace(step, change=change._replace(weight=0.0)))
        elif not _is_tick(step, moves):
            if burst := next((one for one in going if _goes_on(one[-1], step)), []):
                burst.append(step)
            else:
                bursts.append([step])
    return [one for one in bursts if not all(_is_settling(step, relit) for step in one)]


def _goes_on(before: Step, step: Step) -> bool:
    is_faint = min(before.change.weight, step.change.weight) < SOLID / 2
    return not is_faint or distance(before.place, step.place) <= CLOSE


def _is_settling(step: Step, relit: Sequence[Step]) -> bool:
    return any(max(step.start - one.end, one.start - step.end) < SETTLING for one in relit)


def _is_tick(step: Step, moves: Sequence[Step]) -> bool:
    """Whether it is a clock's digits that jump, and no animal that walks along the edge."""
    top, left, bottom, right = step.box.tolist()
    is_text = is_caption(slice(top, bottom), slice(left, right), step.change.cells.shape)
    if not is_text or step.end - step.start > SAME_BURST:
        return False
    return not any(step.start == one.end or step.end == one.start for one in moves)


def _best_moment(burst: Sequence[Step], restless: vsum.Floats) -> tuple[float, float]:
    """Return when the most is in view, and how much. What the edge cuts off counts for less."""
    height, width = restless.shape
    weights = np.outer(np.hanning(height + 2)[1:-1], np.hanning(width + 2)[1:-1])
    ends, shown = (Look(burst[0].before), Look(burst[-1].after)), []
    for step in (burst[row] for row in _some(burst)):
        look = Look(step.after)
        come, going = (compare(end, look, restless).cells for end in ends)
        shown.append((float(weights[come & going].sum() + 0.5 * weights[come].sum()), step.end))
    size, time = max(shown)
    return time, 2 * size / weights.size
