"""Finding labelled footage: videos with labels beside them, and reviewed cut lists."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vsum.base.errors import VsumError
from vsum.base.tables import read_table
from vsum.cutlists.json_list import read_cut_list
from vsum.engine import Engine
from vsum.evaluation.labels import Labels, Rating, read_frame_scores, read_sheet
from vsum.model.file_kinds import VIDEO_EXTENSIONS
from vsum.model.source import Source

CATALOGUE = "videos.csv"
"""Optional, with the columns `name` and `category`."""


@dataclass(frozen=True, eq=False)
class LabelledFootage:
    """Footage that is ranked in one run, and its labels."""

    path: Path
    """The file of labels."""
    sources: tuple[Source, ...]
    """Empty where a research set comes without its videos."""
    labels: Labels
    category: str | None = None

    @property
    def name(self) -> str:
        return self.path.stem


def find_examples(engine: Engine, inputs: Sequence[Path]) -> list[LabelledFootage]:
    """Read folders, with those inside them, and cut lists or videos that are given by name."""
    examples: dict[Path, LabelledFootage] = {}
    for given in inputs:
        if given.is_dir():
            folders = [given, *(p for p in sorted(given.rglob("*")) if p.is_dir())]
            shown = [p for p in folders if not any(n[0] == "." for n in p.relative_to(given).parts)]
            found = [one for folder in shown for one in _in_folder(engine, folder)]
        elif not given.exists():
            raise VsumError(f"{given}: no such file or folder")
        elif given.suffix.lower() == ".json":
            found = [_reviewed(engine, given)]
        else:
            found = list(_in_folder(engine, given.parent, only=given))
        if not found:
            raise VsumError(
                f"{given}: no labels; put NAME.csv, with start, end and score, beside each video, "
                "or give a reviewed cut list"
            )
        examples |= {example.path.resolve(): example for example in found}
    return list(examples.values())


def with_videos(engine: Engine, examples: Sequence[LabelledFootage]) -> list[LabelledFootage]:
    """Leave out the labels whose videos are missing, and say so."""
    present = [example for example in examples if example.sources]
    for example in examples:
        if not present:
            raise VsumError(f"{example.path}: there is no video of that name beside it")
        if not example.sources:
            engine.monitor.notice(f"{example.path.parent}: skipped labels that have no video")
    return present


def _in_folder(engine: Engine, folder: Path, only: Path | None = None) -> Iterator[LabelledFootage]:
    files = [p for p in sorted(folder.iterdir()) if p.is_file() and not p.name.startswith(".")]
    videos = [path for path in files if path.suffix.lower() in VIDEO_EXTENSIONS]
    categories, used = _categories(folder / CATALOGUE, videos), set()
    for path in files:
        kind = path.suffix.lower()
        own = [v for v in videos if path.stem.casefold() in (v.stem.casefold(), v.name.casefold())]
        if only and (only not in (path, *own) or kind == ".json"):
            continue
        if kind == ".json" and _is_cut_list(path):
            example = _reviewed(engine, path)
        elif kind == ".npz" or (kind == ".csv" and own):
            example = _beside(engine, path, own)
        else:
            if kind == ".csv" and path.name != CATALOGUE:
                engine.monitor.notice(f"{path}: skipped: there is no video of that name")
            continue
        used |= {source.path for source in example.sources}
        yield replace(example, category=categories.get(example.name))
    if used and not only and (rest := [v.name for v in videos if v.absolute() not in used]):
        more = f" and {len(rest) - 1} more" if len(rest) > 1 else ""
        engine.monitor.notice(f"{folder}: skipped {rest[0]}{more}, for lack of labels")


def _beside(engine: Engine, path: Path, videos: list[Path]) -> LabelledFootage:
    if len(videos) > 1:
        names, better = " and ".join(v.name for v in videos), videos[0].name + path.suffix
        raise VsumError(f"{path}: fits both {names}; name it like {better}")
    sources = tuple(map(engine.probe, videos))
    if path.suffix.lower() == ".csv":
        return LabelledFootage(path, sources, read_sheet(path, sources[0].duration))
    labels = read_frame_scores(path)
    if sources and abs(labels.edges[-1] - sources[0].duration) > 1 + 0.02 * labels.edges[-1]:
        lengths = f"{labels.edges[-1]:.0f} s, but {videos[0].name} lasts {sources[0].duration:.0f}"
        raise VsumError(f"{path}: covers {lengths} s")
    return LabelledFootage(path, sources, labels)


def _is_cut_list(path: Path) -> bool:
    """Tell a cut list, even a broken one, from a model or a camera's side file."""
    with path.open("rb") as file:
        start = file.read(2**20)
    return b'"sources"' in start or b'"segments"' in start


def _reviewed(engine: Engine, path: Path) -> LabelledFootage:
    """What a cut list includes scores 1, and the rest of its footage 0."""
    summary = read_cut_list(path, engine.probe, engine.monitor)
    rest = Rating(0.0, sum(source.duration for source in summary.sources), 0.0)
    picks = [Rating(pick.position, pick.position + pick.duration, 1.0) for pick in summary.picks]
    return LabelledFootage(path, summary.sources, Labels.of([[rest, *picks]]))


def _categories(path: Path, videos: list[Path]) -> dict[str, str]:
    if not path.is_file() or any(video.stem == path.stem for video in videos):
        return {}
    rows = read_table(path, ("name", "category")).rows
    return {cells.get("name", ""): cells.get("category", "") for _, cells in rows}
