"""Searching the pictures by SigLIP, and what else that model tells of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import vsum
from vsum_plugins.search.published import SIGLIP

if TYPE_CHECKING:
    from vsum_plugins.search.index import Indexer

VERSION = "1"
OPTIONS = {"weights": ""}
"""A folder with the model, or with another SigLIP of its size."""
MODELS = [SIGLIP]
FEATURES = ("meaning",)
WHOLE_RUN = True


@vsum.hookimpl
def vsum_features(
    segments: Sequence[vsum.Segment], footage: vsum.Footage, options: vsum.Options
) -> dict[str, list[vsum.Floats]]:
    indexes = _indexer(options, footage).whole(footage.sources)
    return {"meaning": [indexes[one.source.number].mean(one.start, one.end) for one in segments]}


def _indexer(options: vsum.Options, services: vsum.Services) -> Indexer:
    from vsum_plugins.search.checkpoint import Checkpoint
    from vsum_plugins.search.index import Indexer

    return Indexer(Checkpoint(options["weights"], services), services)
