"""Subtitles, and words as text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from vsum.model.ranges import Range
from vsum.model.source import EDGE, Source
from vsum.model.tracks import Span

UNSPACED = "\u2e80-\u2fdf\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U000323af"
"""For a regular expression's class: the Chinese and Japanese characters, and their punctuation."""
BRIEFEST_CUE = 0.25
"""Seconds. Less than this of a cue, at the end of a pick, would only flash by."""
# These are compiled on first use, which takes some milliseconds.
_WORD = rf"[{UNSPACED}]|[^\s{UNSPACED}]+"
_SPACE_BETWEEN_UNSPACED = f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])"


class TextTrack(NamedTuple):
    """One set of subtitles. Each cue is plain text, of one or more lines."""

    cues: Sequence[Span] = ()
    language: str = "und"
    """As three letters of ISO 639-2."""
    title: str = ""
    roles: Sequence[str] = ()
    """Any of `default`, `forced` and `hearing_impaired`."""
    stream: int | None = None
    """Its place among the streams of the footage, if it is one."""


def text_of(words: Iterable[Span]) -> str:
    """Join words with spaces, except in the scripts that have none."""
    return re.sub(_SPACE_BETWEEN_UNSPACED, "", " ".join(word.text for word in words))


def retimed(
    ranges: Iterable[Range], subtitles: Mapping[Source, Sequence[TextTrack]]
) -> list[TextTrack]:
    """Return the subtitles of ranges that play end to end. Tracks of one language are joined."""
    languages = {track.language for tracks in subtitles.values() for track in tracks} - {"und"}
    result: dict[tuple[str, int], tuple[TextTrack, list[Span]]] = {}
    at = 0.0
    for played in _joined(ranges):
        tracks, seen = subtitles.get(played.source, ()), Counter[str]()
        for track in tracks:
            if len(languages) == len(tracks) == 1:  # an untagged one goes with those of the others
                track = track._replace(language=min(languages))
            seen[track.language] += 1
            _, cues = result.setdefault((track.language, seen[track.language]), (track, []))
            cues += _played_cues(track.cues, played, at)
        at += played.duration
    return [track._replace(cues=cues, stream=None) for track, cues in result.values() if cues]


def _joined(ranges: Iterable[Range]) -> list[Range]:
    """Join each range to the one that it goes on from, so that a cue across them stays whole."""
    result: list[Range] = []
    for one in ranges:
        if result and result[-1].source == one.source and abs(one.start - result[-1].end) <= EDGE:
            one = result.pop()._replace(end=one.end)
        result.append(one)
    return result


def _played_cues(cues: Sequence[Span], played: Range, at: float) -> Iterator[Span]:
    for cue in cues:
        start, end = max(cue.start, played.start), min(cue.end, played.end)
        if end - start >= min(BRIEFEST_CUE, (cue.end - cue.start) / 2, played.duration / 2):
            times = [round(at + time - played.start, 3) for time in (start, end)]
            if times[0] < times[1] and (text := _said_between(cue, start, end)):
                yield Span(times[0], times[1], 1, text)


def _said_between(cue: Span, start: float, end: float) -> str:
    """Leave out what was cut, which may be private. The letters share the cue's time evenly."""
    words, pace = list(re.finditer(_WORD, cue.text)), (cue.end - cue.start) / max(len(cue.text), 1)
    said = [word for word in words if start <= cue.start + pace * sum(word.span()) / 2 < end]
    if not said:
        return ""
    text = cue.text[said[0].start() : said[-1].end()]
    return "…" * (said[0] is not words[0]) + text + "…" * (said[-1] is not words[-1])


def as_markup(text: str, *, is_vtt: bool) -> str:
    """Keep a cue's text from being read as tags or times. SubRip has no escapes for that."""
    if is_vtt:
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"(?<=<)(?=[/\w])|(?<={)(?=\\|\w:)|(?<=--)(?=>)", "\N{WORD JOINER}", text)
