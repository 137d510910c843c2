"""What is wrong with the time from each sample to the next, as the label and cut plugins see it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from vsum.base.arrays import Mask, runs
from vsum.engine import Engine
from vsum.model import highlights
from vsum.model.flags import CUT, DAMAGED
from vsum.model.samples import Samples, interleave
from vsum.model.source import EDGE, Source
from vsum.model.stops import FURTHEST, Stops

EVEN_PACKETS = 1.4
"""The `spike` below which no frame up to the next stop begins a shot."""


class Faults(NamedTuple):
    flags: dict[str, Mask]
    cuts: Mask
    """Whether a sample and the next belong to different shots, by a guess or for certain."""
    final: Mask
    """Whether every stop up to the next sample was seen, and any cut there made sure of."""

    @property
    def bad(self) -> Mask:
        return _any(self.flags)


class FaultFinder(NamedTuple):
    engine: Engine
    source: Source
    stops: Stops
    survey: Samples

    def in_survey(self, is_final: bool) -> Faults:
        """Judge a whole source. Unless `is_final`, cuts are guesses, and flag nothing."""
        seen = np.diff(self.survey.stops, append=len(self.stops)) == 1  # no stop was passed over
        return self._find(self.survey, self._labels(self.survey), seen, seen & is_final)

    def in_segment(self, closer: Samples, probed: Samples | None) -> Faults:
        """Judge the samples at all of a segment's stops, and any at the probes between them."""
        at_stops = self._labels(closer)
        ends_a_shot = self._ends_on_encoders_cut(closer, at_stops)

        def find(samples: Samples, labels: dict[str, Mask]) -> Faults:
            seen, final = np.ones((2, len(samples)), bool)
            final[-2:-1] = not ends_a_shot
            return self._find(samples, labels, seen, final)

        flags, cuts, final = find(closer, at_stops)
        if probed:
            both = interleave(closer, probed)
            # Mild flags are judged by the stops alone, so that more samples find no more of them.
            unjudged = dict.fromkeys(self.engine.hooks.mild_flags, _nowhere(both))
            more = find(both, self._labels(both) | unjudged)
            # No copy can begin at a probe, so a fault there flags all from stop to stop.
            stops = np.searchsorted(both.times, closer.times)
            for name, on in more.flags.items():
                flags[name] = flags.get(name, False) | np.logical_or.reduceat(on, stops)
            cuts = cuts | np.logical_or.reduceat(more.cuts, stops)
        return Faults(flags, cuts, final)

    def _ends_on_encoders_cut(self, closer: Samples, labels: dict[str, Mask]) -> bool:
        """Whether a cut at a segment's end is on the keyframe that ends a long GOP early.

        It then costs no footage, and making sure would mean decoding the GOP again. An encoder may
        put that keyframe a frame late, which shows as a large packet unless the new shot is blank.
        """
        if len(closer) < 2 or not closer["scene_key"][-1] or self.stops.on_key[closer.stops[-2]]:
            return False
        return bool(closer["spike"][-2] < EVEN_PACKETS and not _any(labels)[-1])

    def _find(self, samples: Samples, labels: dict[str, Mask], seen: Mask, final: Mask) -> Faults:
        before_scene_key = of_next(samples["scene_key"] > 0)
        spoiled = _any(self._flags(samples, labels, seen & ~before_scene_key))
        decisive = final & ~spoiled
        decisive[-1] = False
        cuts = self._cuts(samples, decisive)
        cut_at_end = cuts & before_scene_key  # then no frame before it is lost
        for row in np.flatnonzero(cut_at_end & decisive):
            start, end = samples.times[row : row + 2]
            cut_at_end[row] = all(cut > end - EDGE for cut in samples.exact_cuts(start, end, 1))
        flags = self._flags(samples, labels, seen & ~cut_at_end)
        return Faults(flags | {CUT.name: cuts & final & ~cut_at_end}, cuts, final)

    def _labels(self, samples: Samples) -> dict[str, Mask]:
        hooks, count = self.engine.hooks, len(samples)
        labels = dict.fromkeys(hooks.idle_flags, _nowhere(samples))
        for call in hooks.of("vsum_label_frames"):
            found = call(self.engine.monitor, samples=samples, survey=self.survey)
            for name, values in call.columns(found, count).items():
                labels[name] = labels.get(name, False) | (call.rows(values, count) != 0)
        return labels

    def _cuts(self, samples: Samples, decisive: Mask) -> Mask:
        cuts, monitor = _nowhere(samples), self.engine.monitor
        given = {"survey": self.survey, "decisive": decisive, "services": self.engine.services}
        for call in self.engine.hooks.of("vsum_detect_cuts"):
            found = call(monitor, samples=samples, **given)
            cuts |= call.rows(found, len(samples)) != 0
        return cuts

    def _flags(
        self, samples: Samples, labels: dict[str, Mask], reaches_back: Mask
    ) -> dict[str, Mask]:
        """Flag the time from each sample to the next: a fault at either end may reach into it."""
        flags = {name: on | (of_next(on) & reaches_back) for name, on in labels.items()}
        hooks, edges = self.engine.hooks, samples.edges
        flags[DAMAGED.name] = flags.get(DAMAGED.name, _nowhere(samples))
        for time in samples.damaged:
            flags[DAMAGED.name] |= (edges[:-1] <= time) & (time < edges[1:])
        for mark in self.source.highlights:
            marked = (edges[1:] > mark - highlights.BEFORE) & (edges[:-1] < mark + highlights.AFTER)
            for name in flags.keys() & hooks.mild_flags:
                flags[name] &= ~marked
        for name in hooks.idle_flags:
            # A brief event in idle footage begins before its first sample, and would be too short.
            for first, last in runs(~labels[name]):
                if last - first <= 2:
                    flags[name][max(first - 1, 0) : last] = False
            flags[name] |= np.diff(edges) > 2 * FURTHEST  # one frame, held
        for call in hooks.of("vsum_pardon"):
            found = call(
                self.engine.monitor, flags=dict(flags), samples=samples, survey=self.survey
            )
            for name, pardoned in call.columns(found or {}, len(samples)).items():
                if name in flags:
                    flags[name] = flags[name] & (call.rows(pardoned, len(samples)) == 0)
        return flags


def of_next(on: Mask) -> Mask:
    """Give each sample the value of the one after it."""
    return np.append(on[1:], False)


def _any(flags: Mapping[str, Mask]) -> Mask:
    result: Mask = np.any(list(flags.values()), axis=0)
    return result


def _nowhere(samples: Samples) -> Mask:
    return np.zeros(len(samples), bool)
