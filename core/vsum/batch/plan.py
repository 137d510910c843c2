"""Deciding what a batch still has to do."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from vsum.api import given_files, open_list
from vsum.batch.job import Job, Order, Outcome, Target, failure
from vsum.batch.ledger import Ledger, Made, Record
from vsum.batch.naming import output_names
from vsum.engine import Engine
from vsum.errors import Cancelled, VsumError
from vsum.inputs import footage_files
from vsum.output import Format
from vsum.protection import guard, recordings_in
from vsum.registry import split_weight
from vsum.settings import Settings, Wishes
from vsum.writing import find_format

DEFAULT_FORMAT = "mp4"


def absolute_settings(settings: Settings) -> Settings:
    """Spell out the files that are named, since a worker has another working folder."""

    def spelt(name: str) -> str:
        is_file = name.endswith(".py") or split_weight(name)[0].endswith(".py")
        return str(Path(name).expanduser().absolute()) if is_file else name

    return replace(
        settings,
        rankers=tuple(map(spelt, settings.rankers)),
        segmenter=spelt(settings.segmenter),
        selector=spelt(settings.selector),
        plugins=tuple(map(spelt, settings.plugins)),
        model=settings.model and settings.model.absolute(),
    )


def absolute_wishes(wishes: Wishes) -> Wishes:
    def spelt(texts: Sequence[str]) -> tuple[str, ...]:
        return tuple(str(Path(one).absolute()) if Path(one).is_file() else one for one in texts)

    return Wishes(spelt(wishes.like), spelt(wishes.unlike), spelt(wishes.person), wishes.profile)


def recipes(engine: Engine, order: Order) -> dict[Format, str]:
    """Return each wanted format, with all that its output depends on besides the footage."""
    wishes, settings = order.request.wishes, order.settings
    files = [*map(Path, (*wishes.like, *wishes.unlike, *wishes.person)), settings.model]
    if wishes.profile is not None:
        from vsum.personal.profiles import Profile

        files.append(Profile(wishes.profile).path)
    shared = (
        order.version,
        order.request,
        settings.rankers,
        replace(order.writing, format=None, overwrite=False),
        _stamps(path for path in files if path and path.is_file()),
        [plugin.identity for plugin in engine.registry.analysing()],
    )
    names = (order.writing.format or DEFAULT_FORMAT).split(",")
    chosen = [find_format(engine.registry, None, name.strip() or " ") for name in names]
    return {format: repr((shared, format.name, plugin.identity)) for format, plugin in chosen}


def plan(
    engine: Engine, order: Order, inputs: Sequence[Path], wanted: dict[Format, str]
) -> tuple[list[Job], list[Outcome]]:
    """Return the jobs, the largest first, and the outcomes that are known without any."""
    ledger = Ledger(order.outputs)
    records = {Path(input): record for input, record in ledger.records().items()}
    # `vsum batch *.mp4 -o .` is given its own summaries the second time.
    made = (one for record in records.values() for one in record.made.values())
    own = {order.outputs / name for one in made for name in one.files}
    inputs = [input for input in inputs if input not in own]
    names = output_names(inputs, {path: record.name for path, record in records.items()})
    files, jobs, known = dict[Path, list[Path]](), list[Job](), list[Outcome]()
    for number, input in enumerate(inputs):
        engine.monitor.progress("Checking", number / len(inputs))
        with _noting_failure(input, known):
            files[input] = _files(engine, input)
    named = given_files(chain(inputs, *files.values()), order.settings, order.request)
    order = replace(order, protected=_bearing_on(order.outputs, named))
    for input in files:
        engine.monitor.check()
        with _noting_failure(input, known):
            record = records.get(input) or Record(str(input), names[input])
            step = _step(order, record, files[input], wanted)
            if isinstance(step, Job):
                jobs.append(step)
            else:
                known.append(step)
    return sorted(jobs, key=lambda job: -job.size), known


def _bearing_on(outputs: Path, inputs: Iterable[Path]) -> tuple[Path, ...]:
    """Keep only the inputs that have a file among the outputs, as every job is sent them all."""

    def lies_there(path: Path) -> bool:
        return outputs in (path.parent, Path(os.path.realpath(path)).parent)

    return tuple(one for one in inputs if any(map(lies_there, [one, *recordings_in(one)])))


@contextmanager
def _noting_failure(input: Path, outcomes: list[Outcome]) -> Iterator[None]:
    try:
        yield
    except Cancelled:
        raise
    except (OSError, VsumError) as error:
        outcomes.append(failure(input, error))


def _files(engine: Engine, input: Path) -> list[Path]:
    if listed := open_list(engine, [input]):
        return [input, *(source.path for source in listed.sources)]
    return footage_files([input]) or [input]


def _stamps(files: Iterable[Path]) -> list[tuple[Path, int, int, int]]:
    """The change time catches an edit that keeps the date. An inode may not outlast a mount."""
    stamps = []
    for path in files:
        with suppress(OSError):  # the job will name a file that cannot be read
            status = path.stat()
            stamps.append((path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return stamps


def _step(
    order: Order, record: Record, files: Sequence[Path], wanted: dict[Format, str]
) -> Job | Outcome:
    folder, stamps, overwrite = order.outputs, _stamps(files), order.writing.overwrite
    targets, outputs, notices = [], list[Path](), list[str]()
    for format, recipe in wanted.items():
        key = hashlib.sha256(repr((recipe, stamps)).encode()).hexdigest()
        made = record.made.get(format.name, Made())
        own, paths = made.own(folder), [folder / name for name in made.files]
        stale = [path for path in paths if own.get(path.name) != made.files[path.name]]
        edited = [path for path in stale if path.exists() and path.name not in own]
        if made.key == key and stale == ([] if overwrite else edited):
            outputs += paths
            notices += [f"{path} has changed since it was written; -y redoes it" for path in edited]
            continue
        name = record.name + (format.extensions or (f".{format.name}",))[0]
        may_replace = overwrite or name in own or format.several
        guard(folder / name, [*files, *order.protected], overwrite=may_replace)
        targets.append(Target(format.name, name, key))
    if not targets:
        return Outcome(Path(record.input), "skipped", tuple(outputs), None, tuple(notices))
    size = sum(stamp[1] for stamp in stamps)
    return Job(order, Path(record.input), record.name, tuple(targets), size)
