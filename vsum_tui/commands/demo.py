"""`vsum demo`: the same as `vsum INPUT`, on a recording that vsum draws."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from vsum_tui import options
from vsum_tui.commands import summarize
from vsum_tui.console import Verbosity, terminal_monitor
from vsum_tui.plugin_options import SummaryCommand


@click.command(cls=SummaryCommand)
@options.output_option
@options.request_options
@options.resume_option
@options.write_options
@options.engine_options
def command(outputs: Sequence[Path], verbosity: Verbosity, **choices: Any) -> None:
    """Summarize a sample recording that vsum draws itself.

    It has good takes, and dark, blurry, shaky and frozen ones.
    """
    if not outputs:
        summarize.require_terminal()
    recording = _recording(verbosity)
    summarize.summarize([recording], outputs, verbosity=verbosity, **choices)


def _recording(verbosity: Verbosity) -> Path:
    """Draw it once, and keep it, so that a cut list of it can be written later."""
    from vsum.base.atomic import replacing
    from vsum.base.cache import cache_folder

    path = cache_folder() / "demo.mp4"
    if not path.exists():
        from vsum.media import draw_demo

        path.parent.mkdir(parents=True, exist_ok=True)
        with terminal_monitor(verbosity) as monitor, replacing(path) as partial:
            draw_demo(partial, lambda share: monitor.progress("Drawing", share))
    return path
