"""Every command of the review screen, with its keys. The help, footer and palette all read this."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import NamedTuple

from textual.events import Key
from textual.keys import Keys, key_to_character

from vsum.errors import UsageError

GROUPS: dict[str, list[tuple[str, str, str]]] = {
    "Move": [
        ("down", "down j", "Next segment"),
        ("up", "up k", "Previous segment"),
        ("next_pick", "right n", "Next pick"),
        ("previous_pick", "left N", "Previous pick"),
        ("page_down", "pagedown", "Down a page"),
        ("page_up", "pageup", "Up a page"),
        ("top", "home", "First segment"),
        ("bottom", "end G", "Last segment"),
        ("go", "g", "Go to a time"),
    ],
    "See": [
        ("play", "enter", "Play the segment"),
        ("play_all", "a", "Play the whole summary"),
        ("stop", "escape", "Stop playing or writing"),
        ("filter", "f", "Filter the list"),
        ("sort", "o", "Sort the list"),
    ],
    "Shape": [
        ("toggle", "space", "Put in or take out, and pin"),
        ("pin", "p", "Pin or unpin"),
        ("trim", "t", "Trim either end"),
        ("split", "s", "Split in two"),
        ("merge", "m", "Merge with the next"),
        ("earlier", "K shift+up", "Move the pick earlier"),
        ("later", "J shift+down", "Move the pick later"),
        ("undo", "u", "Undo"),
        ("redo", "U ctrl+r", "Redo"),
    ],
    "Choose again": [
        ("regenerate", "r", "Regenerate: next variant"),
        ("previous_variant", "R", "Previous variant"),
        ("length", "l", "Change the length"),
        ("ranker", "b", "Change the ranker"),
        ("like", "+ =", "More like this"),
        ("unlike", "-", "Less like this"),
        ("people", "e", "Favour or leave out people"),
    ],
    "Finish": [
        ("write", "w", "Write the summary"),
        ("quit", "q", "Quit; every edit is saved"),
        ("saved", "O", "Open an earlier review"),
        ("notices", "i", "Read the notices"),
        ("theme", "T", "Light or dark"),
        ("palette", ": ctrl+p", "Search the commands"),
        ("help", "?", "Help"),
    ],
}
_NAMED = {key.value for key in Keys} | {"space"}
_SHOWN = {"up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "esc"}
_SHOWN |= {"pageup": "pgup", "pagedown": "pgdn"}
_MODIFIERS = {"ctrl", "alt", "shift"}


class Command(NamedTuple):
    name: str
    keys: tuple[str, ...]
    description: str


class Keymap:
    def __init__(self, changes: Mapping[str, object]) -> None:
        """`changes` is the config file's table. A key that it gives leaves its usual command."""
        usual = {name: (keys, text) for group in GROUPS.values() for name, keys, text in group}
        self._by_key = {
            key: name
            for name, (keys, _) in usual.items()
            for key in keys.split()
            if name not in changes
        }
        given: dict[str, str] = {}
        for name, keys in changes.items():
            if name not in usual:
                close = get_close_matches(name, usual, 1)
                hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(usual)}"
                raise UsageError(f"keys.{name} is not a command; {hint}")
            for key in keys if isinstance(keys, list) else [keys]:
                if given.setdefault(_checked(name, key), name) != name:
                    raise UsageError(f"keys.{name}: {key!r} is given to another command too")
        self._by_key |= given
        self.commands = {
            name: Command(name, tuple(k for k, n in self._by_key.items() if n == name), text)
            for name, (_, text) in usual.items()
        }

    def command(self, key: str) -> str | None:
        return self._by_key.get(key)

    def label(self, name: str, most: int = 1) -> str:
        """Return a command's keys, as they are shown."""
        keys = self.commands[name].keys[:most]
        return " ".join("+".join(_SHOWN.get(part, part) for part in key.split("+")) for key in keys)


def key_name(event: Key) -> str:
    """Name a key by the character that it types, if there is one."""
    if event.key == "space" or {"ctrl", "alt"} & set(event.key.split("+")[:-1]):
        return event.key
    return event.character if event.character and event.is_printable else event.key


def _checked(name: str, key: object) -> str:
    if not isinstance(key, str):
        raise UsageError(f'keys.{name} must be a key in quotes, such as "x", or a list of them')
    if len(key) == 1 and key.isprintable():
        return "space" if key == " " else key
    *modifiers, last = (part.strip() for part in key.lower().split("+"))
    last = {shown: real for real, shown in _SHOWN.items()}.get(last, last)
    if modifiers == ["shift"] and len(last) == 1 and last.isalpha():
        return last.upper()
    if not modifiers and last not in _NAMED and (character := key_to_character(last)):
        return character
    whole = "+".join([*sorted(modifiers), last])
    if whole == "ctrl+c":
        raise UsageError(f"keys.{name}: ctrl+c always leaves vsum")
    if not _MODIFIERS.issuperset(modifiers) or not (last in _NAMED or len(last) == 1):
        raise UsageError(f'keys.{name}: {key!r} is not a key; write "x", "space" or "ctrl+s"')
    return whole
