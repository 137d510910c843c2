"""The models that come with vsum. `vsum train --shipped` rebuilds them."""

import json
import zlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

Model: TypeAlias = Mapping[str, Any]

FOLDER = Path(__file__).with_name("models")


def version(*names: str) -> str:
    """Return a plugin's `VERSION`, so that no cached result outlives the models behind it."""
    paths = (FOLDER / f"{name}.json" for name in names)
    return str(zlib.crc32(b"".join(path.read_bytes() for path in paths if path.exists())))


def chosen(name: str, given: Model | None, *designs: int) -> Model:
    """Return the user's model or else the shipped one. A design numbers the ranker's inputs."""
    model = load(name) if given is None else given
    if model.get("design") not in designs:
        raise ValueError(f"the {name} model is from another version of vsum; train it again")
    return model


@cache
def load(name: str) -> Model:
    model: Model = json.loads((FOLDER / f"{name}.json").read_bytes())["model"]
    return model
