"""vsum's two themes. Every colour is among xterm's 256, so that they look the same there."""

from textual.theme import Theme

DARK = Theme(
    "dark",
    primary="#5fafff",
    success="#87d787",
    warning="#ffaf5f",
    error="#ff8787",
    accent="#5fafff",
    foreground="#dadada",
    background="#121212",
    surface="#1c1c1c",
    panel="#303030",
    variables={"quiet": "#949494", "faint": "#585858", "row": "#005f87", "on-row": "#ffffff"},
)
LIGHT = Theme(
    "light",
    primary="#005faf",
    success="#008700",
    warning="#af5f00",
    error="#af0000",
    accent="#005faf",
    foreground="#262626",
    background="#ffffff",
    surface="#eeeeee",
    panel="#dadada",
    dark=False,
    variables={"quiet": "#626262", "faint": "#b2b2b2", "row": "#afd7ff", "on-row": "#000000"},
)
TERMINAL = Theme(
    "terminal",
    primary="ansi_cyan",
    secondary="ansi_cyan",
    success="ansi_green",
    warning="ansi_yellow",
    error="ansi_red",
    accent="ansi_cyan",
    foreground="ansi_default",
    background="ansi_default",
    surface="ansi_default",
    panel="ansi_default",
    boost="ansi_default",
    ansi=True,
    variables={
        **dict.fromkeys(["quiet", "faint", "row", "on-row"], "ansi_default"),
        "ansi-background": "ansi_black",
        "ansi-foreground": "ansi_white",
    },
)
"""The terminal's own 16 colours, or none."""
THEMES = {theme.name: theme for theme in (DARK, LIGHT, TERMINAL)}
