"""Inspecting ahead, so that the next run on the same footage finds its picks in the cache."""

from vsum.picking.proposal import Proposer

OTHER_LENGTHS = 1 / 3, 2 / 3, 2


def inspect_shortlist(proposer: Proposer, budget: float, variant: int) -> None:
    """Inspect the contenders for the next variant and for other lengths. It changes no pick."""
    proposer.selection.settle(proposer.segments, budget, variant + 1)
    for factor in OTHER_LENGTHS:
        proposer.selection.settle(proposer.segments, budget * factor, variant)
