"""What is known of a file before its packets are read."""

from pathlib import Path
from typing import NamedTuple


class Header(NamedTuple):
    """The fields are those of `Source`."""

    path: Path
    duration: float
    """The most that it can last."""
    recorded: str | None = None
    knows_zone: bool = False
