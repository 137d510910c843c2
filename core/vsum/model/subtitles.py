"""Subtitles, and words as text."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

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
