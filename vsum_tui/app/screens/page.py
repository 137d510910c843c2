"""The base of every screen: it is handed each key in turn, so that typing ahead is safe."""

from __future__ import annotations

from collections.abc import Sequence
from inspect import isawaitable
from typing import TYPE_CHECKING

from textual import events
from textual.screen import Screen

from vsum.errors import VsumError
from vsum_tui.app.keys import key_name
from vsum_tui.app.widgets.hints import Hint, Hints

if TYPE_CHECKING:
    from vsum_tui.app.app import VsumApp


async def settled(result: object) -> None:
    """Wait for what a callback returned, if it was a coroutine."""
    if isawaitable(result):
        await result


class Page(Screen[None]):
    """The command `name` is the method `do_name`."""

    AUTO_FOCUS = ""
    ALLOW_SELECT = False

    def __init__(self, app: VsumApp) -> None:
        super().__init__()
        self.vsum = app
        self.footer = Hints(self.hints, self.obey)

    def hints(self) -> Sequence[Hint]:
        return []

    def hint(self, command: str, text: str, need: int = 0) -> Hint:
        return Hint(self.vsum.keymap.label(command), text, command, need)

    def command_for(self, key: str) -> str | None:
        return self.vsum.keymap.command(key)

    async def press(self, event: events.Key) -> None:
        if command := self.command_for(key_name(event)):
            await self.obey(command)

    async def obey(self, command: str) -> None:
        if self.is_active and (method := getattr(self, f"do_{command}", None)):
            try:
                await settled(method())
            except VsumError as error:
                self.complain(error)

    def complain(self, error: VsumError) -> None:
        self.vsum.tell(str(error), "warning")

    async def do_close(self) -> None:
        await self.app.pop_screen()
