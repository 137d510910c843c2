"""The JSON cut list."""

import vsum
from vsum_plugins.writers import one_format
from vsum_plugins.writers.paths import media_paths, music_paths

vsum_formats = one_format(
    "json",
    ".json",
    "vsum's cut list, to edit and write again",
    links=True,
    carries=vsum.PARTS,
    lists_segments=True,
    may_be_empty=True,
)


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> None:
    paths, music = media_paths(summary, output), music_paths(summary, output, monitor)
    text = vsum.cut_list_text(summary, paths=paths, music=music)
    output.file().write_text(text, encoding="utf-8")
