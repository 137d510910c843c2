"""Small boxes over a screen: a prompt, a menu, a question, or text to read."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from textual import events
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input

from vsum.base.errors import VsumError
from vsum_tui.app.screens.base import BaseScreen
from vsum_tui.app.widgets.hints import KeyHint
from vsum_tui.app.widgets.lines import CursorList, Line, Lines, fitted, rows_for, width_of, wrapped

Step = Callable[[], object]
"""What to do once a dialog has closed."""
MOVING_KEYS = "up", "down", "pageup", "pagedown"
CURRENT = "now"
"""Shown beside the item of a menu that is in force. The cursor starts on it."""
CANCEL = KeyHint("esc", "Cancel", "close")


class Dialog(BaseScreen):
    BINDINGS = [("escape", "close")]

    def __init__(self, heading: str, *parts: Widget) -> None:
        super().__init__()
        self._heading, self._parts = heading, parts
        self.after_cancelling: Step = lambda: None

    def compose(self) -> Iterator[Widget]:
        box = Vertical(*self._parts, self.footer, id="box")
        box.border_title = Content(self._heading)
        yield box

    def finish(self, step: Step) -> None:
        super().action_close()
        step()

    def action_close(self) -> None:
        self.finish(self.after_cancelling)

    def on_click(self, click: events.Click) -> None:
        if click.widget is self:  # outside the box
            self.app.call_later(self.run_action, "close")


class InputDialog(Dialog):
    """A dialog with a line to type in."""

    BINDINGS = [Binding("enter", "accept", priority=True)]

    def __init__(self, heading: str, below: Widget, value: str = "", placeholder: str = "") -> None:
        self.field = Input(value, placeholder, select_on_focus=False, compact=True)
        self.field.cursor_blink = False  # an idle app sends nothing
        super().__init__(heading, self.field, below)
        self.handlers.append(self.field)

    def on_mount(self) -> None:
        self.set_focus(self.field)
        self.field.select_all()

    def action_type(self, text: str) -> None:
        self.field.replace("".join(text.splitlines()[:1]), *self.field.selection)


class Prompt(InputDialog):
    def __init__(self, heading: str, about: str, value: str, read: Callable[[str], Step]) -> None:
        """`read` returns what to do with the text, or raises `VsumError` to have it corrected."""
        super().__init__(heading, Lines(self._draw_note, id="note"), value)
        self._about, self._read = about, read
        self._errors: dict[str, str] = {}  # by the text that was refused

    def hints(self) -> Sequence[KeyHint]:
        return [KeyHint("enter", self._heading.split()[0], "accept"), CANCEL]

    def action_accept(self) -> None:
        self.finish(self._read(self.field.value))

    def show_error(self, error: VsumError) -> None:
        self._errors = {self.field.value: str(error)}
        self.redraw()

    def _draw_note(self, width: int) -> Sequence[Line]:
        if error := self._errors.get(self.field.value):
            return wrapped([error], width, "error")[:8]
        return wrapped(self._about.split("\n"), width, "quiet")[:8]


class MenuItem(NamedTuple):
    text: str
    step: Step
    aside: str = ""


class Menu(InputDialog):
    """Items that are narrowed by typing.

    It is also the command palette. Textual's takes keys typed ahead after the enter as part of
    the search, and so can run the wrong command.
    """

    BINDINGS = [Binding(key, f"move('{key}')", priority=True) for key in MOVING_KEYS]

    def __init__(self, heading: str, items: Sequence[MenuItem], cursor: int = 0) -> None:
        self._list = CursorList(self._draw_item, click="accept")
        super().__init__(heading, self._list, placeholder="type to search")
        self._items, self._found, self._query = items, items, ""
        self.handlers.append(self._list)
        current = (n for n, item in enumerate(items) if item.aside == CURRENT)
        self._list.place(next(current, cursor), len(items))
        self._list.styles.height = min(len(items), max(self.app.size.height - 11, 2), 16)

    def hints(self) -> Sequence[KeyHint]:
        return [KeyHint("↑↓", "Move", "move('down')"), KeyHint("enter", "Choose", "accept"), CANCEL]

    def action_accept(self) -> None:
        if self._found:
            self.finish(self._found[self._list.cursor].step)

    def redraw(self) -> None:
        if (query := self.field.value.casefold()) != self._query:
            words = query.split()
            found = [one for one in self._items if all(w in one.text.casefold() for w in words)]
            found.sort(key=lambda item: not item.text.casefold().startswith(query))
            self._query, self._found = query, found
            self._list.place(0, len(found))
        super().redraw()

    def _draw_item(self, number: int, width: int) -> Line:
        item = self._found[number]
        line = [(fitted(item.text, width - len(item.aside) - 2), "")]
        return [*line, (f"{item.aside} ".rjust(width - width_of(line)), "quiet")]


class ConfirmReplace(Dialog):
    """Only `y` agrees, so that a second press of enter can never destroy a file."""

    BINDINGS = [("y,Y", "answer(True)"), ("n,N", "answer(False)"), ("q,Q", "close")]

    def __init__(self, path: object, yes: Step, no: Step) -> None:
        note = Lines(lambda width: wrapped([f"{path} exists."], width), id="note")
        super().__init__("Replace the file?", note)
        self._yes, self._no = yes, no

    def hints(self) -> Sequence[KeyHint]:
        no = KeyHint("n", "Choose another name", "answer(False)")
        return [KeyHint("y", "Replace", "answer(True)"), no, CANCEL]

    def action_answer(self, is_yes: bool) -> None:
        self.finish(self._yes if is_yes else self._no)


class TextDialog(Dialog):
    """Text that may need scrolling."""

    BINDINGS = [("enter", "close")]
    action_quit = action_help = action_notices = Dialog.action_close

    def __init__(self, heading: str, draw: Callable[[int], Sequence[Line]]) -> None:
        self._view = VerticalScroll(Lines(draw, id="note"), can_focus=False)
        super().__init__(heading, self._view)

    def on_mount(self) -> None:
        self.screen_layout_refresh_signal.subscribe(self, lambda _: self.footer.redraw())

    def on_resize(self) -> None:
        self._view.styles.max_height = max(self.size.height - 4, 1)

    def hints(self) -> Sequence[KeyHint]:
        hidden = self._view.max_scroll_y
        text = "Scroll: there is more below" if self._view.scroll_y < hidden else "Scroll"
        return [KeyHint("esc", "Close", "close"), KeyHint("↑↓" * bool(hidden), text, "in_or_out")]

    def action_move(self, key: str) -> None:
        rows = rows_for(key, self._view.size.height, self._view.virtual_size.height)
        self._view.scroll_relative(y=rows, animate=False, immediate=True)

    def action_in_or_out(self) -> None:  # space
        self.action_move("pagedown")
