"""Model files: what `vsum train` writes and `--model` reads."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vsum.base.atomic import replacing
from vsum.base.errors import VsumError
from vsum.base.stored import read_document

FORMAT = 1


def save_model(path: Path, ranker: str, model: Mapping[str, Any]) -> None:
    document = {"format": FORMAT, "ranker": ranker, "model": model}
    with replacing(path) as partial:
        partial.write_text(json.dumps(document, separators=(",", ":")) + "\n", encoding="utf-8")


def load_model(path: Path) -> tuple[str, Mapping[str, Any]]:
    """Return the name of the ranker that made a model, and the model."""
    document = read_document(path, "model", FORMAT)
    ranker, model = document.get("ranker"), document.get("model")
    if not isinstance(ranker, str) or not isinstance(model, dict):
        raise VsumError(f'{path}: not a model: "ranker" or "model" is missing')
    return ranker, model
