"""An app that never sends more than its link can carry, and that ends when the link does."""

import os
import sys
import threading
from typing import TYPE_CHECKING, Any

from rich.console import Console, RenderableType
from textual._compositor import ChopsUpdate
from textual.app import App
from textual.driver import Driver
from textual.screen import Screen

from vsum_tui.app.terminal.abilities import from_environment, is_multiplexed
from vsum_tui.app.terminal.link import Link

if TYPE_CHECKING:
    from vsum_tui.app.widgets.picture import Picture

MOST_BACKLOG = 32_000
"""Bytes, beyond which nothing is painted: the changes pile up into one later update instead."""
CLEAR_BACKLOG = 8_000
LAST_GRACE = 5.0
KITTY_ERASE = "\x1b_Ga=d,d=I,i=1,q=2\x1b\\"


class LinkedApp(App[None]):
    def __init__(self) -> None:
        self.abilities = from_environment(Console(force_terminal=True).color_system)
        # A multiplexer sends receipts itself, however slow the link beyond it is.
        self.link = Link(trusts_receipts=not (is_multiplexed() and "SSH_CONNECTION" in os.environ))
        self.is_hung_up = False
        self.pictures: list[Picture] = []
        self._holds_paint = False
        self._sharp: str | None = None
        super().__init__(ansi_color=True if self.abilities.colours <= 16 else None)
        self.animation_level = "none"

    def get_driver_class(self) -> type[Driver]:
        if sys.platform == "win32":
            return super().get_driver_class()
        from vsum_tui.app.terminal.driver import LinkDriver

        return LinkDriver

    @property
    def is_link_clear(self) -> bool:
        """Whether a picture may be sent now."""
        return self.link.backlog <= CLEAR_BACKLOG

    def learn(self, answer: str) -> None:
        before, self.abilities = self.abilities, self.abilities.told(answer)
        if (before.protocol, before.cell) != (self.abilities.protocol, self.abilities.cell):
            for picture in self.pictures:
                picture.outdate()

    def hang_up(self) -> None:
        """Leave, from any thread. Every edit is saved already, so at worst leave by force."""
        if not self.is_hung_up:
            self.is_hung_up = True
            last_resort = threading.Timer(LAST_GRACE, os._exit, [130])
            last_resort.daemon = True
            last_resort.start()
            if self._loop and not self._loop.is_closed():  # a signal does not wake the loop
                self._loop.call_soon_threadsafe(self.call_later, self.exit)

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        super()._display(screen, renderable)
        if renderable is not None and not self._batch_count:
            self._show_sharp(renderable)
        if not self._holds_paint and self.link.backlog > MOST_BACKLOG:
            self._holds_paint = True
            self._begin_batch()
            self._paint_when_clear()

    def on_unmount(self) -> None:
        self._send_sharp(None)

    def _paint_when_clear(self) -> None:
        if self.link.backlog > MOST_BACKLOG / 2:
            self.set_timer(0.01, self._paint_when_clear)
            return
        self._holds_paint = False
        self._end_batch()
        for screen in self.screen_stack:
            screen.check_idle()

    def _show_sharp(self, update: RenderableType) -> None:
        """Draw the active screen's picture over its blank cells, if they have just been painted."""
        picture = next((one for one in self.pictures if one.screen.is_active), None)
        sharp = picture.sharp() if picture else None
        lines = {y for y, _, _ in update.spans} if isinstance(update, ChopsUpdate) else None
        if picture and sharp and lines and lines.isdisjoint(picture.region.line_range):
            return
        if sharp != self._sharp or self.abilities.protocol == "sixel":  # text wipes out sixels
            self._send_sharp(sharp)

    def _send_sharp(self, sharp: str | None) -> None:
        erase = KITTY_ERASE if self._sharp and self.abilities.protocol == "kitty" else ""
        self._sharp = sharp
        if self._driver and (erase or sharp):
            self._driver.write(erase + (sharp or ""))
