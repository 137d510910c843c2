"""Finding the footage that the rows of a CSV cut list belong to."""

import os
import re
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from vsum.base.errors import UsageError, VsumError
from vsum.engine import Engine
from vsum.model.file_kinds import VIDEO_EXTENSIONS
from vsum.model.source import Source


class ListedFootage:
    """The files `given` with a list or, if none, those that its rows name or it is named after."""

    def __init__(self, path: Path, names: list[str], given: Sequence[Path], engine: Engine) -> None:
        self._names = {name: name for name in names if name}
        if not given:
            self._names = {name: str(_located(name, path, engine)) for name in self._names}
            given = list(dict.fromkeys(map(Path, self._names.values()))) or [_beside(path, engine)]
        self.sources = engine.open(given)
        self._matches = {name: self._match(to, path) for name, to in self._names.items()}
        # Cameras reuse file names, so two rows that lead to one file may have meant two.
        first_names: dict[int, str] = {}
        for name, found in self._matches.items():
            other = first_names.setdefault(found[0].number, name) if len(found) == 1 else name
            if os.path.realpath(path.parent / other) != os.path.realpath(path.parent / name):
                raise VsumError(f"{path}: {other} and {name} cannot both be {found[0].path}")

    def source_of(self, name: str) -> Source:
        is_single = len(self.sources) == 1 and len(self._names) < 2
        if len(fitting := self.sources if is_single else self._matches.get(name, [])) == 1:
            return fitting[0]
        name = self._names.get(name, "")
        wrong = f"{name} is not just one of the inputs" if name else "its label names no file"
        raise VsumError(f"{wrong}; with several files, label each row with its own")

    def _match(self, name: str, path: Path) -> list[Source]:
        """Return the source with that path or, failing that, those whose paths end most like it."""
        named, parts = path.absolute().parent / name, PureWindowsPath(name).parts
        if exact := [source for source in self.sources if source.path == named]:
            return exact[:1]
        for depth in range(len(parts), 0, -1):
            if alike := [one for one in self.sources if one.path.parts[-depth:] == parts[-depth:]]:
                return alike
        return []


def _is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_EXTENSIONS


def _located(name: str, path: Path, engine: Engine) -> Path:
    """Find what a label names: where it says or, if it has moved, beside the list."""
    # Unlike `Path.is_file`, this does not fail on a label that is longer than any name.
    if os.path.isfile(named := path.absolute().parent / name):  # noqa: PTH113
        return named
    if os.path.isfile(moved := path.absolute().with_name(PureWindowsPath(name).name)):  # noqa: PTH113
        engine.monitor.notice(f"{name} has moved; using {moved}")
        return moved
    raise VsumError(f"{path}: {name}: no such file; name the footage: vsum VIDEO {path.name}")


def _beside(path: Path, engine: Engine) -> Path:
    """Find the one video that the list is named after, as in `ski.csv` or `ski.mp4-llc-edl.csv`."""
    stem = re.sub("-(?:llc-edl|proj|summary)$", "", path.stem)
    folder = path.absolute().parent
    fitting = [one for one in folder.iterdir() if stem in (one.stem, one.name) and _is_video(one)]
    if len(fitting) != 1:
        raise UsageError(f"{path}: does not say which footage it cuts; run vsum VIDEO {path.name}")
    engine.monitor.notice(f"{path}: using {fitting[0].name}")
    return fitting[0]
