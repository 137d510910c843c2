"""A selector: the best segments that fit, with no regard for repeats."""

from collections.abc import Sequence

import vsum


@vsum.hookimpl
def vsum_select(segments: Sequence[vsum.Segment], budget: float) -> list[int]:
    chosen = []
    for number in sorted(
        range(len(segments)), key=lambda n: -segments[n].score - segments[n].favour
    ):
        if segments[number].duration <= budget and segments[number].favour > -1:
            chosen.append(number)
            budget -= segments[number].duration
    return chosen
