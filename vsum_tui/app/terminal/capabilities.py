"""What the terminal can show, from the environment and from its replies to queries."""

import os
import re
import sys
from collections.abc import Mapping
from typing import NamedTuple

from vsum.base.errors import UsageError

PICTURES = ("blocks", "kitty", "sixel")
QUERIES = "\x1b[16t\x1b[c"  # the size of a cell, and the device attributes
KITTY_QUERY = "\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\"


class Capabilities(NamedTuple):
    pictures: str = "blocks"
    is_forced: bool = False
    """Whether the user chose `pictures`, so that the terminal's replies do not count."""
    colours: int = 1 << 24
    unicode: bool = True
    picture_bytes: int | None = None
    """The most bytes that a picture may take, if the user has set that."""
    cell: tuple[int, int] | None = None
    """A cell's width and height in pixels."""

    @property
    def protocol(self) -> str:
        """How to draw pictures. Sixel needs the size of a cell, since terminals do not scale it."""
        unknown = self.pictures == "sixel" and not (self.cell or self.is_forced)
        return "blocks" if unknown or not self.colours else self.pictures

    def with_reply(self, reply: str) -> "Capabilities":
        if size := re.fullmatch(r"\x1b\[6;([1-9]\d?\d?);([1-9]\d?\d?)t", reply):
            return self._replace(cell=(int(size[2]), int(size[1])))
        if self.is_forced or self.pictures == "kitty":
            return self
        if reply.startswith("\x1b_Gi=31;OK"):
            return self._replace(pictures="kitty")
        # Attribute 4 is Sixel. tmux reports it even when the terminal around it lacks it.
        if reply.endswith("c") and "4" in reply[3:-1].split(";")[1:] and not is_multiplexed():
            return self._replace(pictures="sixel")
        return self


def is_multiplexed() -> bool:
    return os.environ.get("TERM", "").startswith(("tmux", "screen")) or "TMUX" in os.environ


def queries() -> str:
    """Return the queries, without Kitty's where it would be shown as a title or as text."""
    is_plain = os.getenv("TERM_PROGRAM") == "Apple_Terminal" or os.getenv("TERM") == "linux"
    return QUERIES if is_plain or is_multiplexed() else KITTY_QUERY + QUERIES


def from_environment(
    colour_system: str | None, environ: Mapping[str, str] = os.environ
) -> Capabilities:
    forced = environ.get("VSUM_PICTURES", "").lower()
    if forced and forced not in PICTURES:
        raise UsageError(f"VSUM_PICTURES must be one of {', '.join(PICTURES)}, not {forced!r}")
    kilobytes = environ.get("VSUM_PICTURE_KB", "")
    if kilobytes and not re.fullmatch(r"[1-9][0-9]{0,4}", kilobytes):
        wanted = "a whole number from 1 to 99999"
        raise UsageError(f"VSUM_PICTURE_KB must be {wanted}, not {kilobytes!r}")
    colours = {"truecolor": 1 << 24, "256": 256}.get(colour_system or "", 16)
    return Capabilities(
        forced or "blocks",
        bool(forced),
        0 if "NO_COLOR" in environ else colours,
        _locale_is_unicode(environ),
        int(kilobytes) * 1000 if kilobytes else None,
    )


def _locale_is_unicode(environ: Mapping[str, str]) -> bool:
    """With no locale at all, as is usual in containers, the terminal is taken to be modern."""
    kind = environ.get("LC_CTYPE")
    if sys.flags.utf8_mode and kind in ("C.UTF-8", "C.utf8", "UTF-8"):
        kind = None  # Python sets this itself under LANG=C
    name = environ.get("LC_ALL") or kind or environ.get("LANG")
    return not name or "utf" in name.lower()
