"""The models that come with vsum. `vsum train --shipped` rebuilds them."""

import json
import zlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

Model: TypeAlias = Mapping[str, Any]

FOLDER = Path(__file__).with_name("models")


def version(name: str) -> str:
    """Return a plugin's `VERSION`, so that no cached result outlives the model behind it."""
    path = FOLDER / f"{name}.json"
    return str(zlib.crc32(path.read_bytes())) if path.exists() else "untrained"


def chosen(name: str, given: Model | None, design: int) -> Model:
    """Return the user's model or else the shipped one. `design` numbers the ranker's inputs."""
    model = _load(name) if given is None else given
    if model.get("design") != design:
        raise ValueError(f"the {name} model is from another version of vsum; train it again")
    return model


@cache
def _load(name: str) -> Model:
    model: Model = json.loads((FOLDER / f"{name}.json").read_bytes())["model"]
    return model
