"""Writing the summary: ask for a name, write in the background, and say where it went."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from vsum.errors import Cancelled, UsageError, VsumError
from vsum.monitor import Monitor
from vsum.times import format_time
from vsum.writing import Written, check_destination, find_format, write
from vsum_tui.app.screens.dialogs import Confirm, Prompt, Step
from vsum_tui.app.screens.loading import Progress
from vsum_tui.app.widgets.facts import counted

if TYPE_CHECKING:
    from vsum_tui.app.screens.reviewing import Reviewing

LONGEST_STEM = 200  # bytes, which leaves room within a file system's 255


def _facts(seconds: float, picks: int) -> str:
    return f"{format_time(seconds)} in {counted(picks, 'segment')}"


class Writer:
    def __init__(self, screen: Reviewing) -> None:
        self._screen, self._app, self._review = screen, screen.vsum, screen.review
        self._registry, self._settings = self._review.footage.engine.registry, self._app.writing
        self._job, self._monitor = self._app.job(), Monitor()
        self.progress: Progress | None = None
        self.quits_after = False
        self._name = self._proposed_name()

    async def ask(self) -> None:
        if self.progress:
            raise UsageError("a summary is being written already")
        if not self._review.picks:
            raise UsageError("there is nothing to write: put a segment in first")
        about = f"{_facts(self._review.duration, len(self._review.picks))}, into {Path.cwd()}\n"
        about += "The extension picks the format: .mp4, .mkv, .webm, .json, .otio and more."
        await self._app.push_screen(
            Prompt(self._app, "Write the summary", about, self._name, self._read)
        )

    def cancel(self) -> None:
        self._monitor.cancel()

    def _proposed_name(self) -> str:
        extension = ".mp4"
        if self._settings.format:
            extension = "".join(
                find_format(self._registry, None, self._settings.format)[0].extensions[:1]
            )
        stem = os.fsencode(self._app.stem)[:LONGEST_STEM].decode(errors="ignore")
        return "".join(one if one.isprintable() else "_" for one in f"{stem}-summary{extension}")

    def _read(self, text: str) -> Step:
        name = text.strip()
        if not name:
            raise UsageError("type a name for the file")
        path = Path(os.path.expanduser(name)).absolute()  # noqa: PTH111 (Path's raises on ~nobody)
        if not path.suffix and not self._settings.format and not os.path.isdir(path):  # noqa: PTH112
            path = path.with_name(path.name + ".mp4")
        inputs = [*(one.path for one in self._review.footage.sources), *self._review.other_inputs]
        try:
            check_destination(self._registry, path, replace(self._settings, overwrite=True), inputs)
            exists = path.exists()
        except (OSError, ValueError) as error:
            raise VsumError(f"{name}: {getattr(error, 'strerror', error)}") from error
        self._name = name
        if not exists or self._settings.overwrite:
            return lambda: self._start(path, overwrite=self._settings.overwrite)
        question = Confirm(
            self._app,
            "Replace the file?",
            f"{path} exists.",
            lambda: self._start(path, overwrite=True),
            self.ask,
        )
        return lambda: self._app.push_screen(question)

    def _start(self, path: Path, *, overwrite: bool) -> None:
        state, settings = self._review.state, replace(self._settings, overwrite=overwrite)
        self.progress = Progress("Checking" if state.draft else "Writing")
        self._monitor = self._app.monitor(self._on_progress)

        def work(monitor: Monitor) -> str:
            summary = self._review.summary(state)
            written: Written = write(summary, path, settings, self._registry, monitor)
            facts = _facts(written.seconds, len(summary.picks))
            first, more = written.paths[0], len(written.paths) > 1
            name = f"{len(written.paths)} files like {first}" if more else first
            self._app.written.append(
                f"wrote {name}: {facts}{f'; {written.note}' * bool(written.note)}"
            )
            return self._app.written[-1]

        self._job.start(work, self._done, self._failed, monitor=self._monitor)
        self._screen.show()

    def _on_progress(self, stage: str, share: float) -> None:
        if self.progress:
            self.progress.update(stage, share)
            self._screen.status.redraw()

    def _done(self, text: str) -> None:
        self.progress = None
        self._screen.tell(text, "good")
        if self.quits_after:
            self._screen.do_quit()

    def _failed(self, error: VsumError) -> None:
        self.progress, self.quits_after = None, False
        if isinstance(error, Cancelled):
            self._screen.tell("cancelled; nothing was written", "warning")
        else:
            self._screen.tell(f"nothing was written: {error}", "error")
