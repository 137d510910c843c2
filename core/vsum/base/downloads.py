"""Where a pretrained model's files come from. This is the only code that downloads."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

OnProgress = Callable[[float], None]
"""Is given the share of a file that has arrived."""


@dataclass(frozen=True)
class HubRepository:
    """One commit of a repository on the Hugging Face hub. It needs `huggingface_hub`."""

    name: str
    revision: str

    @property
    def address(self) -> str:
        return f"https://huggingface.co/{self.name}/tree/{self.revision}"

    @property
    def cached_folder(self) -> Path:
        """Its place in the hub's own cache, which other programs share."""
        from huggingface_hub.constants import HF_HUB_CACHE

        repository = f"models--{self.name.replace('/', '--')}"
        return Path(HF_HUB_CACHE, repository, "snapshots", self.revision)

    def fetch(self, file: str, folder: Path | None, on_progress: OnProgress) -> Path:
        """Download a file into a folder, or else into the hub's cache."""
        import logging

        from huggingface_hub import hf_hub_download
        from tqdm import tqdm

        class Progress(tqdm):  # type: ignore[misc]
            """Hands the hub's progress to the front end, instead of drawing it."""

            def __init__(self, total: int | None = None, initial: int = 0, **_: Any) -> None:
                super().__init__(total=total, initial=initial, file=io.StringIO(), disable=False)

            def update(self, n: float = 1) -> None:
                super().update(n)
                on_progress(self.n / (self.total or 1))

        # Its retries would be printed over the app.
        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        return Path(
            hf_hub_download(
                self.name, file, revision=self.revision, local_dir=folder, tqdm_class=Progress
            )
        )


@dataclass(frozen=True)
class WebFolder:
    """Files that are served under one address, perhaps packed with bzip2."""

    address: str
    suffix: str = ""
    """`.bz2`, if they are packed."""

    def fetch(self, file: str, folder: Path, on_progress: OnProgress) -> Path:
        from urllib.request import urlopen

        path = folder / f"{file}{self.suffix}"
        with urlopen(f"{self.address}/{path.name}", timeout=30) as response, path.open("wb") as out:
            size = response.length
            while block := response.read(2**16):
                out.write(block)
                on_progress(out.tell() / size if size else 0)
        return path
