"""Subtitles, and words as text."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from vsum.model.ranges import Range
from vsum.model.source import Source
from vsum.model.tracks import Span

UNSPACED = "\u2e80-\u2fdf\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f\U00020000-\U000323af"
"""For a regular expression's class: the Chinese and Japanese characters, and their punctuation."""
BRIEFEST_CUE = 0.25
"""Seconds. Less than this of a cue, at the end of a pick, would only flash by."""
_SPACE_BETWEEN_UNSPACED = re.compile(f"(?<=[{UNSPACED}]) (?=[{UNSPACED}])")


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
    return _SPACE_BETWEEN_UNSPACED.sub("", " ".join(word.text for word in words))


def retimed(
    ranges: Iterable[Range], subtitles: Mapping[Source, Sequence[TextTrack]]
) -> list[TextTrack]:
    """Return the subtitles of ranges that play end to end. Tracks of one language are joined."""
    languages = {track.language for tracks in subtitles.values() for track in tracks} - {"und"}
    result: dict[tuple[str, int], tuple[TextTrack, list[Span]]] = {}
    at = 0.0
    for played in ranges:
        tracks, seen = subtitles.get(played.source, ()), Counter[str]()
        for track in tracks:
            if len(languages) == len(tracks) == 1:  # an untagged one goes with those of the others
                track = track._replace(language=min(languages))
            seen[track.language] += 1
            _, cues = result.setdefault((track.language, seen[track.language]), (track, []))
            _add_cues(cues, track.cues, played, at)
        at += played.duration
    return [track._replace(cues=cues, stream=None) for track, cues in result.values() if cues]


def _add_cues(result: list[Span], cues: Sequence[Span], played: Range, at: float) -> None:
    for cue in cues:
        start, end = max(cue.start, played.start), min(cue.end, played.end)
        if end - start >= min(BRIEFEST_CUE, (cue.end - cue.start) / 2, played.duration / 2):
            start, end = (round(at + time - played.start, 3) for time in (start, end))
            if result and cue.start < played.start and result[-1][1::2] == (start, cue.text):
                start = result.pop().start  # it goes on from the range before
            result += [Span(start, end, 1, cue.text)] if start < end else []


def as_markup(text: str, *, is_vtt: bool) -> str:
    """Keep a cue's text from being read as tags or times. SubRip has no escapes for that."""
    if is_vtt:
        return html.escape(text, quote=False)
    return re.sub(r"(?<=<)(?=[/\w])|(?<={)(?=\\|\w:)|(?<=--)(?=>)", "\N{WORD JOINER}", text)
