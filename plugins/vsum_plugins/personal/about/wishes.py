"""The moments that `--find` and `--avoid` ask about, and what they mean for each segment."""

from collections.abc import Sequence

import numpy as np

import vsum
from vsum_plugins.personal.places import best_scores

Piece = vsum.Range | vsum.Segment
FOUND, BEST_FOUND, OFF_TOPIC = 0.93, 0.99, -0.75
"""Favours. From the first, room is made for a segment; with the last, it is left out."""
MOST_OFFERS, LONGEST_OFFER = 5, 6.0


class Wishes:
    def __init__(self, footage: vsum.Footage, find: Sequence[str], avoid: Sequence[str]) -> None:
        self._footage, self._avoid = footage, avoid
        self._found = [self._search("--find", text) for text in find]
        self._avoided = [moment for text in avoid for moment in self._search("--avoid", text)]
        self._clean: set[vsum.Range] = set()

    def offers(self) -> list[vsum.Range]:
        """Where a wish is met only by flagged footage, such as a night sky, offer some of that."""
        good, offers = [one for one in self._footage.segments if not one.flags], []
        for moments in self._found:
            for one in [] if best_scores(good, moments).any() else moments[:MOST_OFFERS]:
                spare = max(one.duration - LONGEST_OFFER, 0) / 2
                offers.append(vsum.Range(one.source, one.start + spare, one.end - spare))
        return offers

    def favour(self, segments: Sequence[vsum.Segment]) -> vsum.Floats:
        """Each wish's best moment is worth the same, so that all of them get into the summary."""
        favour = np.zeros(len(segments))
        if shares := [best_scores(segments, own) / own[0].score for own in self._found if own]:
            best = np.max(shares, axis=0)
            favour = np.where(best > 0, FOUND + (BEST_FOUND - FOUND) * best, OFF_TOPIC)
        return np.where(best_scores(segments, self._avoided) > 0, -1, favour)

    def refuses(self, pieces: Sequence[Piece]) -> list[bool]:
        """Look closely for what is to be avoided."""
        ranges = [vsum.Range(one.source, one.start, one.end) for one in pieces]
        unseen = [one for one in ranges if one not in self._clean]
        search = self._footage.search
        seen = [one for text in self._avoid for one in search(text, unseen, closely=True) or ()]
        self._clean |= {one for one in unseen if not any(_meet(one, other) for other in seen)}
        return [one not in self._clean for one in ranges]

    def safe_ends(self, picks: Sequence[vsum.Segment]) -> list[tuple[float, float]]:
        """Take back what a pick has gained since it was looked at, if that is to be avoided."""
        ends = [[pick.start, pick.end] for pick in picks]
        gains: list[tuple[int, int, vsum.Range]] = []
        for row, pick in enumerate(picks):
            known: Sequence[Piece] = [one for one in [*self._clean] if _meet(one, pick)] or [pick]
            head = vsum.Range(pick.source, pick.start, min(one.start for one in known))
            tail = vsum.Range(pick.source, max(one.end for one in known), pick.end)
            gains += [
                (row, n, one) for n, one in enumerate([head, tail]) if one.duration > vsum.EDGE
            ]
        refused = self.refuses([gain for _, _, gain in gains])
        for (row, side, gain), is_refused in zip(gains, refused, strict=True):
            if is_refused:
                ends[row][side] = gain.start if side else gain.end
        return [(start, end) for start, end in ends]

    def _search(self, option: str, text: str) -> list[vsum.Segment]:
        if not (found := self._footage.search(text, self._footage.sources)):
            self._footage.monitor.notice(f"{option} {text!r}: nothing in the footage shows that")
        return found or []


def _meet(one: Piece, other: Piece) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return one.source.number == other.source.number and shared > vsum.EDGE
