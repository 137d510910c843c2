"""The help: every key, and what the signs mean."""

from collections.abc import Sequence
from itertools import zip_longest

from vsum_tui.app.keys import GROUPS, Keymap
from vsum_tui.app.widgets.lines import Line, width_of

KEYS_WIDTH, COLUMN = 10, 37
SIGNS = [
    ("● 3", "good", "The summary's third pick"),
    ("○", "", "On offer, but not picked"),
    ("✕", "warning", "Rejected; you may put it in"),
    ("pin", "accent", "Regenerating leaves it so"),
    ("■", "good", "Timeline: picked"),
    ("░", "warning", "Timeline: rejected"),
    ("▲ │", "accent", "The cursor; a new file"),
]


def help_lines(keymap: Keymap, width: int) -> Sequence[Line]:
    groups = {
        title: [(keymap.label(name, 2), "key", text) for name, _, text in commands]
        for title, commands in GROUPS.items()
    }
    blocks: list[list[Line]] = [
        [
            [(title, "strong")],
            *([(f"{key:<{KEYS_WIDTH - 1}} ", role), (text, "")] for key, role, text in rows),
            [],
        ]
        for title, rows in {**groups, "Signs": SIGNS}.items()
    ]
    columns: list[list[Line]] = [[] for _ in range(min(max(width // COLUMN, 1), 3))]
    for block in blocks:
        min(columns, key=len).extend(block)
    pitch = width // len(columns)
    return [
        [piece for part in parts for piece in (*part, (" " * (pitch - width_of(part)), ""))]
        for parts in zip_longest(*columns, fillvalue=[("", "")])
    ][:-1]
