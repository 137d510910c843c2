"""CSV as LosslessCut imports it: start, end and a label, with no header.

The label is the footage's path, so that vsum can read the file back.
"""

import csv
import io
from pathlib import PurePath

import vsum
from vsum_plugins.exports.events import Event, events_of
from vsum_plugins.exports.paths import media_paths, write_text


@vsum.hookimpl
def vsum_formats() -> list[vsum.Format]:
    about = "start, end and label, for LosslessCut or a spreadsheet"
    return [vsum.Format("csv", (".csv",), about, streams=True, links=True)]


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output, monitor: vsum.Monitor) -> str | None:
    events, paths = events_of(summary, monitor), media_paths(summary, output.settings.media_root)
    labels = [_label(path, output) for path in paths]
    write_text(output, _table(events, labels))
    sources = {event.source.number: event.source for event in events}
    if len(sources) == 1 or output.stream:
        return None
    for number, source in sources.items():
        own = [event for event in events if event.source.number == number]
        name = f"{output.path.stem}-{number + 1}-{source.path.stem[:40]}.csv"
        write_text(output, _table(own, labels), name)
    return "LosslessCut opens one file at a time, so each also has a list of its own"


def _label(path: PurePath, output: vsum.Output) -> str:
    folder = output.path.absolute().parent
    if path.is_relative_to(folder) and not output.stream and not output.settings.media_root:
        path = path.relative_to(folder)
    text = str(path)
    # A spreadsheet runs a cell that begins with =, +, - or @ as a formula.
    return text if path.is_absolute() or text[0].isalnum() else f"./{text}"


def _table(events: list[Event], labels: list[str]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(
        (f"{float(event.start):.6f}", f"{float(event.end):.6f}", labels[event.source.number])
        for event in events
    )
    return text.getvalue()
