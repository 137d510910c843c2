"""`--share`: a video that plays on any phone or messenger, and is under a size."""

from __future__ import annotations

import re
from dataclasses import replace

import vsum

ANY = "any"
UNITS = {"": 1, "k": 1000, "m": 1000**2, "g": 1000**3}
"""Where a service counts in powers of 1,024, these are on the safe side."""
FEWEST_BYTES = 10_000
"""A smaller number with no unit was likely meant as megabytes."""


@vsum.hookimpl
def vsum_options() -> list[vsum.Option]:
    about = "Make a video that plays on any phone, and is under a SIZE such as 16M."
    return [vsum.Option("share", about, metavar="[SIZE]", bare=ANY)]


@vsum.hookimpl
def vsum_check(options: vsum.Options) -> None:
    _size(options)


@vsum.hookimpl
def vsum_check_length(seconds: float, options: vsum.Options) -> None:
    if (size := _size(options)) and seconds:
        from vsum.media import bit_rates

        bit_rates(size, seconds)


@vsum.hookimpl
def vsum_check_format(format: vsum.Format, options: vsum.Options) -> None:
    if _size(options) is not None:
        from vsum.media import check_shareable

        check_shareable(format.name)


@vsum.hookimpl
def vsum_compose(timeline: vsum.Timeline, options: vsum.Options) -> vsum.Timeline | None:
    return None if (size := _size(options)) is None else replace(timeline, share=size)


def _size(options: vsum.Options) -> int | None:
    """Return it in bytes, or None if the video is not for sharing."""
    text = str(options["share"] or "no").strip().lower()
    if text in ("no", "false", "off"):
        return None
    if text in (ANY, "yes", "true", "on"):
        return vsum.ANY_SIZE
    if found := re.fullmatch(r"(\d{1,12}(?:\.\d*|,\d\d?)?)\s*([kmg]?)(?:i?b)?", text):
        size = int(float(found[1].replace(",", ".")) * UNITS[found[2]])
        if (0 if found[2] else FEWEST_BYTES) < size <= 1000 * UNITS["g"]:
            return size
    raise vsum.UsageError(f"--share {options['share']}: write a size such as 16M or 800K")
