"""The track `sentences`, from any plugin's `words`: by punctuation or, failing that, by pauses."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import vsum

TRACKS = ("sentences",)
TRACK_SECONDS = math.inf
PAUSE, LONG_PAUSE = 0.6, 3.0
"""Seconds of silence that end a sentence where there is no punctuation, and anywhere."""
LONGEST, LONGEST_PUNCTUATED = 12.0, 30.0  # seconds
BREATH = 0.4  # seconds
SHORTEST_PART = 0.2
"""The least share of a sentence that is split off for the sake of length."""
_END = re.compile(r"[.!?…。\uff01\uff1f\uff0e؟۔।॥።։။។\u037e]\W*$")  # noqa: RUF001
_CLAUSE_END = re.compile(r"[,;:—、\uff0c\uff1b،]\W*$")
_ABBREVIATION = re.compile(
    r"\W*(?:Mrs?|Ms|Dr|Prof|St|Mt|Mme|Mlle|Sra?|Hr|Fr|Nr|vs|bzw|ca|[A-HJ-Z]|(?:[^\W\d]\.)+[^\W\d])\."
)
_TRAILS_OFF = re.compile(r"(?:\.\.|…|etc\.|\d\.|[.!?]\s?[\"”»)])$")


@vsum.hookimpl(trylast=True)
def vsum_tracks(source: vsum.Source) -> dict[str, list[vsum.Span]] | None:
    parts = split(source.track("words"))
    sentences = [vsum.Span(part[0].start, part[-1].end, 1, vsum.text_of(part)) for part in parts]
    return {"sentences": sentences} if sentences else None


def split(words: Sequence[vsum.Span]) -> Iterator[Sequence[vsum.Span]]:
    """Yield the words of each sentence."""
    ends = [n for n, pair in enumerate(pairwise(words), 1) if _ends_sentence(*pair)]
    for first, last in pairwise([0, *ends, len(words)] if words else []):
        part = words[first:last]
        if _END.search(part[-1].text) and _seconds(part) <= LONGEST_PUNCTUATED:
            yield part
        else:
            pauses = [n for n, (a, b) in enumerate(pairwise(part), 1) if b.start - a.end >= PAUSE]
            for start, end in pairwise([0, *pauses, len(part)]):
                yield from _shortened(part[start:end])


def with_breath(
    source: vsum.Source, sentences: Sequence[vsum.Span], first: int, last: int
) -> tuple[float, float]:
    """Return the ends of some sentences, moved out by a breath, or halfway to their neighbours."""
    start, end = sentences[first].start, sentences[last].end
    earliest = (sentences[first - 1].end + start) / 2 if first else 0.0
    latest = (end + sentences[last + 1].start) / 2 if last + 1 < len(sentences) else source.duration
    return max(start - BREATH, earliest), min(end + BREATH, latest)


def _ends_sentence(word: vsum.Span, following: vsum.Span) -> bool:
    if following.start - word.end >= LONG_PAUSE:
        return True
    if not _END.search(word.text) or _ABBREVIATION.fullmatch(word.text):
        return False
    return not (_TRAILS_OFF.search(word.text) and following.text.lstrip(".…")[:1].islower())


def _shortened(words: Sequence[vsum.Span]) -> Iterator[Sequence[vsum.Span]]:
    """Divide at the likeliest breath, again and again, until no part is too long."""
    if _seconds(words) <= LONGEST or len(words) < 2:
        yield words
        return

    def merit(n: int) -> tuple[float, float]:
        gap = round(words[n].start - words[n - 1].end, 3)
        return gap + 0.3 * bool(_CLAUSE_END.search(words[n - 1].text)), -abs(n - len(words) / 2)

    margin = max(int(SHORTEST_PART * len(words)), 1)
    place = max(range(margin, len(words) - margin + 1), key=merit)
    yield from _shortened(words[:place])
    yield from _shortened(words[place:])


def _seconds(words: Sequence[vsum.Span]) -> float:
    return words[-1].end - words[0].start
