"""The chosen checkpoint of SigLIP: what identifies it, and its towers, loaded when first needed."""

import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import vsum
from vsum_plugins.search.conversion import TOKENIZER, TOWERS, WEIGHTS, identity_of, is_converted
from vsum_plugins.search.published import PUBLISHED, SIGLIP
from vsum_plugins.search.towers import PictureTower, TextTower
from vsum_plugins.search.weights import tower_weights

VERSION = 1
"""Raise this when a vector changes: they are cached."""
Tower = TypeVar("Tower")
_loaded: dict[tuple[Path, str, str], Any] = {}
_loading = threading.Lock()


class Checkpoint:
    def __init__(self, chosen: str, services: vsum.Services) -> None:
        """`chosen` is a folder that the user named, if any."""
        self._chosen, self._services = chosen, services

    @cached_property
    def folder(self) -> Path:
        """Raises `VsumError` if the model or the extra is missing."""
        folder = SIGLIP.find(self._chosen, self._services.monitor)
        return folder.parent if folder.is_file() else folder

    @property
    def is_wanted(self) -> bool:
        """Whether the user has fetched a model, or named one."""
        return bool(self._chosen) or (SIGLIP.has_modules and not SIGLIP.missing(SIGLIP.folder()))

    @cached_property
    def identity(self) -> str:
        """The usual model's is known without it, so what was cached stays readable."""
        return identity_of(self.folder) if self._chosen else PUBLISHED

    @property
    def key(self) -> tuple[str, int]:
        """What its vectors depend on."""
        return self.identity, VERSION

    @property
    def pictures(self) -> PictureTower:
        return self._tower("pictures", PictureTower)

    @property
    def texts(self) -> TextTower:
        tokenizer = self.folder / TOKENIZER
        return self._tower("texts", lambda own: TextTower(own, tokenizer.read_text("utf-8")))

    def _tower(self, name: str, make: Callable[[vsum.Columns], Tower]) -> Tower:
        with _loading:
            if (key := (self.folder, self.identity, name)) not in _loaded:
                try:
                    _loaded[key] = make(self._tensors(name))
                except (vsum.VsumError, MemoryError, ImportError, AttributeError):
                    raise  # the last two are a library's fault, and not the model's
                except Exception as error:  # each of three libraries has errors of its own
                    usual = f"is damaged; {SIGLIP.renewal}"
                    cause = "is damaged, or is no SigLIP of size base" if self._chosen else usual
                    raise vsum.VsumError(f"{self.folder}: {cause}") from error
        tower: Tower = _loaded[key]
        return tower

    def _tensors(self, name: str) -> vsum.Columns:
        from safetensors.numpy import load_file

        if is_converted(self.folder):
            return load_file(self.folder / TOWERS[name])
        key = "SigLIP's weights", name, *self.key
        return self._services.remember(key, lambda: tower_weights(self.folder / WEIGHTS, name))
