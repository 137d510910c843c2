"""Handing a summary to the plugin that writes its format."""

from __future__ import annotations

import errno
import os
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from vsum.errors import UsageError, VsumError
from vsum.monitor import Monitor
from vsum.output import Format, Output
from vsum.plugin import Plugin
from vsum.protection import guard
from vsum.registry import Registry
from vsum.settings import WriteSettings

if TYPE_CHECKING:
    from vsum.summary import Summary

PIPE_FORMAT = "mkv"
DISK_ERRORS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EROFS}


@dataclass(frozen=True)
class Written:
    paths: list[Path]
    """Empty for a stream."""
    note: str | None
    """The writer's few words about the result, such as how much was copied."""
    seconds: float
    """The length of what was written: that of the picks, unless the writer fell short."""


def formats(registry: Registry) -> list[tuple[Format, Plugin]]:
    writers = [plugin for plugin in registry.loaded.values() if "vsum_formats" in plugin.hooks]
    return [(one, plugin) for plugin in writers for one in plugin.call("vsum_formats", Monitor())]


def find_format(registry: Registry, path: Path | None, name: str | None) -> tuple[Format, Plugin]:
    """Choose by name, else by the longest extension that fits. A pipe has no `path`."""
    known = formats(registry)
    if name or path is None:
        for one, plugin in known:
            if one.name == (name or PIPE_FORMAT).lower():
                return one, plugin
        names = ", ".join(sorted(one.name for one, _ in known))
        raise UsageError(f"there is no format named {name!r}; choose from {names}")
    claims = [(extension, one, plugin) for one, plugin in known for extension in one.extensions]
    fitting = [claim for claim in claims if path.name.lower().endswith(claim[0])]
    if not fitting:
        extensions = " ".join(sorted({claim[0] for claim in claims}))
        raise UsageError(f"{path}: its extension names no format; use one of {extensions}")
    return max(fitting, key=lambda claim: len(claim[0]))[1:]


def check_destination(
    registry: Registry, path: Path | None, settings: WriteSettings, inputs: Sequence[Path]
) -> None:
    """Raise now, before any analysis, what writing to `path` would raise at the end."""
    chosen, _ = find_format(registry, path, settings.format)
    if settings.height is not None and settings.height < 16:
        raise UsageError(f"the height must be at least 16, not {settings.height}")
    if path is None:
        if chosen.several:
            raise UsageError(f"the format {chosen.name} makes several files, so it cannot be piped")
        return
    guard(path, inputs, overwrite=settings.overwrite or chosen.several)
    if not os.access(path.resolve().parent, os.W_OK):
        raise VsumError(f"{path}: the folder cannot be written to")


def write(
    summary: Summary,
    target: Path | BinaryIO,
    settings: WriteSettings,
    registry: Registry,
    monitor: Monitor,
) -> Written:
    """Write atomically to a path, or to an open stream."""
    inputs = summary.protected
    path = target if isinstance(target, Path) else None
    settings = replace(settings, jobs=settings.jobs or registry.settings.jobs)
    check_destination(registry, path, settings, inputs)
    chosen, plugin = find_format(registry, path, settings.format)
    if isinstance(target, Path):
        return _run(plugin, summary, Output(target, chosen, settings, inputs), monitor)
    with tempfile.TemporaryDirectory(prefix="vsum-") as folder:
        spool = Path(folder, "summary" + "".join(chosen.extensions[:1]))
        output = Output(spool, chosen, settings, inputs, target if chosen.streams else None)
        written = _run(plugin, summary, output, monitor)
        for spooled in written.paths:
            with spooled.open("rb") as file:
                shutil.copyfileobj(file, target)
    target.flush()
    return replace(written, paths=[])


def _run(plugin: Plugin, summary: Summary, output: Output, monitor: Monitor) -> Written:
    try:
        note = plugin.call("vsum_write", monitor, summary=summary, output=output)
        monitor.check()
        paths = output.commit()
        if not paths and output.stream is None:
            raise plugin.fault("vsum_write", "wrote nothing")
        seconds = summary.duration - output.seconds_short
        return Written(paths, None if note is None else str(note), seconds)
    except BrokenPipeError:
        raise
    except (OSError, VsumError) as error:
        # A full disk is not the plugin's fault, so name the file instead.
        cause = error if isinstance(error, OSError) else error.__cause__
        if isinstance(cause, OSError) and (cause is error or cause.errno in DISK_ERRORS):
            name = "the output stream" if output.stream else output.path
            raise VsumError(f"{name}: {cause.strerror or cause}") from cause
        raise
    finally:
        output.discard()
