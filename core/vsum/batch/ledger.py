"""What a batch has written, kept with its outputs, so that any machine can carry on from there."""

import hashlib
import json
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from vsum.base.atomic import replacing
from vsum.base.errors import VsumError
from vsum.base.locks import locked
from vsum.base.stored import read_document

FORMAT = 1
FOLDER = ".vsum-batch"


class FileStamp(NamedTuple):
    """A file as it was written. The digest recognises it after a copy that changed its date."""

    size: int
    modified: int
    digest: str

    @classmethod
    def of(cls, path: Path) -> Self:
        status = path.stat()
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        return cls(status.st_size, status.st_mtime_ns, digest)

    def fits(self, path: Path) -> bool:
        if not path.is_file() or (status := path.stat()).st_size != self.size:
            return False
        return status.st_mtime_ns == self.modified or FileStamp.of(path).digest == self.digest


@dataclass(frozen=True)
class Product:
    """One input's summary in one format."""

    key: str = ""
    """Everything that it depends on."""
    files: dict[str, FileStamp] = field(default_factory=dict)
    replaced: dict[str, FileStamp] = field(default_factory=dict)
    """The earlier outputs. They are still there if the run was killed before replacing them."""

    def own(self, folder: Path) -> dict[str, FileStamp]:
        """Return the files that a batch wrote and nobody has touched since."""
        stamps = [*self.replaced.items(), *self.files.items()]
        return {name: stamp for name, stamp in stamps if stamp.fits(folder / name)}


@dataclass(frozen=True)
class Record:
    input: str
    """Its real path."""
    name: str
    """What its outputs' names begin with. An input keeps it for good."""
    made: dict[str, Product] = field(default_factory=dict)
    """By format."""


class Ledger:
    """One small file for each input, so that workers never write to the same one."""

    def __init__(self, outputs: Path) -> None:
        self.outputs = outputs
        self.folder = outputs / FOLDER
        self.work = self.folder / "work"
        """Where outputs are made, before they are moved into place."""

    def records(self) -> dict[str, Record]:
        found = map(_read, sorted(self.folder.glob("*.json")))
        return {record.input: record for record in found}

    def record(self, input: str) -> Record | None:
        return _read(path) if (path := self._path(input)).exists() else None

    def save(self, record: Record) -> None:
        with replacing(self._path(record.input)) as partial:
            partial.touch(self.folder.stat().st_mode & 0o660)
            partial.write_text(json.dumps({"format": FORMAT, **asdict(record)}) + "\n")

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Hold the folder against other batches, and clear up after any that was killed."""
        with ExitStack() as held:
            try:
                self.outputs.mkdir(parents=True, exist_ok=True)
                self.folder.mkdir(0o700, exist_ok=True)
                held.enter_context(locked(self.folder / "lock", wait=False))
            except TimeoutError as error:
                raise VsumError(f"{self.outputs}: another batch is writing there") from error
            except OSError as error:
                raise VsumError(f"{self.outputs}: {error.strerror}") from error
            with suppress(OSError):  # the records name the footage: only writers may read them
                is_shared = self.outputs.stat().st_mode & stat.S_IWGRP
                self.folder.chmod(0o2770 if is_shared else 0o700)
            shutil.rmtree(self.work, ignore_errors=True)
            self.work.mkdir(exist_ok=True)
            held.callback(shutil.rmtree, self.work, ignore_errors=True)
            yield

    def _path(self, input: str) -> Path:
        return self.folder / f"{hashlib.sha256(os.fsencode(input)).hexdigest()[:24]}.json"


def _read(path: Path) -> Record:
    document = read_document(path, "batch record", FORMAT)
    try:
        made = {
            format: Product(one["key"], _stamps(one["files"]), _stamps(one["replaced"]))
            for format, one in document["made"].items()
        }
        return Record(str(document["input"]), _plain(document["name"]), made)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise VsumError(f"{path}: this batch record is damaged; delete it") from error


def _stamps(stored: dict[str, tuple[int, int, str]]) -> dict[str, FileStamp]:
    return {_plain(name): FileStamp(*stamp) for name, stamp in stored.items()}


def _plain(name: str) -> str:
    if Path(name).name != name or "\0" in name:  # a record must not reach outside its folder
        raise ValueError(name)
    return name
