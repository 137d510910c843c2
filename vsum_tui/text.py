"""Wording that the command line and the app share, and showing users' text literally."""

import unicodedata

_HIDDEN = {"Cc", "Cs", "Zl", "Zp"}
_REORDERING = set("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def printable(text: object) -> str:
    """Escape what a terminal would obey, or could not encode, rather than show."""
    return "".join(
        ascii(one)[1:-1] if unicodedata.category(one) in _HIDDEN or one in _REORDERING else one
        for one in str(text)
    )


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
