"""An option of its own, `--colour red`, which favours the segments that show that colour."""

from collections.abc import Sequence

import vsum

CHANNELS = ("red", "green", "blue")


@vsum.hookimpl
def vsum_options() -> list[vsum.Option]:
    return [vsum.Option("colour", "Favour what is red, green or blue.", metavar="NAME")]


@vsum.hookimpl
def vsum_check(options: vsum.Options) -> None:
    if options["colour"] not in (None, *CHANNELS):
        raise vsum.UsageError(f"--colour must be one of {', '.join(CHANNELS)}")


@vsum.hookimpl
def vsum_favour(segments: Sequence[vsum.Segment], options: vsum.Options) -> list[float] | None:
    if options["colour"] is None:
        return None
    channel = CHANNELS.index(options["colour"])
    return [(one.pictures()[:, ::8, ::8].argmax(axis=3) == channel).mean() for one in segments]
