"""The `vsum` program: finds the command, runs it, and turns failures into one line and a status."""

import gc
import os
import signal
import sys
import traceback
from importlib import import_module
from pathlib import Path

import click
from click.shell_completion import CompletionItem

from vsum.base.errors import Cancelled, UsageError, VsumError, message_of
from vsum_tui.console import report, reporting_json

COMMANDS = {
    "demo": "Summarize a sample recording that vsum draws itself.",
    "list": "Print the segments, as a table or as a cut list.",
    "find": "List the moments that are asked for, best first.",
    "batch": "Write one summary for each file or folder.",
    "plugins": "Show each plugin, its hooks and its origin.",
    "models": "List, download or remove pretrained models.",
    "eval": "Measure a ranker against human labels.",
    "train": "Train a ranker on labels.",
    "profile": "List, inspect or delete learned tastes.",
    "cache": "Show or clear the cache.",
    "completion": "Print the completion script for a shell.",
}
YOUNG_OBJECTS = 10_000
"""Between collections. At the usual 700, they take a sixth of a run on thousands of files."""
FAILED, WRONG_USAGE, INTERRUPTED = 1, 2, 130


def load_command(name: str) -> click.Command:
    command: click.Command = import_module(f"vsum_tui.commands.{name}").command
    return command


class Program(click.Command):
    """Runs the command that the first argument names, or else summarizes."""

    def make_context(
        self,
        info_name: str | None,
        args: list[str],
        parent: click.Context | None = None,
        **extra: object,
    ) -> click.Context:
        name = args.pop(0) if args and args[0] in COMMANDS else None
        command = load_command(name or "summarize")
        if name is None:
            rows = "\n".join(f"  {name:<12}{about}" for name, about in COMMANDS.items())
            command.epilog = f"\b\nOther commands (see vsum COMMAND --help):\n{rows}"
            command.params[0].shell_complete = _commands_or_files  # type: ignore[method-assign]
        command.context_settings["help_option_names"] = ["-h", "--help"]
        return command.make_context(f"vsum {name or ''}".strip(), args, parent, **extra)

    def invoke(self, ctx: click.Context) -> object:
        try:
            result = ctx.command.invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:  # the reader left, which is its right
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        return result


def _commands_or_files(ctx: click.Context, incomplete: str) -> list[CompletionItem]:
    from glob import escape, glob

    names = [name for name in COMMANDS if name.startswith(incomplete)]
    if ctx.params.get("inputs") or not names:
        return [CompletionItem(incomplete, type="file")]
    # Shells cannot mix their own file completion with a list of words.
    return [CompletionItem(name) for name in names + glob(f"{escape(incomplete)}*")]  # noqa: PTH207


def run(arguments: list[str]) -> int:
    """Run a command line and return its exit status."""
    reporting_json.clear()
    try:
        status = Program("vsum").main(arguments, "vsum", standalone_mode=False)
    except (KeyboardInterrupt, click.Abort, Cancelled):
        report("interrupted", "error")
        return INTERRUPTED
    except click.ClickException as error:
        report(error.format_message(), "error")
        return error.exit_code
    except Exception as error:
        if "-v" in arguments or "--verbose" in arguments:
            traceback.print_exc()
        is_expected = isinstance(error, VsumError | OSError)
        report(message_of(error) + " (-v shows where)" * (not is_expected), "error")
        return WRONG_USAGE if isinstance(error, UsageError) else FAILED
    return status if isinstance(status, int) else 0


def main() -> None:
    # vsum fills the cores with its own threads; those of BLAS would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(YOUNG_OBJECTS)
    for stream in ("stdout", "stderr"):  # a daemon may have closed them
        if getattr(sys, stream) is None:
            setattr(sys, stream, Path(os.devnull).open("w"))  # noqa: SIM115
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:  # nohup must keep working
            signal.signal(number, signal.default_int_handler)
    status = run(sys.argv[1:])
    gc.freeze()  # or the last collection would walk through all of numba
    sys.exit(status)
