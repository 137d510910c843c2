"""DINOv2's published weights, with which the ranker was trained."""

from pathlib import Path

import vsum

FILE = "model.safetensors"
DINOV2 = vsum.Pretrained(
    name="semantic",
    purpose="ranking by meaning",
    licence="Apache 2.0",
    megabytes=88,
    origin=vsum.HubRepository("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"),
    checksums={FILE: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"},
    option="semantic.weights",
    modules=("onnxruntime", "safetensors", "huggingface_hub"),
    requirement=".[semantic]",
)


def find_weights(chosen: str, monitor: vsum.Monitor) -> Path:
    """Return their folder. Choosing this ranker is consent to download them."""
    return DINOV2.find(chosen, monitor, download=not chosen)
