"""Clips that play straight on from each other."""

from collections.abc import Sequence

import vsum


def unbroken_runs(clips: Sequence[vsum.Clip]) -> list[list[vsum.Clip]]:
    runs: list[list[vsum.Clip]] = []
    for clip in clips:
        if runs and clip.pick.touches(runs[-1][-1].pick):
            runs[-1].append(clip)
        else:
            runs.append([clip])
    return runs
