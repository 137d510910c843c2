"""Storing one run's verdicts in a profile, and taking back those that are undone."""

import threading
from collections.abc import Sequence
from functools import cache

import vsum
from vsum_plugins.personal import LIKES, appearance
from vsum_plugins.personal.places import Places
from vsum_plugins.personal.profile.learning import Learner
from vsum_plugins.personal.profile.store import Example, Profile


class Teacher:
    def __init__(self, footage: vsum.Footage, name: str) -> None:
        self._profile, self._lock = Profile(name), threading.Lock()
        self._taught: dict[str, tuple[str, Example | None]] = {}
        """For each example that this run stored, its verdict and the example that it replaced."""
        # Read once, so that a review's own edits do not keep changing its scores.
        self._examples = cache(lambda: list(self._profile.load().values()))

    def teach(
        self,
        footage: vsum.Footage,
        pinned: Sequence[vsum.Segment],
        opinions: Sequence[vsum.Opinion],
    ) -> None:
        """Make the profile hold the pins and likes as they now stand. Other runs' examples stay."""
        verdicts = _verdicts(footage.once(Places), pinned, opinions)
        with self._lock:
            taught = dict(self._taught)
            new = {
                key: _example(footage, segment, verdict)
                for key, (segment, verdict) in verdicts.items()
                if key not in taught or taught[key][0] != verdict
            }
            if not (undone := taught.keys() - verdicts.keys()) and not new:
                return
            with self._profile.editing() as examples:
                for key in undone:
                    verdict, before = taught.pop(key)
                    if key in examples and examples[key].verdict == verdict:
                        del examples[key]
                        examples.update({key: before} if before else {})
                for key, example in new.items():
                    before = taught[key][1] if key in taught else examples.get(key)
                    differs = before and before.verdict != example.verdict
                    taught[key] = example.verdict, before if differs else None
                    examples[key] = example
            self._taught = taught

    def favour(self, footage: vsum.Footage) -> vsum.Floats:
        """Return the favour of each segment on offer."""
        subject = f"the profile {self._profile.name}"
        if not self._examples():
            footage.monitor.notice(f"{subject} is new: it learns what you keep, drop and like")
        elif not appearance.embedder(footage):
            advice = "with --ranker semantic, it goes by what the pictures show"
            footage.monitor.notice(f"{subject} goes mostly by colour; {advice}")
        return footage.once(Learner).favour(self._examples())


def _verdicts(
    places: Places, pinned: Sequence[vsum.Segment], opinions: Sequence[vsum.Opinion]
) -> dict[str, tuple[vsum.Segment, str]]:
    judged = [(segment, "kept" if segment.included else "dropped") for segment in pinned]
    judged += [
        (places.segment_at(source, opinion.time), "liked" if opinion.sign > 0 else "unliked")
        for opinion in opinions
        if opinion.topic == LIKES and (source := places.sources.get(opinion.fingerprint))
    ]
    return {f"{one.source.fingerprint} {one.start:.1f}": (one, verdict) for one, verdict in judged}


def _example(footage: vsum.Footage, segment: vsum.Segment, verdict: str) -> Example:
    row = footage.once(Places).rows_at([segment.position + segment.duration / 2])[0]
    return footage.once(Learner).example(segment, int(row), verdict)
