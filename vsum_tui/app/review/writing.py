"""Writing the summary: ask for a name, write in the background, and say where it went."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from textual.binding import Binding

from vsum.base.errors import Cancelled, UsageError, VsumError, blaming
from vsum.base.monitor import Monitor
from vsum.base.times import format_time
from vsum.output.writing import check_destination, find_format, write
from vsum.review.state import State
from vsum_tui.app.jobs import in_thread, start_job
from vsum_tui.app.review.film import FilmMenu
from vsum_tui.app.review.jobs import ReviewJobs
from vsum_tui.app.review.panes import ReviewPanes
from vsum_tui.app.screens.dialogs import ConfirmReplace, Prompt, Step
from vsum_tui.app.widgets.hints import KeyHint
from vsum_tui.app.widgets.progress import ProgressLine
from vsum_tui.text import counted

LONGEST_STEM = 200  # bytes, which leaves room within a file system's 255


class WritePrompt(Prompt):
    BINDINGS = [Binding("tab", "choose_film", priority=True)]

    def __init__(
        self, about: str, name: str, read: Callable[[str], Step], film: Callable[[str], None]
    ) -> None:
        super().__init__("Write the summary", about, name, read)
        self._film = film

    def hints(self) -> Sequence[KeyHint]:
        accept, cancel = super().hints()
        return [accept, KeyHint("tab", "Music, shape, title…", "choose_film"), cancel]

    def action_choose_film(self) -> None:
        self.finish(partial(self._film, self.field.value))


class ReviewWriter:
    def __init__(self, panes: ReviewPanes, jobs: ReviewJobs, first_input: Path) -> None:
        self._app, self._panes, self._review = panes.app, panes, panes.review
        self._engine, self._jobs = self._review.footage.engine, jobs
        self._settings = self._app.options.writing
        self.film = FilmMenu(panes, jobs)
        self._name = self._proposed_name(first_input)
        self.monitor: Monitor | None = None
        """The monitor of the write in progress, if there is one. Cancelling it stops the write."""
        self.after_writing: Callable[[], None] | None = None

    def action_write(self) -> None:
        if self.monitor:
            raise UsageError("a summary is being written already")
        if not self._review.picks:
            raise UsageError("there is nothing to write: put a segment in first")
        about = f"{_describe(self._review.duration, len(self._review.picks))}, into {Path.cwd()}\n"
        about += "The extension picks the format: .mp4, .mkv, .webm, .json, .otio and more."
        about += f"\nAs a film: {self.film}" * bool(str(self.film))
        self._app.push_screen(WritePrompt(about, self._name, self._read_name, self._choose_film))

    def _choose_film(self, name: str) -> None:
        self._name = name
        self.film.action_film(then=self.action_write)

    def _proposed_name(self, first: Path) -> str:
        extension = ".mp4"
        if self._settings.format:
            chosen = find_format(self._engine, None, self._settings.format)[0]
            extension = "".join(chosen.extensions[:1])
        stem = (first.resolve().name if first.is_dir() else first.stem) or "vsum"
        stem = os.fsencode(stem)[:LONGEST_STEM].decode(errors="ignore")
        return "".join(one if one.isprintable() else "_" for one in f"{stem}-summary{extension}")

    def _read_name(self, text: str) -> Step:
        if not (name := text.strip()):
            raise UsageError("type a name for the file")
        path = Path(os.path.expanduser(name)).absolute()  # noqa: PTH111 (Path's raises on ~nobody)
        if not path.suffix and not self._settings.format and not os.path.isdir(path):  # noqa: PTH112
            path = path.with_name(path.name + ".mp4")
        inputs = [*(one.path for one in self._review.footage.sources), *self._review.other_inputs]
        with blaming(name, OSError, ValueError):
            check_destination(self._engine, path, replace(self._settings, overwrite=True), inputs)
            exists = path.exists()
        chosen, _ = find_format(self._engine, path, self._settings.format)
        self._engine.with_wishes(self._review.state.choices).check_format(chosen)
        self._name = name
        if not exists or self._settings.overwrite:
            return partial(self._start, path, self._settings.overwrite)
        question = ConfirmReplace(path, partial(self._start, path, True), self.action_write)
        return partial(self._app.push_screen, question)

    def _start(self, path: Path, overwrite: bool) -> None:
        panes, state, is_behind = self._panes, self._review.state, bool(self._jobs.queued_edits)
        settings = replace(self._settings, overwrite=overwrite)
        progress = panes.write_progress = ProgressLine("Checking" if state.draft else "Writing")

        def on_progress(stage: str, share: float) -> None:
            progress.update(stage, share)
            panes.status.redraw()

        def work(state: State, monitor: Monitor) -> str:
            summary = self._review.summary(state, monitor)
            written = write(summary, path, settings, self._engine, monitor)
            first, count = written.paths[0], len(written.paths)
            name = f"{count} files like {first}" if count > 1 else first
            line = f"wrote {name}: {_describe(written.seconds, len(summary.picks))}"
            # It is noted here, so that it is printed even if the app is quitting.
            self._app.written.append("; ".join(filter(None, [line, written.note])))
            return self._app.written[-1]

        async def job() -> None:
            wanted = await self._jobs.until_edits_are_made() if is_behind else state
            try:
                self._end(await in_thread(partial(work, wanted), self.monitor), "good")
            except Cancelled:
                self._end("cancelled; nothing was written", "warning")
            except VsumError as error:
                self._end(f"nothing was written: {error}", "error")

        self.monitor = self._app.monitor(on_progress, panes.warn)
        start_job(panes.screen, "write", job, panes.tell_error)
        panes.show()

    def _end(self, message: str, role: str) -> None:
        self.monitor = self._panes.write_progress = None
        self._panes.tell(message, role)
        then, self.after_writing = self.after_writing, None
        if then and role == "good":
            then()


def _describe(seconds: float, picks: int) -> str:
    return f"{format_time(seconds)} in {counted(picks, 'segment')}"
