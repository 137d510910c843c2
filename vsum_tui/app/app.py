"""The app: it opens at once, loads the review in the background, and hands keys to the screens."""

from __future__ import annotations

import gc
import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual import events

from vsum.errors import UsageError, VsumError
from vsum.monitor import Monitor
from vsum.settings import Request, Settings, WriteSettings
from vsum_tui.app.jobs import Job, JobMonitor, right_of_way
from vsum_tui.app.keys import Keymap
from vsum_tui.app.screens.loading import Loading
from vsum_tui.app.screens.page import Page
from vsum_tui.app.terminal.linked import LinkedApp
from vsum_tui.app.themes import THEMES

if TYPE_CHECKING:
    from vsum.engine import Engine
    from vsum.media.preview import Previewer
    from vsum.review import Review
    from vsum_tui.app.screens.commands import ReviewScreen

PROGRESS_EVERY = 0.1
PARTING_WAIT = 3.0


class VsumApp(LinkedApp, inherit_bindings=False):
    CSS_PATH = "app.tcss"
    TITLE = "vsum"
    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self,
        inputs: Sequence[Path],
        request: Request,
        settings: Settings,
        writing: WriteSettings,
        *,
        resume: bool,
        config: Mapping[str, Any],
    ) -> None:
        self.keymap = Keymap(config.get("keys", {}))
        if (theme := config.get("theme", "dark")) not in THEMES:
            raise UsageError(f"theme must be one of {', '.join(THEMES)}, not {theme!r}")
        super().__init__()
        for one in THEMES.values():
            self.register_theme(one)
        self.theme = theme if self.abilities.colours > 16 else "terminal"
        self.inputs, self.writing = list(inputs), writing
        self.notices: list[str] = []
        self.written: list[str] = []
        self.failure: VsumError | None = None
        self.is_interrupted = False
        self.reviewing: ReviewScreen | None = None
        self._request, self._settings, self._resumes = request, settings, resume
        self._engine: Engine | None = None
        self._previewer: Previewer | None = None
        self._jobs: list[Job] = []

    @property
    def footage_name(self) -> str:
        more = f" and {len(self.inputs) - 1} more" if self.inputs[1:] else ""
        return f"{Path(os.path.realpath(self.inputs[0])).name or self.inputs[0]}{more}"

    @property
    def stem(self) -> str:
        first = self.inputs[0]
        return (first.resolve().name if first.is_dir() else first.stem) or "vsum"

    @property
    def previewer(self) -> Previewer:
        if self._previewer is None:
            from vsum.media.preview import Previewer

            self._previewer = Previewer()
        return self._previewer

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return dict(THEMES["dark"].variables)

    async def on_mount(self) -> None:
        if self.inputs:
            await self.open(self.inputs)
        else:
            from vsum_tui.app.screens.browser import Browser

            await self.push_screen(Browser(self, Path.cwd()))

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and event.key == "ctrl+c":
            self.is_interrupted = True
            self.exit()
        elif isinstance(event, events.Key) and isinstance(self.screen, Page):
            with right_of_way():
                await self.screen.press(event)
        elif not isinstance(event, events.AppFocus | events.AppBlur):  # they repaint everything
            await super().on_event(event)

    async def open(self, inputs: Sequence[Path]) -> None:
        self.inputs, below = list(inputs), self.screen
        loading = Loading(self, self.footage_name)
        monitor = self.monitor(lambda *news: self._on_progress(loading, *news))

        async def failed(error: VsumError) -> None:
            if isinstance(below, Page):  # the browser, where something else can be chosen
                await self.pop_screen()
                below.complain(error)
            else:
                self.failure = error
                self.exit()

        self.job().start(self._load, self._on_loaded, failed, monitor=monitor)
        await self.push_screen(loading)

    def job(self, on_error: Callable[[VsumError], object] | None = None) -> Job:
        self._jobs.append(Job(self, on_error or (lambda error: self.tell(str(error), "error"))))
        return self._jobs[-1]

    @property
    def is_busy(self) -> bool:
        return any(job.is_busy for job in self._jobs)

    def monitor(self, on_progress: Callable[[str, float], None]) -> Monitor:
        """Return a monitor that reports within the app, and not too often."""
        last = 0.0

        def relay(stage: str, share: float) -> None:
            nonlocal last
            if time.monotonic() - last >= PROGRESS_EVERY:
                last = time.monotonic()
                self.call_later(on_progress, stage, share)

        def notice(text: str) -> None:
            self.notices.append(text)
            self.call_later(self.tell, text, "warning")

        return JobMonitor(relay, notice)

    def tell(self, text: str, role: str = "") -> None:
        if self.reviewing:
            self.reviewing.tell(text, role)

    def switch_theme(self) -> None:
        if self.abilities.colours <= 16:
            raise UsageError("this terminal has too few colours for a theme")
        self.theme = "light" if self.theme == "dark" else "dark"

    def release(self) -> None:
        """Stop the background work, leaving a cancelled write the time to remove its file."""
        if self.reviewing:
            review = self.reviewing.review
            with suppress(VsumError, OSError):  # it was reported during the review
                review.rankings.learn(review.state, review.rows)
        if self._engine:
            self._engine.monitor.cancel()
        deadline = time.monotonic() + PARTING_WAIT
        for job in self._jobs:
            job.cancel()
        for job in self._jobs:
            job.wait(deadline - time.monotonic())
        for part in (self._previewer, self._engine):
            if part:
                part.close()

    def _load(self, monitor: Monitor) -> Review:
        from vsum.engine import Engine
        from vsum.review import open_review
        from vsum.writing import find_format

        self._engine = Engine(self._settings, monitor)
        if self.writing.format:
            find_format(self._engine.registry, None, self.writing.format)
        return open_review(self._engine, self.inputs, self._request, resume=self._resumes)

    def _on_progress(self, loading: Loading, stage: str, share: float) -> None:
        if self.reviewing:
            self.reviewing.on_progress(stage, share)
        else:
            loading.on_progress(stage, share)

    async def _on_loaded(self, review: Review) -> None:
        from vsum_tui.app.screens.commands import ReviewScreen

        screen = ReviewScreen(self, review)
        await self.switch_screen(screen)
        self.reviewing = screen
        gc.freeze()  # or every so often a key would wait while all the segments are searched
        if self.notices:
            more = f" ({self.keymap.label('notices')} shows all {len(self.notices)} notices)"
            screen.tell(self.notices[-1] + more * (len(self.notices) > 1), "warning")
        elif review.is_resumed:
            screen.tell("resumed your review; vsum --fresh starts over", "quiet")
        else:
            screen.tell("● marks the picks; change what you like, then write the summary", "quiet")
