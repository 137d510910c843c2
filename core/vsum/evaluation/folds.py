"""Dealing labelled videos into folds, so that no model is tested on what it saw."""

import random
from collections.abc import Sequence

from vsum.base.errors import UsageError, VsumError
from vsum.evaluation.examples import CATALOGUE, LabelledFootage

FOLDS = 5


def deal(
    examples: Sequence[LabelledFootage], *, by_category: bool = False, seed: int = 0
) -> list[int]:
    """Return each example's fold. A video, or a whole category, is never split between two."""
    _refuse_copies(examples)
    groups = [_category(one) if by_category else one.sources[0].fingerprint for one in examples]
    order = sorted(set(groups))
    if len(order) < 2:
        kind = "categories" if by_category else "labelled videos"
        raise UsageError(f"a trainable ranker is tested on what it has not seen: give two {kind}")
    random.Random(seed).shuffle(order)
    folds = {group: place % FOLDS for place, group in enumerate(order)}
    return [folds[group] for group in groups]


def _category(example: LabelledFootage) -> str:
    if not example.category:
        where = example.path.with_name(CATALOGUE)
        raise UsageError(f"{example.name} has no category; list its name and category in {where}")
    return example.category


def _refuse_copies(examples: Sequence[LabelledFootage]) -> None:
    owners: dict[str, LabelledFootage] = {}
    for example in examples:
        for source in example.sources:
            if (owner := owners.setdefault(source.fingerprint, example)) is not example:
                twice = f"{owner.path} and {example.path} label the same footage"
                raise VsumError(f"{twice}, so a model would be tested on what it saw; keep one")
