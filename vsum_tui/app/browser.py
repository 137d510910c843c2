"""Choosing footage, when none is named on the command line."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rich.filesize import decimal
from textual.widget import Widget

from vsum.base.errors import VsumError
from vsum.model.file_kinds import LIST_EXTENSIONS, USABLE_PHOTO_EXTENSIONS, VIDEO_EXTENSIONS
from vsum_tui.app.loading import LoadingScreen
from vsum_tui.app.screens.base import BaseScreen
from vsum_tui.app.screens.dialogs import Prompt, Step
from vsum_tui.app.widgets.hints import KeyHint
from vsum_tui.app.widgets.lines import CursorList, Line, Lines, fitted, width_of, wrapped

OPENED = {*VIDEO_EXTENSIONS, *USABLE_PHOTO_EXTENSIONS, *LIST_EXTENSIONS}


class FolderEntry(NamedTuple):
    path: Path
    label: str
    is_folder: bool
    size: str = ""


class BrowserScreen(BaseScreen):
    BINDINGS = [
        ("enter,right", "open"),
        ("left,backspace", "parent"),
        ("space", "mark"),
        ("a", "open_all"),
        ("g,/", "go"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._folder, self._entries, self._marked = Path.cwd(), list[FolderEntry](), list[Path]()
        self._list = CursorList(self._draw_entry, id="list", double_click="open")
        self._list.border_title = "Choose footage"
        self.handlers.append(self._list)
        self._enter(self._folder)

    def compose(self) -> Iterator[Widget]:
        yield from (Lines(self._draw_header, id="header"), self._list)
        yield from (Lines(self._draw_status, id="status"), self.footer)

    def hints(self) -> Sequence[KeyHint]:
        marked = f"Summarize {len(self._marked)} marked" if self._marked else "Whole folder"
        return [
            KeyHint("enter", "Open", "open"),
            KeyHint("a", marked, "open_all"),
            KeyHint("space", "Mark", "mark", 1),
            KeyHint("←", "Up", "parent", 3),
            KeyHint("g", "Go to", "go", 2),
            self.hint("quit", "Quit"),
        ]

    def action_open(self) -> None:
        entry = self._entries[self._list.cursor]
        if entry.is_folder:
            self._enter(entry.path)
        else:
            self._open(self._marked if entry.path in self._marked else [entry.path])

    def action_open_all(self) -> None:
        self._open(self._marked or [self._folder])

    def action_parent(self) -> None:
        self._enter(self._folder.parent)

    def action_mark(self) -> None:
        path = self._entries[self._list.cursor].path
        if path in self._marked:
            self._marked.remove(path)
        elif self._list.cursor:  # the first entry is the parent folder
            self._marked.append(path)
        self._list.action_move("down")

    def action_go(self) -> None:
        def read(text: str) -> Step:
            path = Path(os.path.normpath(self._folder / os.path.expanduser(text)))  # noqa: PTH111
            if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a long name)
                raise VsumError(f"{path}: no such file or folder")
            return lambda: self._enter(path) if path.is_dir() else self._open([path])

        self.app.push_screen(Prompt("Go to", "A folder or a file.", "", read))

    def action_quit(self) -> None:
        self.app.exit()

    def _open(self, inputs: Sequence[Path]) -> None:
        self.app.push_screen(LoadingScreen(inputs))

    def _enter(self, folder: Path) -> None:
        came_from, up = self._folder, FolderEntry(folder.parent, "../", True)
        try:
            self._folder, self._entries = folder, [up, *_entries(folder)]
        except OSError as error:
            self.error = f"{folder}: {error.strerror}"
            self._entries = self._entries or [up]
        paths = [entry.path for entry in self._entries]
        self._list.place(paths.index(came_from) if came_from in paths[1:] else 1, len(paths))
        self.redraw()

    def _draw_entry(self, number: int, width: int) -> Line:
        entry = self._entries[number]
        place = f"● {self._marked.index(entry.path) + 1}" if entry.path in self._marked else ""
        name = fitted(entry.label, width - 16), "accent" * entry.is_folder
        line = [(f"{place:<5}", "good"), name]
        return [*line, (f"{entry.size} ".rjust(width - width_of(line)), "quiet")]

    def _draw_header(self, width: int) -> list[Line]:
        return [[(" vsum ", "key"), (fitted(self._folder, width - 7, keep_end=True), "")]]

    def _draw_status(self, width: int) -> list[Line]:
        advice = "Open a video, mark several, or summarize the whole folder."
        if len(self._entries) < 2:
            advice = "There are no videos or folders here."
        return wrapped([self.error or advice], width, "error" if self.error else "quiet")


def _entries(folder: Path) -> list[FolderEntry]:
    entries = []
    for path in (one for one in folder.iterdir() if not one.name.startswith(".")):
        with suppress(OSError):  # a broken link
            if path.is_dir():
                entries.append(FolderEntry(path, f"{path.name}/", True))
            elif path.suffix.lower() in OPENED:
                entries.append(FolderEntry(path, path.name, False, decimal(path.stat().st_size)))
    return sorted(entries, key=lambda entry: (not entry.is_folder, entry.label.casefold()))
