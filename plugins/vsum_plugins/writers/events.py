"""What every export starts from."""

import vsum


def picks_of(summary: vsum.Summary) -> list[vsum.Segment]:
    if not summary.picks:
        raise vsum.VsumError("no segment is included, so there is nothing to write")
    return summary.picks
