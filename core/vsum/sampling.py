"""The one decoding pass: sample stops on all cores, and let every plugin describe the pictures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from vsum.arrays import Ints
from vsum.cache import Entry, cache_key
from vsum.engine import Engine
from vsum.plugin import Plugin
from vsum.samples import Samples, join_samples
from vsum.source import Source
from vsum.stops import Stops

DESCRIBE = "vsum_describe_frames"
SMALLEST_CHUNK, LARGEST_CHUNK = 2, 32


@dataclass(frozen=True)
class SampleJob:
    """Some stops of one source. Both it and its result, `Samples`, can be pickled."""

    source: Source
    stops: Stops
    numbers: Ints
    key: str | None = None
    """What identifies the result in the cache."""

    def split(self, size: int) -> list["SampleJob"]:
        """Divide between GOPs, so that none is decoded twice."""
        gop_starts = np.flatnonzero(np.diff(self.stops.gops[self.numbers])) + 1
        splits = gop_starts[np.diff(gop_starts // size, prepend=0) > 0]
        return [replace(self, numbers=numbers) for numbers in np.split(self.numbers, splits)]


def collect(engine: Engine, jobs: Sequence[SampleJob], stage: str) -> list[Samples]:
    """Return each job's described samples: from the cache, or else from the footage."""
    describers = engine.registry.active(DESCRIBE)
    results = [_load(engine, job, describers) for job in jobs]
    missing = [n for n, result in enumerate(results) if result is None]
    total = sum(len(jobs[n].numbers) for n in missing)
    size = min(max(total // (24 * engine.jobs), SMALLEST_CHUNK), LARGEST_CHUNK)
    chunks = {n: jobs[n].split(size) for n in missing}
    run = partial(_sample, engine, describers, engine.monitor.meter(stage, total))
    done = engine.map(run, [chunk for n in missing for chunk in chunks[n]])
    for n in missing:
        mine, done[: len(chunks[n])] = done[: len(chunks[n])], []
        results[n] = samples = join_samples([part for part, _ in mine])
        if jobs[n].key and engine.cache.enabled and len(samples):
            _store(engine, jobs[n], samples, next(names for part, names in mine if len(part)))
    return [result for result in results if result is not None]


def _sample(
    engine: Engine, describers: list[Plugin], advance: Callable[[float], None], job: SampleJob
) -> tuple[Samples, dict[Plugin, list[str]]]:
    """Return the described samples, and which measures came from which plugin."""
    from vsum.media.sampler import Sampler

    with engine.readers.borrow(job.source) as reader:
        samples = Sampler(reader, job.stops, engine.monitor.check).sample(job.numbers)
    entries = _describe(engine, describers, samples)
    advance(len(job.numbers))
    names = {plugin: list(entry) for plugin, entry in zip(describers, entries, strict=True)}
    return _with_measures(samples, entries), names


def _describe(engine: Engine, describers: list[Plugin], samples: Samples) -> list[Entry]:
    batches: list[list[Entry]] = [[] for _ in describers]
    for first in range(0, len(samples), LARGEST_CHUNK):
        pictures = samples.part(first, first + LARGEST_CHUNK).pictures()
        pictures.flags.writeable = False  # every plugin gets the same array
        for plugin, results in zip(describers, batches, strict=True):
            results.append(
                plugin.columns(DESCRIBE, len(pictures), engine.monitor, pictures=pictures)
            )
    return [
        {name: np.concatenate([batch[name] for batch in results]) for name in (results or [{}])[0]}
        for results in batches
    ]


def _with_measures(samples: Samples, entries: Sequence[Entry]) -> Samples:
    measures = {
        name: rows for entry in (samples.measures, *entries) for name, rows in entry.items()
    }
    return replace(samples, measures=measures)


def _store(
    engine: Engine, job: SampleJob, samples: Samples, names: dict[Plugin, list[str]]
) -> None:
    entry = dict(samples.measures)
    for plugin, own in names.items():
        engine.cache.store(cache_key(job.key, plugin.key), {name: samples[name] for name in own})
        entry = {name: rows for name, rows in entry.items() if name not in own}
    entry |= {"stops": samples.stops, "times": samples.times, "damaged": np.array(samples.damaged)}
    entry["sizes"] = np.array([len(picture) for picture in samples.packed])
    entry["pictures"] = np.frombuffer(b"".join(samples.packed), np.uint8)
    engine.cache.store(job.key, entry)


def _load(engine: Engine, job: SampleJob, describers: list[Plugin]) -> Samples | None:
    """Load cached samples. A plugin that has not seen them yet sees the cached pictures."""
    if not (stored := engine.cache.load(job.key)):
        return None
    entry = dict(stored)
    packed = np.split(entry.pop("pictures"), np.cumsum(entry.pop("sizes"))[:-1])
    pictures = [picture.tobytes() for picture in packed]
    stops, times, damaged = entry.pop("stops"), entry.pop("times"), entry.pop("damaged", ())
    samples = Samples(stops, times, job.source.duration, pictures, entry, tuple(damaged))

    def described_by(plugin: Plugin) -> Entry:
        key = cache_key(job.key, plugin.key)
        return engine.cache.remember(key, lambda: _describe(engine, [plugin], samples)[0])

    return _with_measures(samples, [described_by(plugin) for plugin in describers])
