"""The one decoding pass: sample stops on all cores, and let every plugin describe them."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from vsum.base.arrays import Columns, Floats, Ints
from vsum.base.cache import cache_key
from vsum.base.memory import release_freed_memory
from vsum.engine import Engine
from vsum.host.calls import HookCall
from vsum.model.samples import Samples, join_samples
from vsum.model.source import Source
from vsum.model.stops import Stops

LARGEST_CHUNK = 12
MANY_SAMPLES = 3000
DESCRIBING = "vsum_describe_frames", "vsum_describe_sound"


@dataclass(frozen=True)
class SampleJob:
    """Some stops of one source. Both it and its result, `Samples`, can be pickled."""

    source: Source
    stops: Stops
    numbers: Ints
    key: str | None = None
    """What identifies the result in the cache."""

    def split(self, sizes: Iterator[int]) -> list["SampleJob"]:
        """Divide into chunks of about these sizes, between GOPs, so that none is decoded twice."""
        gops, bounds = self.stops.gops[self.numbers], [0]
        while bounds[-1] < len(gops):
            last_gop = gops[min(bounds[-1] + next(sizes), len(gops)) - 1]
            bounds.append(int(np.searchsorted(gops, last_gop, "right")))
        return [replace(self, numbers=numbers) for numbers in np.split(self.numbers, bounds[1:-1])]


def _chunk_sizes(total: int, cores: int) -> Iterator[int]:
    """Yield sizes that keep every core busy to the end.

    The first is small so that one thread loads the kernels while the others are still decoding.
    """
    size = 1
    while True:
        yield size
        total -= size
        size = min(max(total // (4 * cores), 1), LARGEST_CHUNK)


def collect(engine: Engine, jobs: Sequence[SampleJob], stage: str) -> list[Samples]:
    """Return each job's described samples: from the cache, or else from the footage."""
    describers = [call for hook in DESCRIBING for call in engine.hooks.of(hook)]
    describers.sort(key=lambda call: not call.plugin.is_built_in)  # a clash blames the later one
    results = {n: one for n, job in enumerate(jobs) if (one := _load(engine, job, describers))}
    missing = [n for n in range(len(jobs)) if n not in results]
    total = sum(len(jobs[n].numbers) for n in missing)
    sizes = _chunk_sizes(total, engine.jobs)
    chunks = {n: jobs[n].split(sizes) for n in missing}
    run = partial(_sample, engine, describers, engine.monitor.meter(stage, total))
    done = deque(engine.map(run, [chunk for n in missing for chunk in chunks[n]]))
    if total > MANY_SAMPLES:  # make room for joining them
        engine.close_readers()
    for n in missing:
        samples, described = _joined(describers, [done.popleft() for _ in chunks[n]])
        if len(samples) > MANY_SAMPLES:
            release_freed_memory()
        results[n] = _with_measures(samples, describers, described)
        if jobs[n].key and engine.cache.enabled and len(samples):
            for call, entry in zip(describers, described, strict=True):
                engine.cache.store(cache_key(jobs[n].key, call.hook, call.key), entry)
            engine.cache.store(jobs[n].key, _stored(samples))
    return [results[n] for n in range(len(jobs))]


def stacked(call: HookCall, batches: Sequence[Columns]) -> Columns:
    """Join the columns that a plugin returned for several batches."""
    shapes = [{name: rows.shape[1:] for name, rows in batch.items()} for batch in batches] or [{}]
    if any(shape != shapes[0] for shape in shapes):
        raise call.fault("returned different names or sizes for different batches")
    return {name: np.concatenate([batch[name] for batch in batches]) for name in shapes[0]}


def _sample(
    engine: Engine, describers: Sequence[HookCall], advance: Callable[[float], None], job: SampleJob
) -> tuple[Samples, list[Columns]]:
    from vsum.media.measure.sampler import Sampler

    with engine.readers().borrow(job.source) as reader:
        samples, sounds, rate = Sampler(reader, job.stops, engine.monitor.check).sample(job.numbers)
    described = _describe(engine, describers, samples, lambda rows: (sounds[rows], rate))
    advance(len(job.numbers))
    return samples, described


def _joined(
    describers: Sequence[HookCall], parts: list[tuple[Samples, list[Columns]]]
) -> tuple[Samples, list[Columns]]:
    samples = join_samples([part for part, _ in parts])
    rows = np.isin(np.concatenate([part.stops for part, _ in parts]), samples.stops)
    entries = [
        stacked(call, [described[n] for part, described in parts if len(part)])
        for n, call in enumerate(describers)
    ]
    if not rows.all():
        entries = [{name: values[rows] for name, values in entry.items()} for entry in entries]
    return samples, entries


def _describe(
    engine: Engine,
    describers: Sequence[HookCall],
    samples: Samples,
    listen: Callable[[slice], tuple[list[Floats], int]],
) -> list[Columns]:
    batches: dict[HookCall, list[Columns]] = {call: [] for call in describers}
    hooks = {call.hook for call in describers}
    for first in range(0, len(samples), LARGEST_CHUNK):
        part, given = samples.part(first, first + LARGEST_CHUNK), {}
        if "vsum_describe_frames" in hooks:
            pictures = part.pictures()
            pictures.flags.writeable = False  # every plugin gets the same array
            given["vsum_describe_frames"] = dict[str, object](pictures=pictures)
        if "vsum_describe_sound" in hooks:
            sounds, rate = listen(slice(first, first + LARGEST_CHUNK))
            given["vsum_describe_sound"] = {"sounds": tuple(sounds), "rate": rate}
        for call, results in batches.items():
            results.append(call.columns(call(engine.monitor, **given[call.hook]), len(part)))
    return [stacked(call, results) for call, results in batches.items()]


def _with_measures(
    samples: Samples, describers: Sequence[HookCall], described: list[Columns]
) -> Samples:
    measures = dict(samples.measures)
    for call, entry in zip(describers, described, strict=True):
        for name in entry.keys() & measures.keys():
            raise call.fault(f"returned {name!r}, which is the name of another measure")
        measures.update(entry)
    return replace(samples, measures=measures)


def _stored(samples: Samples) -> Columns:
    return {
        **samples.measures,
        "stops": samples.stops,
        "times": samples.times,
        "damaged": np.array(samples.damaged),
        "sizes": np.array([len(picture) for picture in samples.packed]),
        "pictures": np.frombuffer(b"".join(samples.packed), np.uint8),
    }


def _load(engine: Engine, job: SampleJob, describers: Sequence[HookCall]) -> Samples | None:
    """Load cached samples. A plugin that has not seen them yet sees the cached pictures."""
    if not (stored := engine.cache.load(job.key)):
        return None
    entry = dict(stored)
    packed = np.split(entry.pop("pictures"), np.cumsum(entry.pop("sizes"))[:-1])
    pictures = [picture.tobytes() for picture in packed]
    stops, times, damaged = map(entry.pop, ("stops", "times", "damaged"))
    samples = Samples(stops, times, job.source.duration, pictures, entry, tuple(damaged))

    def listen(rows: slice) -> tuple[list[Floats], int]:
        from vsum.media.measure.sampler import sounds_at

        with engine.readers().borrow(job.source) as reader:
            return sounds_at(reader, job.stops, stops[rows], times[rows])

    def described_by(call: HookCall) -> Columns:
        key = cache_key(job.key, call.hook, call.key)
        return engine.cache.remember(key, lambda: _describe(engine, [call], samples, listen)[0])

    return _with_measures(samples, describers, [described_by(call) for call in describers])
