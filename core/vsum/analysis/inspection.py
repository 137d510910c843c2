"""Inspecting segments: sampling every stop, and then the probes in what still seems good."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from vsum.analysis.features import SurveyEvidence
from vsum.analysis.proxies import shows_same
from vsum.analysis.sampling import SampleJob, collect
from vsum.analysis.segmentation import FlaggedRange, lay_out_segment
from vsum.analysis.survey import load_samples
from vsum.base.cache import cache_key
from vsum.engine import Engine
from vsum.model.growth import range_key, source_key
from vsum.model.samples import Samples, join_samples
from vsum.model.source import Source

STAGE = "Inspecting"


def inspect(engine: Engine, segments: Sequence[SurveyEvidence]) -> None:
    """Find the ranges that each segment becomes, and store them with its survey."""
    load_samples(engine, surveys := list(dict.fromkeys(one.survey for one in segments)))
    proxies = engine.map(partial(_true_proxy, engine), segments)
    closers = _at_every_stop(engine, segments, proxies)

    def lay_out(row: int, probed: Samples | None = None) -> list[FlaggedRange]:
        return lay_out_segment(segments[row].survey.fault_finder, closers[row], probed)

    rows = range(len(segments))
    layouts = engine.map(lay_out, rows)
    jobs = {
        row: job for row in rows if (job := _probing(segments[row], layouts[row], proxies[row]))
    }
    probed = dict(zip(jobs, collect(engine, list(jobs.values()), STAGE), strict=True))
    for row, layout in zip(jobs, engine.map(lambda n: lay_out(n, probed[n]), jobs), strict=True):
        layouts[row] = layout
    for row, one in enumerate(segments):
        damaged = closers[row].damaged + (probed[row].damaged if row in probed else ())
        one.survey.store(layouts[row], damaged, one.start, one.end)
    for survey in surveys:
        survey.tidy()


def _true_proxy(engine: Engine, segment: SurveyEvidence) -> Source | None:
    """Return the survey's proxy, if it shows what the original does in the middle of a segment."""
    survey = segment.survey
    if not survey.proxy:
        return None
    times = survey.stops.times
    middle = float(times[np.abs(times - (segment.start + segment.end - 1) / 2).argmin()])
    return survey.proxy if shows_same(engine, survey.source, survey.proxy, middle) else None


def _at_every_stop(
    engine: Engine, segments: Sequence[SurveyEvidence], proxies: Sequence[Source | None]
) -> list[Samples]:
    plans = list(map(_unseen, segments, proxies))
    found = collect(engine, [job for _, job in plans], STAGE)
    for one, proxy, more in zip(segments, proxies, found, strict=True):
        if proxy is one.survey.proxy and not more.damaged:
            for row, stop in enumerate(more.stops.tolist()):
                one.survey.inspected[stop] = more.part(row, row + 1)
    joined = (join_samples([*seen, more]) for (seen, _), more in zip(plans, found, strict=True))
    # The sample at a segment's end only closes it, so it must stand for no time.
    return [
        replace(
            closer,
            end=max(one.end, float(closer.times[-1])),
            find_cuts=one.survey.cut_finder(proxy),
        )
        for one, proxy, closer in zip(segments, proxies, joined, strict=True)
    ]


def _unseen(segment: SurveyEvidence, proxy: Source | None) -> tuple[list[Samples], SampleJob]:
    """Return what was seen of a segment, up to the next one's start, and what was not."""
    survey = segment.survey
    first, last = np.searchsorted(survey.samples.times, [segment.start, segment.end]).tolist()
    seen = survey.samples.part(first, last + 1)
    beyond = int(seen.stops[-1]) if last < len(survey.samples) else len(survey.stops)
    if proxy is not survey.proxy:  # what was seen is not of this footage
        every = np.arange(seen.stops[0], min(beyond + 1, len(survey.stops)))
        return [], SampleJob(survey.source, survey.stops, every)
    numbers = np.setdiff1d(np.arange(seen.stops[0], beyond), seen.stops)
    known = {stop: one for stop in numbers.tolist() if (one := survey.inspected.get(stop))}
    job = SampleJob(survey.source, survey.stops, numbers[~np.isin(numbers, [*known])], proxy=proxy)
    # The layout that is made of them is cached too, but only until the file grows.
    return [seen, *known.values()], _keyed(job) if survey.source.lineage else job


def _probing(
    segment: SurveyEvidence, layout: Sequence[FlaggedRange], proxy: Source | None
) -> SampleJob | None:
    survey = segment.survey
    if not (times := [time for piece in layout for time in survey.probes_in(piece)]):
        return None
    plan = survey.stops_and_probes
    return _keyed(SampleJob(survey.source, plan, np.searchsorted(plan.times, times), proxy=proxy))


def _keyed(job: SampleJob) -> SampleJob:
    """Name a job by the stops around its own, and by the footage up to those."""
    if not len(job.numbers):
        return job
    stops, near = job.stops, slice(int(job.numbers[-1]) + 3)
    footage = range_key(job.source, stops.times[near][-1])
    proxy = source_key(job.proxy) if job.proxy else ""
    key = cache_key(
        "closer", footage, proxy, job.numbers, stops.times[near], stops.scene_key[job.numbers]
    )
    return replace(job, key=key)
