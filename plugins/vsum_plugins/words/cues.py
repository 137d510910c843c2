"""The subtitles that a summary carries: the footage's own, or else cues of recognised words."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from textwrap import wrap

import vsum
from vsum_plugins.words.captions import report_faults, text_tracks
from vsum_plugins.words.sentences import split

LINE, LINES, LONGEST = 42, 2, 7.0
"""Broadcasters' limits on a cue: characters in a line, lines, and seconds."""


def subtitles_of(
    summary: vsum.CutList, monitor: vsum.Monitor
) -> dict[vsum.Source, list[vsum.TextTrack]]:
    subtitles, picks = {}, summary.picks
    for source in dict.fromkeys(pick.source for pick in picks):
        report_faults([source], monitor)
        if not (tracks := text_tracks(source)):
            ranges = _joined([pick for pick in picks if pick.source == source])
            cues = [cue for ends in ranges for cue in _cues(source, *ends)]
            tracks = [vsum.TextTrack(cues)] if cues else []
        subtitles[source] = tracks
    return subtitles


def _joined(picks: Sequence[vsum.Segment]) -> list[tuple[float, float]]:
    ranges: list[tuple[float, float]] = []
    for start, end in sorted((pick.start, pick.end) for pick in picks):
        if ranges and start <= ranges[-1][1] + vsum.EDGE:
            before = ranges.pop()
            start, end = before[0], max(before[1], end)
        ranges.append((start, end))
    return ranges


def _cues(source: vsum.Source, start: float, end: float) -> Iterator[vsum.Span]:
    """Only the picks are read, so only they need be recognised."""
    words = [w for w in source.track("words", start, end) if start <= (w.start + w.end) / 2 < end]
    for sentence in split(words):
        size = max(
            len(vsum.text_of(sentence)) / (0.9 * LINE * LINES),
            (sentence[-1].end - sentence[0].start) / LONGEST,
        )
        count = min(int(size) + 1, len(sentence))
        for first, last in pairwise(len(sentence) * n // count for n in range(count + 1)):
            text = "\n".join(wrap(vsum.text_of(sentence[first:last]), LINE))
            yield vsum.Span(sentence[first].start, sentence[last - 1].end, 1, text)
