"""Textual's POSIX driver, made to sleep when idle, end with its terminal and take any bytes."""

import os
import select
import sys
import time
from contextlib import suppress
from typing import Any

from textual import events
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver

from vsum_tui.app.terminal.abilities import questions
from vsum_tui.app.terminal.escapes import Incoming, in_ascii, shortened
from vsum_tui.app.terminal.link import RECEIPT, RECEIPT_REQUEST
from vsum_tui.app.terminal.linked import LinkedApp

ESCAPE_KEY_WAIT, SEQUENCE_WAIT = 0.05, 0.5
PARTING_WAIT = 1.0


class LinkDriver(LinuxDriver):
    def __init__(self, app: LinkedApp, **options: Any) -> None:
        super().__init__(app, **options)
        self._linked = app
        self._file = _Screen(app)  # type: ignore[assignment]
        self._alarm, self._wake = os.pipe()

    def start_application_mode(self) -> None:
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self.write(questions())

    def write(self, data: str) -> None:
        data = shortened(data)
        if not self._linked.abilities.unicode:
            data = in_ascii(data)
        wants_receipt = self._linked.link.sent(len(data.encode(errors="replace")))
        super().write(data + RECEIPT_REQUEST * (wants_receipt and self._linked.is_running))

    def disable_input(self) -> None:
        """A receipt that arrived after we left would be typed into the shell."""
        deadline = time.monotonic() + PARTING_WAIT
        listening = self._key_thread is not None and self._key_thread.is_alive()
        while listening and self._linked.link.awaits_receipt and time.monotonic() < deadline:
            time.sleep(0.01)
        if listening:
            os.write(self._wake, b".")
        super().disable_input()

    def run_input_thread(self) -> None:
        parser, incoming, unsure = XTermParser(), Incoming(), None
        while True:
            wait = {0: unsure, 1: ESCAPE_KEY_WAIT}.get(len(incoming.held), SEQUENCE_WAIT)
            ready, _, _ = select.select([self.fileno, self._alarm], [], [], wait)
            if self._alarm in ready:
                os.read(self._alarm, 1)
                return
            data = b""
            with suppress(OSError):
                data = os.read(self.fileno, 4096) if ready else b""
            if ready and not data:
                self._linked.hang_up()
                return
            text, answers = incoming.feed(data)
            for answer in answers:
                if answer == RECEIPT:
                    self._linked.link.received()
                else:
                    self._linked.call_later(self._linked.learn, answer)
            if text == "\x1b":
                self.process_message(events.Key("escape", text))
                continue
            for event in parser.feed(text) if text else parser.tick():
                self.process_message(event)
            unsure = 3 * ESCAPE_KEY_WAIT if ready else None  # the parser may hold an Alt key


class _Screen:
    """Standard output. Textual's writer dies on an error, and the app then waits on it for ever."""

    def __init__(self, app: LinkedApp) -> None:
        self._app = app

    def fileno(self) -> int:
        assert sys.__stdout__ is not None
        return sys.__stdout__.fileno()

    def write(self, text: str) -> None:
        data = text.encode(errors="replace")
        try:
            while data:
                select.select([], [self.fileno()], [])
                with suppress(BlockingIOError):
                    data = data[os.write(self.fileno(), data) :]
        except OSError:
            self._app.hang_up()

    def flush(self) -> None:
        pass
