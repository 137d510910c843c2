"""Inspecting ahead, so that the next run on the same footage finds its picks in the cache."""

from vsum.proposal import Proposer
from vsum.summary import Summary

OTHER_LENGTHS = 1 / 3, 2 / 3, 2


def inspect_shortlist(proposer: Proposer, summary: Summary, variant: int) -> None:
    """Inspect the contenders for the next variant and for other lengths. It changes no pick."""
    proposer.settle(proposer.segments, summary.length, variant + 1)
    for factor in OTHER_LENGTHS:
        proposer.settle(proposer.segments, summary.length * factor, variant)
