"""Hard cuts between samples."""

import numpy as np

import vsum

LARGE = 0.3
CHANGED, SAME_VIEW = 12, 0.015
"""A view is the same if at most this share of its cells changed by this many grey levels."""
PASSING = 8.2
"""Seconds within which a view that comes back was never cut away from."""
COSTLY = 1.6
"""How much larger than its neighbours the packet of a frame that could not be predicted is."""


@vsum.hookimpl
def vsum_describe_frames(pictures: vsum.Pixels) -> dict[str, vsum.Array]:
    """Give `palette`: the root of a soft 5x5x5 colour histogram, which movement hardly changes."""
    colours = pictures[:, 2::5, 2::5].reshape(len(pictures), -1, 3) * np.float32(4 / 255)
    weights = (1 - np.abs(colours[..., None] - np.arange(5, dtype=np.float32))).clip(0)
    red, green, blue = weights.transpose(2, 0, 1, 3)
    pairs = (red[..., None] * green[..., None, :]).reshape(len(pictures), -1, 25)
    shares = (pairs.transpose(0, 2, 1) @ blue).reshape(len(pictures), -1) / colours.shape[1]
    return {"palette": np.sqrt(shares)}


@vsum.hookimpl
def vsum_detect_cuts(samples: vsum.Samples, survey: vsum.Samples) -> vsum.Mask:
    """Fast action changes the picture as much as a cut does, but it does so again and again."""
    if len(samples) < 2:
        return np.zeros(len(samples), bool)
    change = _change(samples)
    first, last = np.searchsorted(survey.times, samples.times[[0, -1]]).tolist()
    before, after = survey.part(max(first - 1, 0), first + 1), survey.part(last, last + 2)
    around = np.concatenate([[_change_within(before)], change, [_change_within(after)]])
    around[[0, -1]] = np.where(np.isnan(around[[0, -1]]), around[[2, -3]], around[[0, -1]])
    calmer, busier = np.sort(np.nan_to_num([around[:-2], around[2:]]), axis=0)
    # Seconds apart, only an obvious cut counts: an inspection will have the last word.
    usual = np.where(np.diff(samples.stops) > 1, np.maximum(calmer, busier * 0.8), calmer)
    cuts = (change > LARGE) & (change > 2 * usual)
    for row in np.flatnonzero(cuts):
        cuts[row] = not _view_returns(survey, samples.times[row], samples.times[row + 1])
    cuts |= (change > LARGE) & (samples["scene_key"][1:] > 0) & (change > 1.2 * calmer)
    costly = samples["spike"][:-1] > COSTLY
    cuts |= costly & (change > LARGE / 3) & (change > 4 * busier)  # between two similar views
    return np.append(cuts, False)


def _view_returns(survey: vsum.Samples, start: float, end: float) -> bool:
    """Whether the same view is seen shortly before and after: then something only passed by."""
    around = survey.between(end - PASSING, start + PASSING)
    before, after = np.meshgrid(
        np.flatnonzero(around.times <= start), np.flatnonzero(around.times >= end)
    )
    close = around.times[after] - around.times[before] <= PASSING
    earlier, later = (around["thumbnail"][rows[close]] + 1.0 for rows in (before, after))
    gain = earlier.mean(axis=1, keepdims=True) / later.mean(axis=1, keepdims=True)
    same = (np.abs(earlier - gain * later) > CHANGED).mean(axis=1) < SAME_VIEW
    is_view = np.minimum(np.ptp(earlier, axis=1), np.ptp(later, axis=1)) > 2 * CHANGED  # not blank
    return bool((same & is_view).any())


def _change_within(pair: vsum.Samples) -> float:
    """Return the change between two samples, as if they were neighbouring stops."""
    if len(pair) < 2:
        return np.nan
    return float(_change(pair)[0] / np.sqrt(pair.stops[1] - pair.stops[0]))


def _change(samples: vsum.Samples) -> vsum.Floats:
    """High only where both the colours and the layout change: a pan or a light changes one."""
    colours = np.linalg.norm(np.diff(samples["palette"], axis=0), axis=1)
    layout = samples["thumbnail"].reshape(-1, 9, 4, 16, 4).mean(axis=(2, 4), dtype=np.float32)
    layout = layout.reshape(len(samples), -1)
    layout -= layout.mean(axis=1, keepdims=True)
    layout /= np.linalg.norm(layout, axis=1, keepdims=True) + 1
    unlike = (np.diff(layout, axis=0) ** 2).sum(axis=1) / 2
    change: vsum.Floats = np.sqrt(colours * unlike)
    return change
