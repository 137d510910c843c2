"""Searching the pictures by SigLIP, and what else that model tells of them."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import vsum
from vsum_plugins.search.conversion import IDENTITY, WEIGHTS
from vsum_plugins.search.published import SIGLIP

if TYPE_CHECKING:
    from vsum_plugins.search.index import Indexer

VERSION = "1"
OPTIONS = {"weights": ""}
"""A folder with the model, or with another SigLIP of its size."""
MODELS = [SIGLIP]
FEATURES = ("meaning",)
WHOLE_RUN = True
TRACKS = ["shows"]
TRACK_SECONDS = math.inf


@vsum.hookimpl
def vsum_options() -> list[vsum.Option]:
    return [vsum.Option("describe", "Say in a few words what each segment shows.", False)]


@vsum.hookimpl
def vsum_check(options: vsum.Options, monitor: vsum.Monitor) -> None:
    if options["describe"]:
        SIGLIP.find(options["weights"], monitor)


@vsum.hookimpl
def vsum_side_files(options: vsum.Options) -> list[Path]:
    """Another model in the same folder must not find this one's words in the cache."""
    folder = Path(os.path.expanduser(options["weights"]))  # noqa: PTH111 (it never raises)
    files = [folder, folder / IDENTITY, folder / WEIGHTS] if options["weights"] else []
    return list(filter(os.path.isfile, files))


@vsum.hookimpl
def vsum_search(
    query: str | vsum.Pixels,
    ranges: Sequence[vsum.Range],
    closely: bool,
    services: vsum.Services,
    options: vsum.Options,
) -> list[vsum.Segment] | None:
    from vsum_plugins.search.moments import moments, picture_logits
    from vsum_plugins.search.vocabulary import Vocabulary

    indexer, sources = _indexer(options, services), [one.source for one in ranges]
    checkpoint = indexer.checkpoint
    if isinstance(query, str):
        texts = checkpoint.texts
    elif not checkpoint.is_wanted:  # there are other ways to compare pictures
        return None
    if not ranges:
        return []
    indexes = indexer.close(ranges) if closely else indexer.whole(sources)
    if isinstance(query, str):
        vector = texts.embed([query])[0]
        logits = [texts.logits(index.vectors @ vector) for index in indexes]
    else:
        vector, words = checkpoint.pictures.embed([query])[0], Vocabulary(checkpoint, services)
        logits = [picture_logits(vector, index, words) for index in indexes]
    return moments(sources, indexes, logits, closely=closely)


@vsum.hookimpl
def vsum_tracks(
    source: vsum.Source, services: vsum.Services, options: vsum.Options
) -> dict[str, list[vsum.Span]] | None:
    """Unless it is asked for, describe only what has been searched, which costs next to nothing."""
    from vsum_plugins.search.vocabulary import Vocabulary

    indexer = _indexer(options, services)
    if options["describe"]:
        indexer.whole([source])
    with suppress(vsum.VsumError):  # a model's folder may be missing in a run that does not need it
        if index := indexer.known(source):
            return {"shows": Vocabulary(indexer.checkpoint, services).spans(index)}
    services.monitor.check()
    return None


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
