"""The options that commands share. Each group reaches a command as one settings object."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from vsum.base.errors import UsageError
from vsum.model.file_kinds import LIST_EXTENSIONS
from vsum.model.settings import Request, Settings, WriteSettings
from vsum_tui.config import load_config
from vsum_tui.console import Verbosity, reporting_json
from vsum_tui.plugin_options import take_wishes

Callback = Callable[..., Any]
PATH = click.Path(path_type=Path, readable=False)
option = click.option


def _group(take: Callable[[dict[str, Any]], dict[str, Any]], *options: Callback) -> Callback:
    """Make a decorator that adds options, and lets `take` swap their values for objects."""

    def decorate(function: Callback) -> Callback:
        @wraps(function)
        def run(**values: Any) -> Any:
            objects = take(values)
            return function(**values, **objects)

        for add in reversed(options):
            add(run)
        return run

    return decorate


def _take_request(values: dict[str, Any]) -> dict[str, Any]:
    length, variant, keep, drop = map(values.pop, ("length", "variant", "keep", "drop"))
    is_list = any(path.suffix.lower() in LIST_EXTENSIONS for path in values.get("inputs", ()))
    if is_usual := length is None and not is_list:
        length = load_config().get("length")
    return {"request": Request(length, variant, keep, drop, is_usual)}


request_options = _group(
    _take_request,
    option(
        "-t",
        "--length",
        metavar="LENGTH",
        help="The most that the summary may last: 90, 2m, 1:30 or 15%. "
        "[default: 15%, from 10 s to 3 min]",
    ),
    option("--variant", type=int, metavar="N", help="The Nth alternative summary."),
    option(
        "--keep",
        multiple=True,
        metavar="RANGE",
        help="Force 1:10-1:25 in; FILE@1:10-1:25 with several inputs, or a whole FILE. Repeatable.",
    ),
    option(
        "--drop", multiple=True, metavar="RANGE", help="Force a range or a file out. Repeatable."
    ),
)


def _take_engine(values: dict[str, Any]) -> dict[str, Any]:
    verbosity = Verbosity(values.pop("quiet"), values.pop("verbose"), values.pop("progress"))
    if verbosity.progress == "json":
        reporting_json.set()
    config = load_config()
    options = {name: dict(own) for name, own in config.get("options", {}).items()}
    for text in values.pop("assignments"):
        target, equals, value = text.partition("=")
        name, dot, key = target.strip().rpartition(".")
        if not (equals and dot and name and key):
            raise UsageError(f"--set {text}: write PLUGIN.KEY=VALUE")
        options.setdefault(name, {})[key] = value
    rankers = values.pop("rankers")
    settings = Settings(
        rankers=rankers or config.get("ranker", ()),
        segmenter=values.pop("segmenter") or config.get("segmenter"),
        selector=values.pop("selector") or config.get("selector"),
        plugins=(*config.get("plugins", ()), *values.pop("plugins")),
        disable=(*config.get("disable", ()), *values.pop("disable")),
        options=options,
        wishes=take_wishes(values),
        # The configured model belongs to the configured ranker.
        model=values.pop("model") or (None if rankers else config.get("model")),
        jobs=values.pop("jobs") or config.get("jobs"),
        cache=not values.pop("no_cache") and config.get("cache", True),
        has_usual_rankers=not rankers,
        since=values.pop("since", None),
        until=values.pop("until", None),
    )
    return {"settings": settings, "verbosity": verbosity}


engine_options = _group(
    _take_engine,
    option(
        "--ranker",
        "rankers",
        multiple=True,
        metavar="NAME[=WEIGHT]",
        help="default, semantic, baseline, an installed ranker or a .py file. Repeat to blend.",
    ),
    option("--model", type=PATH, metavar="MODEL", help="A model from vsum train."),
    option("--segmenter", metavar="NAME", help="Another segmenter, by name or as a .py file."),
    option("--selector", metavar="NAME", help="Another selector, by name or as a .py file."),
    option(
        "--plugin",
        "plugins",
        multiple=True,
        metavar="FILE.py",
        help="Load a file with any other hooks. Repeatable.",
    ),
    option("--disable", multiple=True, metavar="NAME", help="Switch a plugin off. Repeatable."),
    option(
        "--set",
        "assignments",
        multiple=True,
        metavar="PLUGIN.KEY=VALUE",
        help="Set a plugin's option. Repeatable.",
    ),
    option("-j", "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Cores. [default: all]"),
    option("--no-cache", is_flag=True, help="Neither read nor write the cache."),
    option(
        "--progress",
        type=click.Choice(["bar", "json", "none"]),
        default="bar",
        help="What to write to standard error while working.",
    ),
    option("-q", "--quiet", is_flag=True, help="Print only results and errors."),
    option("-v", "--verbose", is_flag=True, help="Time each stage, and show where errors arise."),
)
"""Gives a command `settings` and `verbosity`."""


period_options = _group(
    lambda values: {},
    option(
        "--since",
        metavar="TIME",
        help="Only what was recorded from then on: '2026-06-01 22:00', 22:00, yesterday or 12h.",
    ),
    option("--until", metavar="TIME", help="Only what was recorded before then."),
)
"""Their values join the `settings` of `engine_options`, which must come before."""


def _take_writing(values: dict[str, Any]) -> dict[str, Any]:
    config = load_config()
    writing = WriteSettings(
        format=values.pop("format_name"),
        overwrite=values.pop("overwrite"),
        reencode=values.pop("reencode") or config.get("reencode", False),
        height=values.pop("height") or config.get("height"),
        keep_location=values.pop("keep_location"),
        media_root=values.pop("media_root") or config.get("media_root"),
    )
    return {"writing": writing}


write_options = _group(
    _take_writing,
    option("-y", "overwrite", is_flag=True, help="Replace an existing OUT. Never an input."),
    option(
        "--format",
        "format_name",
        metavar="NAME",
        help="For -o -, or an extension that is ambiguous. vsum plugins lists the formats.",
    ),
    option("--reencode", is_flag=True, help="Encode every frame afresh, for the fussiest players."),
    option("--height", type=click.IntRange(16, 8192), metavar="N", help="Make a small copy."),
    option("--keep-location", is_flag=True, help="Keep the place of recording in the tags."),
    option(
        "--media-root", metavar="[HERE=]THERE", help="Where the footage is on the editing machine."
    ),
)

output_option = option(
    "-o",
    "--output",
    "outputs",
    multiple=True,
    type=PATH,
    metavar="OUT",
    help="Write without asking. The extension picks the format; - is standard output. Repeatable.",
)
resume_option = option(
    "--resume/--fresh",
    default=None,
    help="Use, or ignore, the saved review. [default: the app resumes; a run with -o does not]",
)
