"""Finding DINOv2's published weights: in a folder that the user names, or on the model hub."""

import hashlib
import io
import logging
from pathlib import Path
from typing import Any

import vsum

REPOSITORY, FILE = "facebook/dinov2-small", "model.safetensors"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
BY_HAND = (
    f"save https://huggingface.co/{REPOSITORY}/resolve/{REVISION}/{FILE} "
    "in a folder, and add --set semantic.weights=FOLDER"
)


def find_weights(folder: str, monitor: vsum.Monitor) -> Path:
    """Return the file, once it is known to be the one that the ranker was trained with."""
    path = Path(folder).expanduser() if folder else _from_hub(monitor)
    path = path if path.is_file() else path / FILE
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise vsum.VsumError(f"{path}: {error.strerror}; {BY_HAND}") from error
    if digest != SHA256:
        remedy = BY_HAND if folder else "delete it, and it will be downloaded again"
        raise vsum.VsumError(f"{path.resolve()}: is damaged, or is not {REPOSITORY}; {remedy}")
    return path


def _from_hub(monitor: vsum.Monitor) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from tqdm import tqdm

    if isinstance(cached := try_to_load_from_cache(REPOSITORY, FILE, revision=REVISION), str):
        return Path(cached)

    class Progress(tqdm):  # type: ignore[misc]
        """Hands the hub's progress to the front end, instead of drawing it."""

        def __init__(self, total: int | None = None, initial: int = 0, **_: Any) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO(), disable=False)

        def update(self, n: float = 1) -> None:
            super().update(n)
            monitor.progress("Downloading", self.n / (self.total or 1))

    monitor.notice(f"downloading {REPOSITORY} (88 MB) from the Hugging Face hub, once")
    # Its retries would be printed over the app.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        return Path(hf_hub_download(REPOSITORY, FILE, revision=REVISION, tqdm_class=Progress))
    except vsum.Cancelled:
        raise
    except Exception as error:  # the hub raises its HTTP library's errors, which vary by version
        cause = str(error.__cause__ or error).strip().split("\n")[0].rstrip(".")
        message = f"could not download {REPOSITORY} ({cause}); try again online, or {BY_HAND}"
        raise vsum.VsumError(message) from error
