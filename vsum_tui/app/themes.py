"""The themes. Every colour is among xterm's 256, so they look the same without 24-bit colour."""

from typing import Any

from textual.theme import Theme

COLOURS = {  # in the dark theme, the light one, and the terminal's own 16 colours
    "primary": ("#5fafff", "#005faf", "ansi_cyan"),
    "accent": ("#5fafff", "#005faf", "ansi_cyan"),
    "success": ("#87d787", "#008700", "ansi_green"),
    "warning": ("#ffaf5f", "#af5f00", "ansi_yellow"),
    "error": ("#ff8787", "#af0000", "ansi_red"),
    "foreground": ("#dadada", "#262626", "ansi_default"),
    "background": ("#121212", "#ffffff", "ansi_default"),
    "surface": ("#1c1c1c", "#eeeeee", "ansi_default"),
    "panel": ("#303030", "#dadada", "ansi_default"),
}
OWN_COLOURS = {  # which only vsum's style sheet uses
    "quiet": ("#949494", "#626262", "ansi_default"),
    "faint": ("#585858", "#b2b2b2", "ansi_default"),
    "row": ("#005f87", "#afd7ff", "ansi_default"),
    "on-row": ("#ffffff", "#000000", "ansi_default"),
}


def _theme(name: str, column: int, **options: Any) -> Theme:
    options |= {role: colours[column] for role, colours in COLOURS.items()}
    variables = {role: colours[column] for role, colours in OWN_COLOURS.items()}
    variables |= {"ansi-background": "ansi_black", "ansi-foreground": "ansi_white"}
    return Theme(name, variables=variables, **options)


THEMES = {
    "dark": _theme("dark", 0),
    "light": _theme("light", 1, dark=False),
    "terminal": _theme("terminal", 2, ansi=True, boost="ansi_default"),
}
