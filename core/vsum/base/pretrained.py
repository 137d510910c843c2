"""Pretrained models that plugins need: finding, downloading and removing them."""

import bz2
import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from shlex import quote
from tempfile import TemporaryDirectory

from vsum.base.downloads import HubRepository, WebFolder
from vsum.base.errors import Cancelled, VsumError
from vsum.base.monitor import Monitor


@dataclass(frozen=True)
class Pretrained:
    """A model that is not shipped with its plugin. List it in the plugin's `MODELS`."""

    name: str
    """As in `vsum models get NAME`."""
    purpose: str
    licence: str
    megabytes: int
    """The size of the download."""
    origin: HubRepository | WebFolder
    checksums: Mapping[str, str]
    """The SHA-256 of each published file, unpacked, by its name."""
    option: str
    """The `PLUGIN.KEY` with which a user names a folder that has it."""
    modules: tuple[str, ...] = ()
    """What it needs to import."""
    requirement: str = ""
    """What to give to `pip install` for those."""
    convert: Callable[[Path, Path], None] | None = None
    """Turns a folder of the published files into another folder, which is kept in their place."""
    converted: tuple[str, ...] = ()
    """The files by which to know such a folder."""

    @property
    def has_modules(self) -> bool:
        return all(map(find_spec, self.modules))

    @property
    def installation(self) -> str:
        """The command that installs its `modules`. An environment that uv made has no pip."""
        tool = "pip install" if find_spec("pip") else f"uv pip install -p {quote(sys.executable)}"
        return f'{tool} "{self.requirement}"'

    def folder(self, chosen: str = "") -> Path:
        """Return the folder that the user chose, or else the one that `get` fills."""
        from platformdirs import user_data_path

        if not self.has_modules:
            then = "" if chosen else f" && vsum models get {self.name}"
            raise VsumError(
                f"{self.purpose} needs more packages; in vsum's source folder, and in the "
                f"environment that vsum runs from, run: {self.installation}{then}"
            )
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # the hub reads it when it is first imported
        if chosen:
            return Path(os.path.expanduser(chosen))  # noqa: PTH111 (it never raises)
        if hub := self._caching_hub:
            return hub.cached_folder
        shared = user_data_path("vsum", appauthor=False) / "models"
        return shared / self.name if self.convert else shared

    def missing(self, folder: Path) -> list[str]:
        """Return the files that a folder lacks. It may have the published or the converted ones."""
        kinds = filter(None, [self.converted, self.checksums])
        lacking = [[name for name in kind if not _stored(folder, name).is_file()] for kind in kinds]
        return min(lacking, key=len)

    def find(self, chosen: str, monitor: Monitor, *, download: bool = False) -> Path:
        """Return a folder with all its files, or raise `VsumError` with the way to get them.

        This is quick, unless it must `download`. Call it in `vsum_check`, and before any import of
        its `modules`.
        """
        folder = self.folder(chosen)
        if (missing := self.missing(folder)) and download:
            self._download(chosen, monitor)
        elif missing and chosen:
            raise VsumError(f"{folder}: has no {missing[0]}; {self._by_hand}")
        elif missing:
            raise VsumError(
                f"{self.purpose} needs a model of {self.megabytes} MB; run: vsum models get "
                f"{self.name} (or name a folder that has it, with --set {self.option}=FOLDER)"
            )
        return folder

    def verified(self, folder: Path, name: str) -> Path:
        """Return one of the published files, once its checksum is known to be right."""
        if not self._is_intact(path := _stored(folder, name), name):
            remedy = self._by_hand if folder != self.folder() else self.renewal
            raise VsumError(f"{path}: is damaged, or is another model; {remedy}")
        return path

    def read(self, folder: Path, name: str) -> bytes:
        """Return the contents of one of the published files, verified and unpacked."""
        return _contents(self.verified(folder, name))

    @property
    def renewal(self) -> str:
        """What to tell a user whose downloaded copy is damaged."""
        return f"run: vsum models remove {self.name} && vsum models get {self.name}"

    def get(self, monitor: Monitor) -> Path:
        """Download it, unless it is here. Return its folder."""
        return self.find("", monitor, download=True)

    def remove(self) -> bool:
        """Delete what `get` stored. Return whether there was anything."""
        folder = self.folder()
        if self.convert:
            if found := folder.exists():
                shutil.rmtree(folder)
            return found
        paths = [path for name in self.checksums if (path := _stored(folder, name)).exists()]
        for path in paths:
            self._delete(path)
        return bool(paths)

    @property
    def _caching_hub(self) -> HubRepository | None:
        """The hub's cache keeps its files, unless only a conversion of them is needed."""
        return self.origin if isinstance(self.origin, HubRepository) and not self.convert else None

    @property
    def _by_hand(self) -> str:
        suffix = self.origin.suffix if isinstance(self.origin, WebFolder) else ""
        files = ", ".join(name + suffix for name in self.checksums)
        return (
            f"save {files} from {self.origin.address} in a folder, and --set {self.option}=FOLDER"
        )

    def _download(self, chosen: str, monitor: Monitor) -> None:
        folder = self.folder(chosen)
        monitor.notice(f"downloading {self.megabytes} MB from {self.origin.address}, once")
        if not chosen and (hub := self._caching_hub):
            for name in self.missing(folder):
                with self._fetching(name, monitor) as on_progress:
                    self._accept(hub.fetch(name, None, on_progress), name)
            return
        folder.mkdir(parents=True, exist_ok=True)
        # Only whole files reach the folder, so a download may be interrupted, or run twice at once.
        with TemporaryDirectory(".part", ".", folder) as staging:
            fetched = []
            for name in self.checksums if self.convert else self.missing(folder):
                with self._fetching(name, monitor) as on_progress:
                    fetched.append(self.origin.fetch(name, Path(staging), on_progress))
                    self._accept(fetched[-1], name)
            if self.convert:
                monitor.progress("Converting", 0)
                self.convert(Path(staging), converted := Path(staging, "converted"))
                # Those by which the folder is known go last.
                fetched = sorted(converted.iterdir(), key=lambda path: path.name in self.converted)
            for path in map(_unpacked, fetched):
                path.replace(folder / path.name)

    @contextmanager
    def _fetching(self, name: str, monitor: Monitor) -> Iterator[Callable[[float], None]]:
        try:
            yield lambda share: monitor.progress("Downloading", share)
        except Cancelled:
            raise
        except Exception as error:  # the hub raises its HTTP library's errors, which vary
            cause = str(getattr(error, "reason", None) or error.__cause__ or error)
            cause = cause.strip().split("\n")[0].rstrip(".")
            message = f"could not download {name} ({cause}); try again, or {self._by_hand}"
            raise VsumError(message) from error

    def _accept(self, path: Path, name: str) -> None:
        if not self._is_intact(path, name):
            self._delete(path)
            raise VsumError("what arrived is damaged")

    def _delete(self, path: Path) -> None:
        if self._caching_hub:  # its files are links to the data
            path.resolve().unlink()
        path.unlink(missing_ok=True)

    def _is_intact(self, path: Path, name: str) -> bool:
        with path.open("rb") as file:
            try:
                content = bz2.BZ2File(file) if path.suffix == ".bz2" else file
                return hashlib.file_digest(content, "sha256").hexdigest() == self.checksums[name]
            except (EOFError, OSError):
                return False


def _stored(folder: Path, name: str) -> Path:
    """A file may be packed, and the user may have named it instead of its folder."""
    paths = folder / name, folder / f"{name}.bz2", *[folder] * (folder.suffix == Path(name).suffix)
    return next((path for path in paths if path.is_file()), paths[0])


def _contents(path: Path) -> bytes:
    return bz2.decompress(path.read_bytes()) if path.suffix == ".bz2" else path.read_bytes()


def _unpacked(path: Path) -> Path:
    if path.suffix == ".bz2":  # unpacking on every run would be slow
        data, path = _contents(path), path.with_suffix("")
        path.write_bytes(data)
    return path
