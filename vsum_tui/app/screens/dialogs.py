"""Small boxes over a screen: a question, a menu, or something to read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from textual import events
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input

from vsum.errors import VsumError
from vsum_tui.app.screens.page import Page, settled
from vsum_tui.app.widgets.hints import Hint
from vsum_tui.app.widgets.lines import Line, Lines, Listing, fitted, width_of, wrapped

if TYPE_CHECKING:
    from vsum_tui.app.app import VsumApp

Step = Callable[[], object]
MOVES = {"up": "up", "down": "down", "pageup": "page_up", "pagedown": "page_down"}


class Dialog(Page):
    def __init__(self, app: VsumApp, heading: str) -> None:
        super().__init__(app)
        self._modal, self._heading = True, heading

    def compose(self) -> Iterator[Widget]:
        box = Vertical(*self.parts(), self.footer, id="box")
        box.border_title = Content(self._heading)
        yield box

    def parts(self) -> Sequence[Widget]:
        return []

    async def finish(self, step: Step) -> None:
        await self.do_close()
        try:
            await settled(step())
        except VsumError as error:
            self.vsum.tell(str(error), "warning")

    def on_click(self, click: events.Click) -> None:
        if click.widget is self:
            self.app.call_later(self.obey, "close")


class Typing(Dialog):
    """A dialog with a line to type in."""

    def __init__(self, app: VsumApp, heading: str, value: str = "", placeholder: str = "") -> None:
        super().__init__(app, heading)
        self.field = Input(value, placeholder, select_on_focus=False, compact=True)
        self.field.cursor_blink = False

    def on_mount(self) -> None:
        self.set_focus(self.field)
        self.field.select_all()

    def command_for(self, key: str) -> str | None:
        return {"enter": "accept", "escape": "close", **MOVES}.get(key)

    async def press(self, event: events.Key) -> None:
        if self.command_for(event.key):
            await super().press(event)
        elif event.is_printable and event.character:
            self.field.replace(event.character, *self.field.selection)
        else:
            for binding in self.field._bindings.key_to_bindings.get(event.key, []):
                await self.field.run_action(binding.action)
        self.typed()

    def on_input_changed(self) -> None:
        self.typed()

    def typed(self) -> None:
        pass


class Prompt(Typing):
    def __init__(
        self, app: VsumApp, heading: str, about: str, value: str, read: Callable[[str], Step]
    ) -> None:
        """`read` raises `VsumError` to have the text corrected, or returns what to do with it."""
        super().__init__(app, heading, value)
        self._about, self._read = about, read
        self._error, self._faulty = "", ""
        self._note = Lines(self._draw_note, id="note")

    def parts(self) -> Sequence[Widget]:
        return [self.field, self._note]

    def hints(self) -> Sequence[Hint]:
        return [Hint("enter", self._heading.split()[0], "accept"), Hint("esc", "Cancel", "close")]

    async def do_accept(self) -> None:
        await self.finish(self._read(self.field.value))

    def complain(self, error: VsumError) -> None:
        self._error, self._faulty = str(error), self.field.value
        self._note.redraw()

    def typed(self) -> None:
        if self._error and self.field.value != self._faulty:
            self._error = ""
            self._note.redraw()

    def _draw_note(self, width: int) -> Sequence[Line]:
        paragraphs, role = (
            ([self._error], "error") if self._error else (self._about.split("\n"), "quiet")
        )
        return [[(line, role)] for text in paragraphs for line in wrapped(text, width)][:8]


class Choice(NamedTuple):
    text: str
    step: Step
    aside: str = ""


class Menu(Typing):
    """Choices, narrowed by typing."""

    def __init__(
        self, app: VsumApp, heading: str, choices: Sequence[Choice], current: int = 0
    ) -> None:
        super().__init__(app, heading, placeholder="type to search")
        self._choices = self._found = choices
        self._query = ""
        self._list = Listing(self._choice_line, id="choices")
        self._list.count, self._list.cursor = len(choices), current
        self._list.styles.height = min(len(choices), max(app.size.height - 11, 2), 16)
        self._list.on_pick = lambda click: self.obey("accept")

    def parts(self) -> Sequence[Widget]:
        return [self.field, self._list]

    def hints(self) -> Sequence[Hint]:
        return [
            Hint("↑↓", "Move", "down"),
            Hint("enter", "Choose", "accept"),
            Hint("esc", "Cancel", "close"),
        ]

    async def obey(self, command: str) -> None:
        if not self._list.steer(command):
            await super().obey(command)

    async def do_accept(self) -> None:
        if self._found:
            await self.finish(self._found[self._list.cursor].step)

    def typed(self) -> None:
        if (query := self.field.value.casefold()) != self._query:
            found = [c for c in self._choices if all(w in c.text.casefold() for w in query.split())]
            found.sort(key=lambda choice: not choice.text.casefold().startswith(query))
            self._query, self._found = query, found
            self._list.place(0, len(found))

    def _choice_line(self, number: int, width: int) -> Line:
        choice = self._found[number]
        line = [(fitted(choice.text, width - len(choice.aside) - 2), "")]
        return [*line, (f"{choice.aside} ".rjust(width - width_of(line)), "quiet")]


class Confirm(Dialog):
    """Only `y` agrees, so that a second press of enter can never destroy anything."""

    def __init__(self, app: VsumApp, heading: str, text: str, yes: Step, no: Step) -> None:
        super().__init__(app, heading)
        self._text, self._yes, self._no = text, yes, no

    def parts(self) -> Sequence[Widget]:
        return [
            Lines(lambda width: [[(line, "")] for line in wrapped(self._text, width)], id="note")
        ]

    def hints(self) -> Sequence[Hint]:
        return [
            Hint("y", "Replace", "yes"),
            Hint("n", "Choose another name", "no"),
            Hint("esc", "Cancel", "close"),
        ]

    def command_for(self, key: str) -> str | None:
        return {"y": "yes", "n": "no", "escape": "close", "q": "close"}.get(key.lower())

    async def do_yes(self) -> None:
        await self.finish(self._yes)

    async def do_no(self) -> None:
        await self.finish(self._no)


class Reading(Dialog):
    """Text that may need scrolling."""

    def __init__(self, app: VsumApp, heading: str, text: Callable[[int], Sequence[Line]]) -> None:
        super().__init__(app, heading)
        self._text, self._top, self._hidden = text, 0, 0
        self._view = Lines(self._draw_view, id="note")

    def parts(self) -> Sequence[Widget]:
        return [self._view]

    def hints(self) -> Sequence[Hint]:
        more = "Scroll: there is more below" if self._top < self._hidden else "Scroll"
        return [Hint("esc", "Close", "close"), Hint("↑↓" * bool(self._hidden), more, "page_down")]

    def command_for(self, key: str) -> str | None:
        command = super().command_for(key)
        return (
            "close"
            if key in ("escape", "enter") or command in ("quit", "help", "notices")
            else command
        )

    async def obey(self, command: str) -> None:
        page = self._view.size.height
        steps = {"down": 1, "up": -1, "page_down": page, "toggle": page, "page_up": -page}
        steps |= {"bottom": self._hidden, "top": -self._hidden}
        if command in steps:
            self._scroll(steps[command])
        else:
            await super().obey(command)

    def on_mouse_scroll_down(self) -> None:
        self._scroll(3)

    def on_mouse_scroll_up(self) -> None:
        self._scroll(-3)

    def _scroll(self, step: int) -> None:
        self._top += step
        self._view.redraw()

    def _draw_view(self, width: int) -> Sequence[Line]:
        lines, room = self._text(width), max(self.app.size.height - 4, 1)
        self._hidden = max(len(lines) - room, 0)
        self._top = max(min(self._top, self._hidden), 0)
        self.call_later(self.footer.redraw)
        return lines[self._top : self._top + room]
