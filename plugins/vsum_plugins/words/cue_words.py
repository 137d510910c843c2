"""From cues to words, each with a share of its cue's time."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import vsum

ROLLING = 0.3
"""The share of cues that repeat the one before, from which captions are taken to roll."""
TOUCHING = 0.15  # seconds between cues
CUE_GAP = 0.002
"""Seconds left after each cue: where there is no better place, a sentence is divided there."""
_NOT_SAID = re.compile(
    r"\[[^\]]*\]|^\W*[(\uff08][^)\uff09]*[)\uff09]\W*$|[♪♫]|^(?:-(?!\d)|>>+)", re.M
)
_WORD = re.compile(
    rf"[^\w\s]*(?:(?=\w)[{vsum.UNSPACED}][^\w\s「『\uff08“]*|\w(?:[^\s{vsum.UNSPACED}]|[^\w\s])*)|\S+"
)
_DIRECTION_MARKS = re.compile(r"[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_OPENING = re.compile(r"[«¿¡(“„]+")

Lines = list[list[str]]


def words_of(cues: Sequence[vsum.Span]) -> list[vsum.Span]:
    """Leave out descriptions of sounds, and what rolling captions show for a second time."""
    texts = [_lines(cue.text) for cue in cues]
    said = _unrolled(cues, texts, _repeats(cues, texts))
    words: list[vsum.Span] = []
    waiting: list[str] = []
    for (cue, own), after in zip(said, [*(cue.start for cue, _ in said[1:]), None], strict=False):
        waiting += own
        end = cue.end if after is None else min(cue.end, after)
        if end - cue.start > 2 * CUE_GAP:  # or else it is shown together with the next
            words += _spread(waiting, cue.start, end - CUE_GAP * (end == after))
            waiting = []
    return words


def without_repeats(cues: Sequence[vsum.Span]) -> Sequence[vsum.Span]:
    """Show each line of rolling captions only while it is said, so that a cut removes it."""
    texts = [_lines(cue.text) for cue in cues]
    if not any(repeats := _repeats(cues, texts)):
        return cues
    return [
        cue._replace(text=vsum.text_of(cue._replace(text=word) for word in words))
        for cue, words in _unrolled(cues, texts, repeats)
    ]


def _lines(text: str) -> Lines:
    lines: Lines = []
    for line in _NOT_SAID.sub(" ", _DIRECTION_MARKS.sub("", text)).split("\n"):
        words, opening = list[str](), ""
        for word in _WORD.findall(line):
            if any(map(str.isalnum, word)):
                words.append(opening + word)
                opening = ""
            elif words and not _OPENING.fullmatch(word):  # French sets its punctuation apart
                words[-1] += f" {word}"
            elif _OPENING.fullmatch(word):
                opening = word
        lines += [words] if words else []
    return lines


def _repeats(cues: Sequence[vsum.Span], texts: list[Lines]) -> list[int]:
    """Count the words that each cue shows for a second time: none, unless the captions roll."""
    repeats = [0] + [
        _repeated(*lines) if after.start - before.end < TOUCHING else 0
        for (before, after), lines in zip(pairwise(cues), pairwise(texts), strict=True)
    ]
    rolls = sum(map(bool, repeats)) >= max(ROLLING * len(cues), 2)
    return repeats if rolls else [0] * len(cues)


def _unrolled(
    cues: Sequence[vsum.Span], texts: list[Lines], repeats: list[int]
) -> list[tuple[vsum.Span, list[str]]]:
    """Return the cues that say something, each with its words."""
    said: list[tuple[vsum.Span, list[str]]] = []
    for cue, lines, repeated in zip(cues, texts, repeats, strict=False):
        words = [word for line in lines for word in line]
        if new := words[repeated:]:
            said.append((cue, new))
        elif words:
            said[-1] = said[-1][0]._replace(end=cue.end), said[-1][1]
    return said


def _repeated(before: Lines, after: Lines) -> int:
    """Count the words at the start of a cue that were the last lines of the one before."""
    words = [word for line in after for word in line]
    tails = ([word for line in before[first:] for word in line] for first in range(len(before)))
    return next((len(tail) for tail in tails if words[: len(tail)] == tail), 0)


def _spread(words: Sequence[str], start: float, end: float) -> Iterator[vsum.Span]:
    shares = list(accumulate((len(word) + 1 for word in words), initial=0))
    edges = (round(start + (end - start) * share / shares[-1], 4) for share in shares)
    return (vsum.Span(*ends, 1, word) for ends, word in zip(pairwise(edges), words, strict=True))
