"""What is wrong with the time from each sample to the next, as the label and cut plugins see it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from vsum import highlights
from vsum.arrays import Mask
from vsum.engine import Engine
from vsum.samples import Samples, interleave
from vsum.source import EDGE, Source
from vsum.stops import FURTHEST, Stops

MOVEMENT = frozenset({"still", "shaky"})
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
            # Movement is judged by the stops alone, so that looking closer finds it no worse.
            more = find(both, self._labels(both) | dict.fromkeys(MOVEMENT, _nowhere(both)))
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
        return Faults(flags | {"cut": cuts & final & ~cut_at_end}, cuts, final)

    def _labels(self, samples: Samples) -> dict[str, Mask]:
        hook, labels, count = "vsum_label_frames", {"still": _nowhere(samples)}, len(samples)
        for plugin in self.engine.registry.active(hook):
            found = plugin.columns(
                hook, count, self.engine.monitor, samples=samples, survey=self.survey
            )
            for name, values in found.items():
                labels[name] = labels.get(name, False) | (plugin.rows(hook, values, count) != 0)
        return labels

    def _cuts(self, samples: Samples, decisive: Mask) -> Mask:
        hook, cuts = "vsum_detect_cuts", _nowhere(samples)
        for plugin in self.engine.registry.active(hook):
            found = plugin.call(
                hook, self.engine.monitor, samples=samples, survey=self.survey, decisive=decisive
            )
            cuts |= plugin.rows(hook, found, len(samples)) != 0
        return cuts

    def _flags(
        self, samples: Samples, labels: dict[str, Mask], reaches_back: Mask
    ) -> dict[str, Mask]:
        """Flag the time from each sample to the next: a fault at either end may reach into it."""
        flags = {name: on | (of_next(on) & reaches_back) for name, on in labels.items()}
        # A brief event in still footage begins before its first sample, and would be too short.
        moving = np.diff(~labels["still"], prepend=False, append=False)
        for first, last in np.flatnonzero(moving).reshape(-1, 2):
            if last - first <= 2:
                flags["still"][max(first - 1, 0) : last] = False
        edges = samples.edges
        for time in samples.damaged:
            flags.setdefault("damaged", _nowhere(samples))
            flags["damaged"] |= (edges[:-1] <= time) & (time < edges[1:])
        for mark in self.source.highlights:
            marked = (edges[1:] > mark - highlights.BEFORE) & (edges[:-1] < mark + highlights.AFTER)
            for name in flags.keys() & MOVEMENT:
                flags[name] &= ~marked
        flags["still"] |= np.diff(edges) > 2 * FURTHEST  # one frame, held
        return flags


def of_next(on: Mask) -> Mask:
    """Give each sample the value of the one after it."""
    return np.append(on[1:], False)


def _any(flags: Mapping[str, Mask]) -> Mask:
    result: Mask = np.any(list(flags.values()), axis=0)
    return result


def _nowhere(samples: Samples) -> Mask:
    return np.zeros(len(samples), bool)
