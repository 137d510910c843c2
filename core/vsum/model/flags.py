"""Why a segment is not on offer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Flag:
    """What a plugin declares in `FLAGS` about one of its labels. Undeclared ones are not mild."""

    name: str
    meaning: str
    mild: bool = False
    """Whether the picture can still be watched. A moment marked on the camera overrules such a
    flag, it is judged at the stops alone, and it is picked before graver ones if all is flagged."""
    idle: bool = False
    """Whether it only says that nothing happens. A held frame gets it too, it spares the moment
    before a brief event, and it is not shown beside another flag."""


CUT = Flag("cut", "it holds a hard cut", mild=True)
SHORT = Flag("short", "too short to offer", mild=True)
DAMAGED = Flag("damaged", "part of it cannot be decoded")
EMPTY = Flag("empty", "a fixed camera sees no event", mild=True, idle=True)
ENGINE_FLAGS = CUT, SHORT, DAMAGED, EMPTY
"""These come from the engine's own work, and every other flag from a plugin."""
