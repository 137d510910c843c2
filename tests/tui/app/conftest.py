import asyncio

import pytest

from vsum.settings import Request, Settings, WriteSettings
from vsum_tui.app.app import VsumApp


class User:
    """Types into the real app, and reads its screen."""

    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def review(self):
        return self.app.reviewing.review

    @property
    def picks(self):
        return [(pick.start, pick.end) for pick in self.review.summary().picks]

    @property
    def current(self):
        return self.review.rows[self.app.reviewing.row]

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def press(self, *keys):
        await self.rush(*keys)
        await self.wait()

    async def rush(self, *keys):
        """Send keys in one burst, as a slow link delivers them."""
        from textual.events import Key

        for key in keys:
            self.app.post_message(Key(key, " " if key == "space" else None))
        done = asyncio.Event()
        self.app.call_later(done.set)
        await asyncio.wait_for(done.wait(), 60)

    async def wait(self, until=None):
        async with asyncio.timeout(120):
            while True:
                await self.pilot.pause(0.01)
                if until() if until else not self.app.is_busy:
                    return await self.pilot.pause(0.01)


@pytest.fixture(scope="session")
def app_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("app-cache")


@pytest.fixture(autouse=True)
def a_usual_terminal(app_cache, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("NO_COLOR", "LC_ALL", "LC_CTYPE", "TMUX", "VSUM_PICTURES", "COLUMNS", "LINES"):
        monkeypatch.delenv(name, raising=False)
    usual = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LANG": "C.UTF-8"}
    for name, value in {**usual, "XDG_CACHE_HOME": str(app_cache)}.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def use(demo):
    """Run `async def scene(user)` against the app, and return the app."""

    def run(scene, inputs=(demo,), size=(80, 24), config=None, plugins=(), length="20"):
        settings = Settings(rankers=("baseline",), plugins=plugins)
        app = VsumApp(
            inputs, Request(length), settings, WriteSettings(), resume=True, config=config or {}
        )

        async def play():
            async with app.run_test(size=size) as pilot:
                user = User(app, pilot)
                await user.wait()
                await scene(user)

        try:
            asyncio.run(play())
        finally:
            app.release()
        return app

    return run
