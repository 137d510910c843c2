"""Names for outputs, so that inputs with equal names stay apart in one folder."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path

LONGEST = 160
"""Bytes. It leaves room for what formats add."""
SUFFIX = "-summary"


def output_names(inputs: Sequence[Path], earlier: Mapping[Path, str]) -> dict[Path, str]:
    """Give each input the shortest name that tells it from the rest. `earlier` names stay."""
    choices = {path: _choices(path) for path in {*inputs, *earlier}}
    wanted = Counter(name for own in choices.values() for name in set(map(_folded, own)))
    names, taken = dict(earlier), set(map(_folded, earlier.values()))
    for path in sorted(set(inputs) - set(earlier)):
        unique = (name for name in choices[path] if wanted[_folded(name)] == 1)
        options = (name for some in (unique, _numbered(choices[path][0])) for name in some)
        names[path] = next(name for name in options if _folded(name) not in taken)
        taken.add(_folded(names[path]))
    return names


def _choices(path: Path) -> list[str]:
    """Return `clip`, `day1-clip`, `trip-day1-clip` and so on, then the same with the extension."""
    stems = [path.name] if path.is_dir() else [path.stem, f"{path.stem}-{path.suffix[1:]}"]
    folders = path.parent.parts[1:]
    return [
        _fitted("-".join((*folders[len(folders) - depth :], stem))) + SUFFIX
        for stem in stems
        for depth in range(len(folders) + 1)
    ]


def _numbered(name: str) -> Iterator[str]:
    return (f"{name.removesuffix(SUFFIX)}-{number}{SUFFIX}" for number in count(1))


def _fitted(name: str) -> str:
    while len(os.fsencode(name)) > LONGEST:
        name = name[:-1]
    return name


def _folded(name: str) -> str:
    """Names that differ only so are one file on most Macs, Windows disks and shares."""
    return unicodedata.normalize("NFC", name).casefold()
