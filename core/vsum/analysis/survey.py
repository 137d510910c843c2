"""One source's survey: its samples, loaded only when something needs them, and its layout."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from math import ceil, inf, log2

import numpy as np

from vsum.analysis.exact_cuts import CutFinder
from vsum.analysis.faults import FaultFinder
from vsum.analysis.sampling import SampleJob, collect
from vsum.analysis.segmentation import FlaggedRange, lay_out_survey, layout_calls
from vsum.analysis.shelving import MANY_SAMPLES, collect_shelved, is_much
from vsum.base.arrays import Floats
from vsum.base.cache import as_array, cache_key, from_array
from vsum.base.errors import VsumError
from vsum.base.memory import release_freed_memory
from vsum.engine import Engine
from vsum.model.flags import SHORT
from vsum.model.growth import lineage_key, source_key
from vsum.model.ranges import SHORTEST
from vsum.model.samples import Samples
from vsum.model.source import EDGE, Source, damage_notice
from vsum.model.stops import DENSE_WALK, MEDIUM_FOOTAGE, Stops, is_short, survey_spacing


class Survey:
    def __init__(
        self, engine: Engine, source: Source, footage: float, proxy: Source | None = None
    ) -> None:
        """`footage` is the length of all the inputs, which decides how densely to sample."""
        self.source, self.proxy = source, proxy
        self.proxy_key = source_key(proxy) if proxy else ""
        self._engine, self._footage = engine, footage
        density = survey_spacing(footage), footage <= DENSE_WALK
        self._samples_key = cache_key("samples", source_key(source), density, self.proxy_key)
        # Rounded, so that one more file among the inputs seldom costs the others their layouts.
        self._rough_length = 2 ** ceil(log2(max(footage, 1))) if footage <= MEDIUM_FOOTAGE else inf
        plugins = (call.key for call in layout_calls(engine))
        flags = sorted(engine.hooks.mild_flags), sorted(engine.hooks.idle_flags)
        marks = source.highlights  # some come from the next chapter, which may come and go
        self.key = cache_key(self._samples_key, self._rough_length, marks, flags, *plugins)
        """What the layout, and everything made from it, depends on."""
        self.inspected: dict[int, Samples] = {}
        """What inspections saw at each stop, since the ranges that they are given may overlap."""
        self.cut_finder = cache(partial(CutFinder, engine, source))
        """Return what finds exact cuts through a proxy, or with None in the source itself."""
        self._samples: Samples | None = None
        self._layouts: dict[tuple[float, ...], list[FlaggedRange]] = {}
        self._is_known_damaged = bool(source.damage)
        self._lock = threading.RLock()

    @cached_property
    def stops(self) -> Stops:
        return Stops.of(self.source)

    @cached_property
    def probes(self) -> Floats:
        """The times between stops that an inspection samples too."""
        return self.stops.probes.worth_sampling(self.source, self._rough_length)

    @cached_property
    def stops_and_probes(self) -> Stops:
        return self.stops.with_probes(self.source, self.probes)

    @property
    def samples(self) -> Samples:
        with self._lock:
            load_samples(self._engine, [self])
        assert self._samples is not None
        return self._samples

    @property
    def fault_finder(self) -> FaultFinder:
        return FaultFinder(self._engine, self.source, self.stops, self.samples)

    def known_layout(self, *within: float) -> list[FlaggedRange]:
        """Return the layout of the whole source, or of an inspected range; empty if not made."""
        if within not in self._layouts:
            if not (entry := self._engine.cache.load(cache_key(self.key, within))):
                return []
            self._report(entry["damaged"])
            rows = from_array(entry["ranges"])
            self._layouts[within] = [
                FlaggedRange(*row)._replace(flags=tuple(row[2])) for row in rows
            ]
        return self._layouts[within]

    def layout_in_period(self) -> list[FlaggedRange]:
        """Return the ranges that reach into `--since` to `--until`, flagged if barely."""
        ranges = []
        for one in self.known_layout():
            start, end = self.source.in_period(one.start, one.end)
            if (start, end) == one[:2]:
                ranges.append(one)
            elif end - start > EDGE:
                is_sliver = end - start < SHORTEST and not one.flags
                ranges.append(one._replace(flags=(SHORT.name,)) if is_sliver else one)
        return ranges

    def lay_out(self) -> None:
        ranges = [
            one._replace(inspected=False) if len(self.probes_in(one)) else one
            for one in lay_out_survey(self.fault_finder, is_short(self._footage))
        ]
        self.store(ranges, self.samples.damaged)
        self.tidy()

    def tidy(self) -> None:
        """Give back the memory that a pass over a long source has left in use."""
        if len(self.samples) > MANY_SAMPLES:
            release_freed_memory()

    def probes_in(self, piece: FlaggedRange) -> Floats:
        """Return the probes to sample before a piece is picked: none if it is flagged anyway."""
        first, last = np.searchsorted(self.probes, [piece.start, piece.end])
        return self.probes[first : first if piece.flags else last]

    def store(self, ranges: list[FlaggedRange], damaged: Collection[float], *within: float) -> None:
        """Keep a layout for `known_layout`, and report the damage that was met."""
        self._layouts[within] = ranges
        self._report(damaged)
        entry = {"ranges": as_array(ranges), "damaged": np.array(damaged)}
        self._engine.cache.store(cache_key(self.key, within), entry)

    def _report(self, damaged: Collection[float]) -> None:
        if len(damaged) and not self._is_known_damaged:
            self._is_known_damaged = True
            self._engine.monitor.notice(f"{self.source.path}: {damage_notice(list(damaged))}")

    def _job(self) -> SampleJob:
        numbers = self.stops.survey(self._footage)
        latest = cache_key("latest survey", lineage_key(self.source), self.proxy_key)
        return SampleJob(self.source, self.stops, numbers, self._samples_key, latest, self.proxy)


def load_samples(engine: Engine, surveys: Sequence[Survey]) -> None:
    """Sample several sources together, so that short files also keep every core busy."""
    waiting = [survey for survey in surveys if survey._samples is None]
    if not waiting:
        return
    jobs = [survey._job() for survey in waiting]
    collecting = collect_shelved if engine.cache.enabled and is_much(jobs) else collect
    results = collecting(engine, jobs, "Surveying")
    for survey, samples in zip(waiting, results, strict=True):
        if not len(samples):
            raise VsumError(f"{survey.source.path}: no frame of its video can be decoded")
        survey._samples = replace(samples, find_cuts=survey.cut_finder(survey.proxy))
