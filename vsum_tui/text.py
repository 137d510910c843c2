"""Showing users' text literally."""

import unicodedata

_HIDDEN = {"Cc", "Cs", "Zl", "Zp"}
_REORDERING = set("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def printable(text: object) -> str:
    """Escape what a terminal would obey, or could not encode, rather than show."""
    return "".join(
        ascii(one)[1:-1] if unicodedata.category(one) in _HIDDEN or one in _REORDERING else one
        for one in str(text)
    )
