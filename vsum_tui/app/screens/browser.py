"""Choosing footage, when none is named on the command line."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rich.filesize import decimal
from textual.widget import Widget

from vsum.errors import VsumError
from vsum.inputs import LIST_EXTENSIONS, VIDEO_EXTENSIONS
from vsum_tui.app.screens.dialogs import Prompt, Step
from vsum_tui.app.screens.page import Page
from vsum_tui.app.widgets.hints import Hint
from vsum_tui.app.widgets.lines import Line, Lines, Listing, fitted, width_of, wrapped

if TYPE_CHECKING:
    from vsum_tui.app.app import VsumApp

OWN_KEYS = {"enter": "open", "right": "open", "left": "parent", "backspace": "parent"}
OWN_KEYS |= {"space": "mark", "a": "all", "g": "go", "/": "go"}


class Entry(NamedTuple):
    path: Path
    label: str
    is_folder: bool
    size: str = ""


class Browser(Page):
    def __init__(self, app: VsumApp, folder: Path) -> None:
        super().__init__(app)
        self._folder, self._entries, self._marked = folder, list[Entry](), list[Path]()
        self._problem = ""
        self._list = Listing(self._entry_line, id="files")
        self._list.on_pick = lambda click: self.obey("open") if click.chain > 1 else None
        self._header = Lines(self._draw_header, id="header")
        self._status = Lines(self._draw_status, id="status")

    def compose(self) -> Iterator[Widget]:
        self._list.border_title = "Choose footage"
        yield from (self._header, self._list, self._status, self.footer)

    def on_mount(self) -> None:
        self._enter(self._folder)

    def hints(self) -> Sequence[Hint]:
        marked = f"Summarize {len(self._marked)} marked" if self._marked else "Whole folder"
        return [
            Hint("enter", "Open", "open"),
            Hint("a", marked, "all"),
            Hint("space", "Mark", "mark", 1),
            Hint("←", "Up", "parent", 3),
            Hint("g", "Go to", "go", 2),
            self.hint("quit", "Quit"),
        ]

    def command_for(self, key: str) -> str | None:
        return OWN_KEYS.get(key) or super().command_for(key)

    async def obey(self, command: str) -> None:
        self._problem = ""
        if not self._list.steer(command):
            await super().obey(command)
        self._redraw()

    def complain(self, error: VsumError) -> None:
        self._problem = str(error)
        self._redraw()

    async def do_open(self) -> None:
        entry = self._entries[self._list.cursor]
        if entry.is_folder:
            self._enter(entry.path)
        else:
            await self.vsum.open(self._marked if entry.path in self._marked else [entry.path])

    async def do_all(self) -> None:
        await self.vsum.open(self._marked or [self._folder])

    def do_parent(self) -> None:
        self._enter(self._folder.parent)

    def do_mark(self) -> None:
        path = self._entries[self._list.cursor].path
        if path in self._marked:
            self._marked.remove(path)
        elif self._list.cursor:
            self._marked.append(path)
        self._list.steer("down")

    async def do_go(self) -> None:
        def read(text: str) -> Step:
            path = Path(os.path.normpath(self._folder / os.path.expanduser(text)))  # noqa: PTH111
            if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a long name)
                raise VsumError(f"{path}: no such file or folder")
            return lambda: self._enter(path) if path.is_dir() else self.vsum.open([path])

        await self.app.push_screen(Prompt(self.vsum, "Go to", "A folder or a file.", "", read))

    def do_quit(self) -> None:
        self.app.exit()

    def _enter(self, folder: Path) -> None:
        came_from, up = self._folder, Entry(folder.parent, "../", True)
        try:
            self._folder, self._entries = folder, [up, *_entries(folder)]
        except OSError as error:
            self._problem = f"{folder}: {error.strerror}"
            self._entries = self._entries or [up]
        paths = [entry.path for entry in self._entries]
        self._list.place(paths.index(came_from) if came_from in paths[1:] else 1, len(paths))
        self._redraw()

    def _redraw(self) -> None:
        for widget in (self._header, self._list, self._status, self.footer):
            widget.redraw()

    def _entry_line(self, number: int, width: int) -> Line:
        entry = self._entries[number]
        place = f"● {self._marked.index(entry.path) + 1}" if entry.path in self._marked else ""
        line = [
            (f"{place:<5}", "good"),
            (fitted(entry.label, width - 16), "accent" * entry.is_folder),
        ]
        return [*line, (f"{entry.size} ".rjust(width - width_of(line)), "quiet")]

    def _draw_header(self, width: int) -> list[Line]:
        return [[(" vsum ", "key"), (fitted(self._folder, width - 7, keep_end=True), "")]]

    def _draw_status(self, width: int) -> list[Line]:
        advice = "Open a video, mark several, or summarize the whole folder."
        if len(self._entries) < 2:
            advice = "There are no videos or folders here."
        role = "error" if self._problem else "quiet"
        return [[(line, role)] for line in wrapped(self._problem or advice, width)]


def _entries(folder: Path) -> list[Entry]:
    entries = []
    for path in folder.iterdir():
        try:
            if path.name.startswith("."):
                continue
            if path.is_dir():
                entries.append(Entry(path, f"{path.name}/", True))
            elif path.suffix.lower() in (*VIDEO_EXTENSIONS, *LIST_EXTENSIONS):
                entries.append(Entry(path, path.name, False, decimal(path.stat().st_size)))
        except OSError:
            continue  # a broken link
    return sorted(entries, key=lambda entry: (not entry.is_folder, entry.label.casefold()))
