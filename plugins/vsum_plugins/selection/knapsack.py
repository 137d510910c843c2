"""The paper's exact 0/1 knapsack, over values that discount repeats and crowding."""

from collections.abc import Sequence

import numpy as np

import vsum
from vsum_plugins.selection.photo_share import within_share
from vsum_plugins.selection.repeats import Repeats

DEFAULT = True
OPTIONS = {"repeats": 0.7, "spread": 0.02, "photos": 0.33}
"""How much of its value a segment loses by looking like a better one, and by lying next to one;
and the share of the length that photos may have, as long as there is video for the rest."""
FURTHER_REPEATS = 0.5
"""The further discount for each repeat after the first, so that scenes take turns."""
SAME_SCENE = 0.8
FLOOR = 0.2
"""The value of a second with score 0, so that new scenery beats a third view of the best."""
CONTENDING_BUDGETS = 2.5
COST_OF_A_CUT = 1.8
"""Seconds that a viewer needs to find their bearings: one long pick beats two short ones."""
COST_OF_A_PHOTO = 0.9
"""The same for a photo, which is taken in at a glance: it then competes with a shot of 6 s."""
WANTED = 6.0
"""What full favour adds to a second's value, whatever it repeats. Half favour adds a sixteenth."""
MOST_OF_ONE_SCENE = 0.5
"""The share of the summary up to which favour adds that value to views of one scene."""
NEARLY_FULL, SHORTFALL = 0.96, 0.05
"""A brief summary that uses less than this share of its length loses this share of its value."""
BRIEF = 30.0
"""Seconds. In a longer summary, a gap that matters has room for the start of another segment."""
STEEPNESS = 3
"""The power to which a second's value is raised, so that fitting the length seldom overrules it."""
FINEST_UNIT, MOST_UNITS = 0.001, 60_000
MOST_CELLS = 40_000_000


@vsum.hookimpl
def vsum_select(
    segments: Sequence[vsum.Segment],
    budget: float,
    kept: Sequence[vsum.Segment],
    options: vsum.Options,
) -> list[int]:
    rows = within_share(segments, budget, kept, options["photos"])
    return [rows[n] for n in _chosen([segments[row] for row in rows], budget, kept, options)]


def _chosen(
    segments: Sequence[vsum.Segment],
    budget: float,
    kept: Sequence[vsum.Segment],
    options: vsum.Options,
) -> list[int]:
    durations = np.array([segment.duration for segment in segments])
    if durations.sum() <= budget + 1e-6:
        return list(range(len(segments)))
    contenders, worth, bonus = _discounted(segments, durations, budget, kept, options)
    seconds = durations[contenders]
    costs = [COST_OF_A_PHOTO if segments[n].source.is_photo else COST_OF_A_CUT for n in contenders]
    values = (worth + bonus) ** STEEPNESS * np.maximum(seconds - costs, seconds / 4)
    # Whole milliseconds where the table allows it, and always rounded up, so the budget holds.
    units = min(MOST_UNITS, max(MOST_CELLS // max(len(contenders), 1), 4 * len(contenders)))
    unit = FINEST_UNIT * np.ceil(budget / units / FINEST_UNIT)
    weights = np.ceil(seconds / unit - 1e-6).astype(int)
    shortfall = SHORTFALL if budget < BRIEF else 0.0
    chosen = knapsack(values, weights, int(budget / unit + 1e-6), shortfall)
    return [contenders[n] for n in chosen]


def knapsack(
    values: vsum.Floats, weights: vsum.Ints, capacity: int, shortfall: float = 0.0
) -> list[int]:
    """Return the items of the greatest total value whose weights fit, exactly.

    A choice that is not nearly full loses the share `shortfall` of its value.
    """
    best = np.append(0, np.full(capacity, -np.inf))  # by their exact weight
    taken = np.zeros((len(values), capacity + 1), bool)
    for item, (value, weight) in enumerate(zip(values, weights.tolist(), strict=True)):
        if weight <= capacity:
            with_item = best[: capacity + 1 - weight] + value
            np.greater(with_item, best[weight:], out=taken[item, weight:])
            np.maximum(with_item, best[weight:], out=best[weight:])
    best[: int(NEARLY_FULL * capacity)] *= 1 - shortfall
    chosen, capacity = [], int(best.argmax())
    for item in reversed(range(len(values))):
        if taken[item, capacity]:
            chosen.append(item)
            capacity -= int(weights[item])
    return chosen[::-1]


def _discounted(
    segments: Sequence[vsum.Segment],
    durations: vsum.Floats,
    budget: float,
    kept: Sequence[vsum.Segment],
    options: vsum.Options,
) -> tuple[list[int], vsum.Floats, vsum.Floats]:
    """Take the best one by one. Return them, with their worth and bonus given those before."""
    everything = [*segments, *kept]
    repeats = Repeats(everything)
    middles = np.array([segment.position + segment.duration / 2 for segment in everything])
    reach = max(np.ptp(middles) * durations.mean() / budget, durations.mean())
    base = np.array([FLOOR + segment.score**2 for segment in everything])
    favour = np.array([segment.favour for segment in everything])
    base *= np.maximum((1 + favour) ** 2, 1e-3)
    base[len(segments) :] = 0
    base[: len(segments)][durations > budget + 1e-6] = 0
    repeat, further, crowding = np.zeros((3, len(base)))
    wanted = WANTED * favour.clip(0) ** 4 * (base > 0)
    lengths = np.array([segment.duration for segment in everything])
    allowance = MOST_OF_ONE_SCENE * (budget + lengths[len(segments) :].sum()) - lengths
    is_personal = wanted.any()

    def account_for(row: int) -> None:
        apart, resemblance = np.abs(middles - middles[row]), repeats.again(row)
        np.add(further, np.minimum(repeat, resemblance), out=further)
        np.maximum(repeat, resemblance, out=repeat)
        np.maximum(crowding, 1 - apart / reach, out=crowding)
        base[row] = wanted[row] = 0
        if is_personal:
            same_scene = repeats.looks @ repeats.looks[row] > SAME_SCENE
            allowance[same_scene] -= lengths[row]
            wanted[same_scene & (allowance < 0)] = 0

    for row in range(len(segments), len(everything)):
        account_for(row)
    contenders: list[int] = []
    worth, bonus, seconds = [], [], 0.0
    discounts = np.clip([options["repeats"], options["spread"]], 0, 0.99)
    while base.any() and (seconds < CONTENDING_BUDGETS * budget or len(contenders) < 24):
        current = base * (1 - discounts[0] * repeat) * (1 - discounts[1] * crowding)
        current /= 1 + FURTHER_REPEATS * discounts[0] * further
        contenders.append(row := int((current + wanted).argmax()))
        worth.append(current[row])
        bonus.append(wanted[row])
        seconds += durations[row]
        account_for(row)
    return contenders, np.array(worth), np.array(bonus)
