"""The people in the footage, to favour or to leave out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from textual.widget import Widget

from vsum.base.times import format_time
from vsum.review import Review
from vsum.review.state import State
from vsum_plugins.personal import PEOPLE
from vsum_plugins.personal.people import cast_of
from vsum_tui.app.review.jobs import ReviewJobs
from vsum_tui.app.screens.base import BaseScreen
from vsum_tui.app.widgets.hints import KeyHint
from vsum_tui.app.widgets.lines import CursorList, Line, Lines
from vsum_tui.app.widgets.picture import Picture
from vsum_tui.text import counted

if TYPE_CHECKING:
    from vsum_plugins.personal.people.cast import Person

VERBS = {1: "more of", 0: "no wish about", -1: "none of"}
FAVOURS = {1: ("+ favoured", "good"), 0: ("", ""), -1: ("- left out", "warning")}


def people_of(review: Review) -> list["Person"]:
    """The first call searches the footage for faces."""
    review.footage.engine.registry.require(PEOPLE)
    return cast_of(review.footage).listed(review.state.opinions)


class PeopleScreen(BaseScreen):
    ALLOWS_BACKGROUND_EDITS = True
    action_stop = action_play = action_people = action_quit = BaseScreen.action_close

    def __init__(self, review: Review, jobs: ReviewJobs) -> None:
        """Call `people_of` first, on another thread."""
        super().__init__()
        self._review, self._jobs, self._people = review, jobs, people_of(review)
        self._picture = Picture(self._draw_faces)
        self._list = CursorList(self._draw_person, id="list", double_click="in_or_out")
        self._list.count, self._list.after_move = len(self._people), self._draw_faces
        self._list.border_title = "People, by time on screen"
        self.handlers.append(self._list)

    def compose(self) -> Iterator[Widget]:
        yield from (Lines(self._draw_header, id="header"), self._picture, self._list, self.footer)

    def hints(self) -> Sequence[KeyHint]:
        return [
            self.hint("like", "Favour"),
            self.hint("unlike", "Leave out"),
            self.hint("toggle", "Next choice", 1),
            self.hint("stop", "Back"),
        ]

    def action_to_pick(self, step: int) -> None:
        self._list.action_move("down" if step > 0 else "up")

    def action_like(self, sign: int) -> None:
        self._set_favour(0 if self._people[self._list.cursor].favour == sign else sign)

    def action_in_or_out(self) -> None:
        self._set_favour({0: 1, 1: -1, -1: 0}[self._people[self._list.cursor].favour])

    def _set_favour(self, favour: int) -> None:
        person = self._people[self._list.cursor]
        self._people[self._list.cursor] = replace(person, favour=favour)
        review, cast, name = self._review, cast_of(self._review.footage), f"person {person.id + 1}"

        def after() -> State:
            opinions = cast.with_opinion(review.state.opinions, person.id, favour)
            return replace(review.state, opinions=opinions)

        def change() -> None:
            review.propose(after(), f"{VERBS[favour]} {name}")

        self._jobs.queue_rescoring(name, f"looking for {name}", after(), change)

    def _draw_faces(self) -> None:
        canvas, cursor = self._picture.canvas(), self._list.cursor
        count = canvas.tiles(1.0)
        shown = self._people[cursor // count * count :][:count]
        captions = [f"{'▶ ' * (one.id == cursor)}{one.id + 1}" for one in shown]
        pictures = [one.picture for one in shown]
        self._picture.draw_later(lambda _: canvas.draw(pictures, captions, count), 0.05)

    def _draw_person(self, number: int, width: int) -> Line:
        person = self._people[number]
        text = f"Person {number + 1:<4}{format_time(person.seconds):>9}   "
        return [(text, ""), FAVOURS[person.favour]]

    def _draw_header(self, width: int) -> list[Line]:
        picks, length = counted(len(self._review.picks), "pick"), format_time(self._review.duration)
        return [[(" People ", "key"), (f"the summary has {picks}, {length}", "")]]
