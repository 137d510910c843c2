"""The files of a checkpoint: as they are published, and as vsum keeps them, quick to load."""

import hashlib
import shutil
from pathlib import Path

WEIGHTS, TOKENIZER, IDENTITY = "model.safetensors", "tokenizer.json", "identity.txt"
TOWERS = {"pictures": "pictures.safetensors", "texts": "texts.safetensors"}


def convert(source: Path, target: Path) -> None:
    """Turn a folder in the layout of Transformers into a new one, with 8-bit weights."""
    from safetensors.numpy import save

    from vsum_plugins.search.weights import tower_weights

    target.mkdir()
    for tower, name in TOWERS.items():
        (target / name).write_bytes(save(tower_weights(source / WEIGHTS, tower)))
    shutil.copyfile(source / TOKENIZER, target / TOKENIZER)
    (target / IDENTITY).write_text(identity_of(source))


def is_converted(folder: Path) -> bool:
    return (folder / IDENTITY).is_file()


def identity_of(folder: Path) -> str:
    """Hash pieces from all over the published weights, as hashing them all takes seconds."""
    if is_converted(folder):
        return (folder / IDENTITY).read_text()
    digest, size = hashlib.sha256(), (folder / WEIGHTS).stat().st_size
    with (folder / WEIGHTS).open("rb", buffering=0) as file:
        for number in range(512):
            file.seek(size * number // 512)
            digest.update(file.read(256))
    return digest.hexdigest()[:32]
