"""Searching the footage by a few words, and moving through the moments that are found."""

from functools import partial

from vsum.base.errors import UsageError
from vsum.base.times import format_time
from vsum.model.segment import Segment
from vsum_tui.app.jobs import in_thread, start_job
from vsum_tui.app.review.panes import ReviewPanes
from vsum_tui.app.screens.dialogs import Prompt, Step


class ReviewSearch:
    def __init__(self, panes: ReviewPanes) -> None:
        self._panes, self._review = panes, panes.review
        self._text, self._found, self._number = "", list[Segment](), 0

    def action_search(self) -> None:
        panes, search = self._panes, self._review.footage.search

        def read(text: str) -> Step:
            return partial(self._start, text.strip()) if text.strip() else lambda: None

        # The model loads while the user types.
        get_ready = partial(in_thread, lambda _: search("anything", []))
        start_job(panes.screen, "get ready to search", get_ready, panes.tell_error)
        about = "A few words on what is shown, such as: dog jumping"
        panes.app.push_screen(Prompt("Search the pictures", about, self._text, read))

    def action_to_found(self, step: int) -> None:
        if not self._found:
            raise UsageError(f"nothing is found yet; {self._panes.app.keys_of('search')} searches")
        self._show((self._number + step) % len(self._found))

    def cancel(self) -> None:
        self._panes.screen.workers.cancel_group(self._panes.screen, "search")

    def _start(self, text: str) -> None:
        panes, footage = self._panes, self._review.footage

        async def job() -> None:
            found = await in_thread(lambda _: footage.search(text, footage.sources))
            await panes.until_rows_may_change()
            self._found = found or []
            if self._found:
                self._show(0)
            else:
                panes.warn(f"nothing in the footage shows {text!r}")
            await in_thread(lambda _: self._review.rankings.describe())
            panes.show()

        self._text, self._found = text, []
        panes.tell(f"searching for {text!r}…")
        start_job(panes.screen, "search", job, panes.tell_error)

    def _show(self, number: int) -> None:
        """Go to the row that has most of a moment."""
        review, moment, self._number = self._review, self._found[number], number

        def shared(row: int) -> float:
            return min(review.rows[row].end, moment.end) - max(review.rows[row].start, moment.start)

        first, last = (review.row_at(moment.source.number, t) for t in (moment.start, moment.end))
        self._panes.go_to(max(range(first, last + 1), key=shared))
        times = f"{format_time(moment.start)}-{format_time(moment.end)}"
        keys = map(self._panes.app.keys_of, ("next_found", "previous_found"))
        more = f"; {' and '.join(keys)} go to the others" * (len(self._found) > 1)
        self._panes.tell(f"{self._text!r}: {number + 1} of {len(self._found)}, at {times}{more}")
