"""What the sizes of packets say about a block, before anything is decoded."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import vsum
from vsum_plugins.events.blocks import Block, Piece, key_times, packets_in

CLOSEST, FURTHEST = 0.7, 2.6
"""Seconds between stops. Keyframes further apart than that are too few to see every event by."""
STILL = 0.012
"""An interval is nearly empty if its usual predicted frame is under this share of a keyframe."""
FAINT, PLAIN = 0.002, 0.03
"""What a faint and a plain event add to the bytes of a second, as shares of a keyframe."""
SPREADS = 4.0
AROUND = 7


class Stops(NamedTuple):
    """The places at which a block is first looked at, and what is known of each up to the next."""

    pieces: list[Piece]
    times: vsum.Floats
    """In each one's source."""
    is_idle: vsum.Mask
    """Whether the encoder found nothing at all to describe."""
    is_doubtful: vsum.Mask
    """Whether something may come and go unseen by the stops."""
    is_walked: vsum.Mask
    """Whether it lies in a long GOP, whose frames are decoded anyway to reach the stops."""


def plan(block: Block) -> Stops:
    pieces: list[Piece] = []
    rows = []
    for piece in block.pieces:
        rows.append(own := _intervals(piece))
        pieces += [piece] * len(own)
    times, walked, key, usual, peak = np.concatenate(rows).T
    key = np.median(key)
    floor, spread = _floor_and_spread(peak)
    is_level = peak - np.quantile(peak, 0.25) <= FAINT * key + 0.25 * np.quantile(peak, 0.25)
    is_idle = (usual < STILL * key) & (usual > 0) & is_level & (peak - floor <= _bar(spread, key))
    # Padded or intra-only video has sizes that do not answer to what happens.
    is_mute = (usual <= 0) | ((usual >= STILL * key) & (spread < 0.002 * floor))
    is_doubtful = (
        (peak - floor > _bar(spread, key)) | is_mute | (SPREADS * spread > 4 * PLAIN * key)
    )
    is_walked = walked > 0
    return Stops(pieces, times, is_idle, (is_doubtful | is_walked) & ~is_idle, is_walked)


def _bar(spread: float, key: float) -> float:
    return float(np.clip(SPREADS * spread, FAINT * key, PLAIN * key))


def _floor_and_spread(peaks: vsum.Floats) -> tuple[vsum.Floats, float]:
    """Return what is usual around each interval, and by how much the calm ones differ from that."""
    around = sliding_window_view(
        np.pad(peaks, AROUND, "reflect" if len(peaks) > 1 else "edge"), 2 * AROUND + 1
    )
    steps = np.abs(np.diff(peaks, prepend=peaks[-1]))
    return np.median(around, axis=1), float(np.quantile(steps, 0.4)) / 0.74


def _intervals(piece: Piece) -> vsum.Floats:
    """Return a row for each stop: time, walked, keyframe bytes, usual bytes and peak bytes."""
    source, index = piece.source, piece.source.index
    packets = packets_in(source, piece.start, piece.end)
    times = index.ticks[packets] * float(index.time_base)
    sizes = index.sizes[packets].astype(float)
    is_key = np.isin(np.arange(packets.start, packets.start + len(sizes)), index.keys)
    stops, walked = _stops(piece, np.sort(times))
    places = np.searchsorted(stops, times + vsum.EDGE, "right") - 1
    places[(times >= piece.end - vsum.EDGE) | is_key] = -1
    order = np.argsort(places, kind="stable")
    groups = np.split(sizes[order], places[order].searchsorted(np.arange(len(stops))))[1:]
    key, second = float(np.median(sizes[is_key])), max(round(source.rate), 1)
    rows = []
    for stop, is_walked, own in zip(stops, walked, groups, strict=True):
        count = min(second, len(own))
        peak = np.convolve(own, np.ones(count), "valid").max() * second / count if count else 0
        rows.append((stop, is_walked, key, own.mean() if count else 0, peak))
    return np.array(rows)


def _stops(piece: Piece, shown: vsum.Floats) -> tuple[list[float], list[bool]]:
    keys, kept = key_times(piece.source), [piece.start]
    for time in keys[(keys > piece.start) & (keys < piece.end - vsum.EDGE)].tolist():
        if time - kept[-1] >= CLOSEST:
            kept.append(time)
    stops, walked = [], []
    for start, end in pairwise([*kept, piece.end]):
        inner = shown[(shown > start + CLOSEST) & (shown < end - CLOSEST)]
        is_long = end - start > FURTHEST
        firsts = np.unique((inner - start) // 2, return_index=True)[1][1 : None if is_long else 0]
        stops += [start, *inner[firsts].tolist()]
        walked += [is_long] * (1 + len(firsts))
    return stops, walked
