"""Clips that play straight on from each other."""

from collections.abc import Sequence

import vsum


def unbroken_runs(clips: Sequence[vsum.Clip]) -> list[list[vsum.Clip]]:
    rest = iter(clips)
    return [[next(rest) for _ in take] for take in vsum.takes([clip.pick for clip in clips])]
