"""The default ranker."""

from vsum_plugins.ranking.baseline import vsum_explain, vsum_rank

__all__ = ["vsum_explain", "vsum_rank"]
