"""From the files and folders that a user names to sources, in playing order."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from vsum.base.errors import Cancelled, VsumError
from vsum.base.monitor import Monitor
from vsum.base.period import Period
from vsum.base.threads import Result, parallel_map
from vsum.inputs.cameras import name_order
from vsum.inputs.chronology import in_recording_order
from vsum.inputs.folders import contents
from vsum.inputs.limits import files_within, limited
from vsum.inputs.recordings import numbered, with_recordings_whole
from vsum.model.file_kinds import (
    PHOTO_EXTENSIONS,
    UNSTITCHED_EXTENSIONS,
    is_summary,
)
from vsum.model.header import Header
from vsum.model.source import Source

NAMES_IN_NOTICE = 3
STITCHING = "stitch in Insta360's app first"


class NothingRecorded(VsumError):
    """The inputs have no footage between `--since` and `--until`."""


def footage_files(inputs: Sequence[Path]) -> list[Path]:
    """Expand folders into the videos in them, by name. Files given by name stay as they are."""
    found = ((given, path) for given in inputs for path in contents(given)[0])
    return [path for given, path in found if path == given or not is_summary(path)]


def open_inputs(
    inputs: Sequence[Path],
    probe: Callable[[Path], Source],
    jobs: int,
    monitor: Monitor,
    period: Period | None = None,
    header: Callable[[Path], Header] | None = None,
) -> list[Source]:
    """Probe every input. A bad file in a folder is named and skipped; one given by name fails."""
    groups = [contents(given) for given in inputs]
    _name_skipped({path for _, others in groups for path in others} - {*inputs}, monitor)
    named = {given.absolute() for given in inputs if not os.path.isdir(given)}  # noqa: PTH112

    def read_all(read: Callable[[Path], Result], paths: Sequence[Path]) -> list[Result | VsumError]:
        advance = monitor.meter("Opening", len(paths))

        def attempt(path: Path) -> Result | VsumError:
            monitor.check()
            try:
                return read(path)
            except Cancelled:
                raise
            except VsumError as error:
                if path in named:
                    raise
                return error
            finally:
                advance(1)

        return parallel_map(attempt, paths, jobs, monitor)

    def probe_video(path: Path) -> Source:
        if path.suffix.lower() in PHOTO_EXTENSIONS and os.path.isfile(path):  # noqa: PTH113
            raise VsumError(f"{path}: is a photo; vsum reads only video")
        return probe(path)

    def within(paths: list[Path]) -> tuple[list[Path], list[Header]]:
        if not period or not header:
            return paths, []
        return files_within(
            paths, period, lambda some: [h for h in read_all(header, some) if isinstance(h, Header)]
        )

    wanted = [within([path.absolute() for path in footage]) for footage, _ in groups]
    results = iter(read_all(probe_video, [path for paths, _ in wanted for path in paths]))
    sources = list[Source]()
    for given, (footage, _), (paths, unused) in zip(inputs, groups, wanted, strict=True):
        readable = _readable(islice(results, len(paths)), named, monitor)
        if not readable and len(paths) == len(footage):
            raise VsumError(f"{given}: the folder holds no footage that can be read")
        sources += with_recordings_whole(in_recording_order(readable, unused))
    if period:
        sources = _in_period(sources, period, inputs, monitor)
    for source in sources:
        if source.path.suffix.lower() in UNSTITCHED_EXTENSIONS:
            monitor.notice(f"{source.path}: is unstitched 360° video, used as it is; {STITCHING}")
        for damage in source.damage:
            monitor.notice(f"{source.path}: {damage}")
    return numbered(sources)


def _in_period(
    sources: Sequence[Source], period: Period, inputs: Sequence[Path], monitor: Monitor
) -> list[Source]:
    sources = [part for source in sources for part in limited(source, period)]
    if not sources:
        where = f"{inputs[0]}: " * (len(inputs) == 1)
        raise NothingRecorded(f"{where}no footage was recorded {period}")
    if undated := [source.path for source in sources if not source.is_dated]:
        monitor.notice(f"no time of recording in {_listed(undated)}; the file's time is used")
    return sources


def _name_skipped(paths: set[Path], monitor: Monitor) -> None:
    """Name what someone may well have expected in the summary, in one notice for each kind."""
    for extensions, kind, reason in (
        (PHOTO_EXTENSIONS, "photo", "vsum reads only video"),
        (UNSTITCHED_EXTENSIONS, "unstitched 360° video", STITCHING),
    ):
        if found := sorted((p for p in paths if p.suffix.lower() in extensions), key=name_order):
            kinds = kind if len(found) == 1 else f"{kind}s"
            monitor.notice(f"skipped {len(found)} {kinds} ({_listed(found)}); {reason}")


def _listed(paths: Sequence[Path]) -> str:
    more = f" and {rest} more" if (rest := len(paths[NAMES_IN_NOTICE:])) else ""
    return ", ".join(path.name for path in paths[:NAMES_IN_NOTICE]) + more


def _readable(
    results: Iterator[Source | VsumError], named: set[Path], monitor: Monitor
) -> list[Source]:
    sources = []
    for result in results:
        if isinstance(result, VsumError):
            monitor.notice(f"{result}; skipped")
        elif not result.is_summary or result.path in named:
            sources.append(result)
    return sources
