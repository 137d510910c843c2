"""Summaries for one viewer: likes, people and a learned taste, all as `Segment.favour`."""

from vsum.personal.people import Person
from vsum.personal.tastes import Tastes
from vsum.personal.viewer import Viewer
from vsum.personal.wishes import check_wishes

__all__ = ["Person", "Tastes", "Viewer", "check_wishes"]
