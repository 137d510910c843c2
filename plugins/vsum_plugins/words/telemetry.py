"""Telling speech from the readings that drones and dashcams store as subtitles.

Those say where someone lives, and every maker has its own layout, so this goes by what speech is
not: mostly figures and signs, a clock, a speed, or ciphered bytes. A doubtful track is left out.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import vsum

READINGS = 0.3
"""The share of such cues from which a whole track is telemetry."""
LETTERS, LONG = 0.62, 24
"""Speech has at least this share of letters, unless it is short and has few figures."""
REPEATS = 5
"""So many cues that differ only in their figures, of which each has several, are readings."""
_FIGURES = re.compile(r"\d+")
_DEGREES = r"\d{1,3}[.,]\d{4,}"
_POSITION = re.compile(
    rf"{_DEGREES}\W{{0,4}}(?:[a-z]{{1,10}}\W{{0,4}}){{0,2}}{_DEGREES}"
    r"|\b(?:lat|lon|lng|latitude|longt?itude|gps|rtk)\s*[:=(][\s(NSEW:+-]*\d"
    r"|\b(?:lat|lon|lng|latitude|longt?itude)\W{0,4}\d+[.,]\d"
    r"|\bG[A-Z](?:RMC|GGA|GLL),"  # NMEA
    r"|\d°\s*\d+(?:\.\d+)?['\u2032][\d.\s\"\u2033']*[NSEW]\b",
    re.IGNORECASE,
)
_READING = re.compile(
    r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\W{1,3}\d\d?:\d\d"  # a date with a time
    r"|^\W*[\d.]+ ?(?:km/?h|mph|m/s|kts?)\W*$"
    r"|(?:[a-z_] ?[:=] ?[-+]?\d[\d./]*\b.*?){3}"  # names with their values
    r"|(?<!\S)(?=[!-~]{0,40}[\d;=])[!-~]{40}"  # ciphered, or in Base64
    r"|[\x00-\x08\x0e-\x1a]|^\W*\ufffd\W*$",  # not text
    re.IGNORECASE | re.DOTALL,
)


def without_telemetry(cues: Sequence[vsum.Span]) -> list[vsum.Span]:
    """Return nothing of a track of readings, and of any other all but the cues with a position."""
    kept = [cue for cue in cues if not _POSITION.search(cue.text)]
    forms = [_FIGURES.sub("0", cue.text) for cue in kept]
    filled_in = {form for form, n in Counter(forms).items() if n >= REPEATS and form.count("0") > 1}
    readings = len(cues) - len(kept)
    readings += sum(
        form in filled_in or _is_reading(cue.text) for form, cue in zip(forms, kept, strict=True)
    )
    return [] if readings >= READINGS * len(cues) else kept


def _is_reading(text: str) -> bool:
    signs = re.sub(r"\s|[.!?](?!\d)", "", text)
    letters = sum(unicodedata.category(sign)[0] in "LM" for sign in signs)
    has_figures = len(_FIGURES.findall(text)) >= 3
    is_dense = (has_figures or len(signs) >= LONG) and letters < LETTERS * len(signs)
    return is_dense or bool(_READING.search(text[:1000]))
