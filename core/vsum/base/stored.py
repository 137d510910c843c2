"""Reading the JSON documents that users keep. Each carries the version of its format."""

import json
import stat
from pathlib import Path
from typing import Any

from vsum.base.errors import VsumError, blaming

LARGEST = 64 * 2**20


class NewerFormat(VsumError):
    """Unlike a damaged document, this one holds someone's work, so it must not be skipped."""


def require_file(path: Path, kind: str) -> None:
    """Refuse what is not a regular file: opening a pipe would wait for ever."""
    with blaming(path, OSError):
        mode = path.stat().st_mode
    if not stat.S_ISREG(mode):
        what = "a folder" if stat.S_ISDIR(mode) else "a pipe or a device"
        raise VsumError(f"{path}: is {what}, not a {kind}")


def read_bytes(path: Path, kind: str, limit: int = LARGEST) -> bytes:
    """Read a regular file of at most `limit` bytes. `kind` names it in messages."""
    require_file(path, kind)
    with blaming(path, OSError), path.open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise VsumError(f"{path}: a {kind} may be at most {limit >> 20} MiB")
    return data


def read_document(path: Path, kind: str, newest: int) -> dict[str, Any]:
    """Return a JSON object whose `format` is from 1 to `newest`."""
    try:
        document = json.loads(read_bytes(path, kind))
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise VsumError(f"{path}: not valid JSON at {place}: {_cause(error)}") from error
    except UnicodeDecodeError as error:
        raise VsumError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except (RecursionError, ValueError) as error:
        raise VsumError(f"{path}: not a {kind}: its JSON is too deep or too long") from error
    version = document.get("format") if isinstance(document, dict) else None
    if isinstance(version, bool) or not isinstance(version, int | float) or not version >= 1:
        raise VsumError(f'{path}: not a {kind}: it needs "format": {newest}, without quotes')
    if version > newest:
        raise NewerFormat(f"{path}: this {kind} has format {version}, which needs a newer vsum")
    return dict(document)


def _cause(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos : error.pos + 20]
    if not error.doc.strip():
        return "the file is empty"
    if rest[:1] in ("]", "}") and error.doc[: error.pos].rstrip().endswith(","):
        return f"remove the comma before {rest[0]}"
    return f"{error.msg}, near {rest!r}" if rest else "the file ends too early"
