"""`vsum eval`: measure a ranker against human labels."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from vsum.model.settings import Settings
from vsum_tui import options
from vsum_tui.console import Verbosity, say, terminal_monitor

FIGURES = ("tau", "rho", "f1")


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=options.PATH, metavar="DIR...")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, not a table.")
@click.option(
    "--folds",
    "by",
    type=click.Choice(["video", "category"]),
    default="video",
    help="Hold out videos, or whole categories as videos.csv names them. [default: video]",
)
@click.option(
    "--seed",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Deal other folds and other random scores.",
)
@options.engine_options
def command(
    inputs: Sequence[Path],
    as_json: bool,
    by: str,
    seed: int,
    settings: Settings,
    verbosity: Verbosity,
) -> None:
    """Measure how well a ranker agrees with people, beside chance and people themselves.

    DIR holds videos, each with NAME.csv (start, end, score) or NAME.npz beside it, or reviewed cut
    lists. A trainable ranker is retrained in each of five folds, so that no video is scored by a
    model that saw it.
    """
    from vsum.engine import Engine
    from vsum.evaluation.examples import find_examples
    from vsum.evaluation.report import report
    from vsum.evaluation.trial import evaluate

    with terminal_monitor(verbosity) as monitor, Engine(settings, monitor) as engine:
        examples = find_examples(engine, inputs)
        results = evaluate(engine, examples, by_category=by == "category", seed=seed)
    document = report(results, settings.rankers or [engine.hooks.rankers[0][0].name], by)
    for line in json.dumps(document, indent=2).splitlines() if as_json else _table(document):
        say(line)


def _table(document: Mapping[str, Any]) -> Iterator[str]:
    yield "".join(f"{name:>20}" for name in ("ranker", "random", "people")) + "    even"
    yield "     tau   rho    F1" * 3 + "      F1  video"
    for video in document["videos"]:
        cells = ("  " + _cells(figures) for figures in (video, video["random"], video["human"]))
        yield f"{''.join(cells)}  {_cells(video['even'], ['f1'])}  {video['name']}"
    count = f"{len(document['videos'])} video{'s' * (len(document['videos']) > 1)}"
    folds = f", in {document['folds']} folds by {document['by']}" if document["folds"] else ""
    yield ""
    yield f"Mean and standard error over {count}{folds}:"
    yield "".join(f"{name:>16}" for name in ("tau", "rho", "F1"))
    rows = {document["ranker"]: document, "random scores on the same segments": document["random"]}
    rest = {
        "evenly spaced picks": document["even"],
        "one person against another": document["human"],
    }
    for name, figures in [*rows.items(), *rest.items()]:
        if figures["tau"] is not None:
            yield "".join(f"{_with_error(figures, one):>16}" for one in FIGURES) + f"  {name}"


def _cells(figures: Mapping[str, float | None], names: Sequence[str] = FIGURES) -> str:
    return "".join("     -" if figures[n] is None else f"{figures[n]:z6.2f}" for n in names)


def _with_error(figures: Mapping[str, float | None], name: str) -> str:
    error = figures[f"{name}_error"]
    return f"{figures[name]:z.3f}" + ("" if error is None else f" ({error:.3f})")
