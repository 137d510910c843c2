"""From the pieces of text that Whisper writes to the words that were spoken."""

import re
import string
import unicodedata
from collections.abc import Iterable, Sequence

import vsum

OPENING = "¿¡«“„「『（《"  # noqa: RUF001
DESCRIPTION = re.compile(r"\[[^]]*]?|\([^)]*\)?|（[^）]*）?|\*[^*]*\*")  # noqa: RUF001
"""How Whisper writes a sound: [Music], (laughs) or *sighs*."""


def as_words(pieces: Iterable[vsum.Span]) -> list[vsum.Span]:
    """Rejoin what was split at punctuation, as in "d'un", "3.5" or "Non !"."""
    words: list[vsum.Span] = []
    opening = ""
    for piece in pieces:
        if not (text := piece.text.strip()):
            continue
        is_sign = all(unicodedata.category(letter)[0] in "PS" for letter in text)
        if is_sign and (text in OPENING or not words or piece.text in (' "', " (", " [", " *")):
            opening += text
        elif words and not opening and (is_sign or piece.text[0] in string.punctuation):
            last = words.pop()  # a sign's time is that of the pause after the word
            words.append(
                last._replace(end=last.end if is_sign else piece.end, text=last.text + text)
            )
        else:
            words.append(piece._replace(text=opening + text))
            opening = ""
    return words


def spoken(words: Sequence[vsum.Span]) -> list[vsum.Span]:
    """Leave out descriptions of sounds, notes of music, and the dashes that mark a new speaker."""
    lines = "\n".join(" ".join(word.text.split()) for word in words)
    texts = DESCRIPTION.sub(lambda match: "\n" * match[0].count("\n"), lines).split("\n")
    return [
        word._replace(text=text.strip("♪-> "))
        for word, text in zip(words, texts, strict=False)
        if any(map(str.isalnum, text))
    ]
