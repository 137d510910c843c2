"""A profile on disk: what one viewer kept, dropped and liked.

It holds small pictures rather than a fitted model, so whatever describes pictures on the day can
learn from it afresh.
"""

import base64
import io
import json
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_data_path

import vsum

FORMAT = 1
MOST_EXAMPLES = 400
"""Beyond this many, the oldest are forgotten."""
VERDICTS = {"kept": 1, "liked": 1, "dropped": -1, "unliked": -1}
NAME = re.compile(r'(?![.-])[^/\\:*?"<>|]{1,50}')
"""What every file system takes as the name of a file that is not hidden."""


class Example(NamedTuple):
    verdict: str
    file: str
    start: float
    end: float
    pictures: tuple[bytes, ...]
    """As JPEG."""
    numbers: Mapping[str, float]
    """Each feature's place within the example's own footage, from 0 to 1."""


def profile_folder() -> Path:
    return user_data_path("vsum", appauthor=False) / "profiles"


def profile_names() -> list[str]:
    return sorted(one.stem for one in profile_folder().glob("*.json") if NAME.fullmatch(one.stem))


class Profile:
    def __init__(self, name: str) -> None:
        self.name = unicodedata.normalize("NFC", name.strip()).lower()
        if not NAME.fullmatch(self.name) or not self.name.isprintable():
            raise vsum.UsageError(f"{name!r} cannot name a profile: use 1 to 50 letters and digits")
        self.path = profile_folder() / f"{self.name}.json"

    def load(self) -> dict[str, Example]:
        """Return the examples by key, the oldest first. A profile that is new has none."""
        if not self.path.exists():
            return {}
        document = vsum.read_document(self.path, "profile", FORMAT)
        try:
            return {key: _example(value) for key, value in document["examples"].items()}
        except (AttributeError, KeyError, OSError, OverflowError, TypeError, ValueError) as error:
            advice = "restore or delete it"
            raise vsum.VsumError(f"{self.path}: this profile is damaged; {advice}") from error

    @contextmanager
    def editing(self) -> Iterator[dict[str, Example]]:
        """Yield the examples to be changed in place, while no other process may change them."""
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)  # it holds pictures
            with vsum.locked(self.path.with_name(".lock")):
                before = self.load()
                yield (examples := dict(before))
                if examples != before:
                    self._save(examples)
        except OSError as error:
            raise vsum.VsumError(f"{self.path}: cannot be saved: {error.strerror}") from error

    def delete(self) -> None:
        with vsum.locked(self.path.with_name(".lock")):
            self.path.unlink()

    def _save(self, examples: Mapping[str, Example]) -> None:
        stored = {
            key: one._asdict() | {"pictures": [base64.b64encode(p).decode() for p in one.pictures]}
            for key, one in list(examples.items())[-MOST_EXAMPLES:]
        }
        with vsum.replacing(self.path.resolve()) as partial:
            partial.write_text(json.dumps({"format": FORMAT, "examples": stored}), "utf-8")


def _example(value: Mapping[str, Any]) -> Example:
    from PIL import Image

    pictures = tuple(base64.b64decode(text, validate=True) for text in value["pictures"])
    for picture in pictures:
        Image.open(io.BytesIO(picture), formats=["JPEG"]).load()
    numbers = {name: float(number) for name, number in value["numbers"].items()}
    start, end = float(value["start"]), float(value["end"])
    sound = math.isfinite(start + end) and all(0 <= number <= 1 for number in numbers.values())
    if value["verdict"] not in VERDICTS or not pictures or not sound:
        raise ValueError(value["verdict"])
    return Example(value["verdict"], str(value["file"]), start, end, pictures, numbers)
