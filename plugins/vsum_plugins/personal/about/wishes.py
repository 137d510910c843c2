"""The moments that `--find` and `--avoid` ask about, and what they mean for each segment."""

from collections.abc import Sequence

import numpy as np

import vsum
from vsum_plugins.personal.places import best_scores

FOUND, BEST_FOUND, OFF_TOPIC = 0.93, 0.99, -0.75
"""Favours. From the first, room is made for a segment; with the last, it is left out."""
MORE_OF_ONE = 0.7
"""With several wishes, the most favour for what is not the best segment of any."""
MOST_OFFERS, LONGEST_OFFER = 5, 6.0


class Wishes:
    def __init__(self, footage: vsum.Footage, find: Sequence[str], avoid: Sequence[str]) -> None:
        self._footage, self._avoid = footage, avoid
        self._found = {text: self._search("--find", text) for text in find}
        self._avoided = [moment for text in avoid for moment in self._search("--avoid", text)]
        self._clean: set[vsum.Range] = set()

    def offers(self) -> list[vsum.Range]:
        """Where a wish is met only by flagged footage, such as a night sky, offer some of that."""
        good, offers = [one for one in self._footage.segments if not one.flags], []
        for moments in self._found.values():
            for one in [] if best_scores(good, moments).any() else moments[:MOST_OFFERS]:
                spare = max(one.duration - LONGEST_OFFER, 0) / 2
                offers.append(vsum.Range(one.source, one.start + spare, one.end - spare))
        return offers

    def favour(self, segments: Sequence[vsum.Segment]) -> vsum.Floats:
        """Each wish's best segment is worth the same, so that all of them get into the summary."""
        is_avoided, shares = best_scores(segments, self._avoided) > 0, []
        for text, moments in self._found.items():
            scores = best_scores(segments, moments)
            if (allowed := scores * ~is_avoided).any():
                shares.append(allowed / allowed.max())
            elif scores.any():
                self._footage.monitor.notice(f"--find {text!r}: --avoid leaves out all of that")
        favour = np.zeros(len(segments))
        if shares:
            best = np.max(shares, axis=0)
            favour = np.where(best > 0, FOUND + (BEST_FOUND - FOUND) * best, OFF_TOPIC)
        if len(shares) > 1:
            favour = favour.clip(max=MORE_OF_ONE)
            ranked = [segment.score for segment in segments]
            favour[[np.lexsort((ranked, own))[-1] for own in shares]] = BEST_FOUND
        return np.where(is_avoided, -1, favour)

    def refuses(self, picks: Sequence[vsum.Segment]) -> list[bool]:
        """Look closely for what is to be avoided."""
        ranges = [vsum.Range(one.source, one.start, one.end) for one in picks]
        unseen = [one for one in ranges if one not in self._clean]
        search = self._footage.search
        seen = [one for text in self._avoid for one in search(text, unseen, closely=True) or ()]
        self._clean |= {one for one in unseen if not any(_meet(one, other) for other in seen)}
        return [one not in self._clean for one in ranges]

    def _search(self, option: str, text: str) -> list[vsum.Segment]:
        if not (found := self._footage.search(text, self._footage.sources)):
            self._footage.monitor.notice(f"{option} {text!r}: nothing in the footage shows that")
        return found or []


def _meet(one: vsum.Range, other: vsum.Segment) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return one.source.number == other.source.number and shared > vsum.EDGE
