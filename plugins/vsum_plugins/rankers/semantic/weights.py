"""The published tensors, rearranged and rounded for the graph in `dinov2.onnx`."""

from pathlib import Path

import numpy as np

from vsum import Array
from vsum_plugins.graphs import rounded_layer

LAYERS, GRID = 12, 37


def graph_weights(path: Path) -> dict[str, Array]:
    from safetensors import safe_open

    with safe_open(path, "np") as file:
        read = file.get_tensor

        def pair(name: str) -> tuple[Array, Array]:
            return read(f"{name}.weight"), read(f"{name}.bias")

        weights = {
            "class": read("embeddings.cls_token")[0],
            "positions": read("embeddings.position_embeddings")[0],
        }
        weights["patch.weight"], weights["patch.bias"] = pair(
            "embeddings.patch_embeddings.projection"
        )
        norms = ["layernorm"]
        for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
            norms += [f"{layer}.norm1", f"{layer}.norm2"]
            parts = [pair(f"{layer}.attention.attention.{n}") for n in ("query", "key", "value")]
            first, second = (read(f"{layer}.layer_scale{n}.lambda1") for n in (1, 2))
            matrix, bias = (np.concatenate(tensors) for tensors in zip(*parts, strict=True))
            weights |= _linear(f"{layer}.qkv", matrix, bias)
            weights |= _linear(f"{layer}.out", *pair(f"{layer}.attention.output.dense"), first)
            weights |= _linear(f"{layer}.fc1", *pair(f"{layer}.mlp.fc1"))
            weights |= _linear(f"{layer}.fc2", *pair(f"{layer}.mlp.fc2"), second)
        for name in norms:
            weights[f"{name}.weight"], weights[f"{name}.bias"] = pair(name)
    return {name: np.ascontiguousarray(tensor) for name, tensor in weights.items()}


def fit_positions(positions: Array, rows: int, columns: int) -> Array:
    """Resample the position vectors from the grid that the model was trained on to another."""
    grid = positions[1:].reshape(GRID, GRID, -1)
    fitted = _cubic(columns) @ np.tensordot(_cubic(rows), grid, 1)
    return np.vstack([positions[:1], fitted.reshape(rows * columns, -1)]).astype(np.float32)


def _cubic(size: int) -> Array:
    """Return PyTorch's bicubic interpolation as a matrix. Pillow's has another kernel."""
    centres = (np.arange(size)[:, None] + 0.5) * GRID / size - 0.5
    taps = np.floor(centres).astype(int) + np.arange(-1, 3)
    x = abs(taps - centres)
    shares = np.where(x <= 1, (1.25 * x - 2.25) * x * x + 1, -0.75 * (x - 1) * (x - 2) ** 2)
    matrix = np.zeros((size, GRID))
    np.add.at(matrix, (np.arange(size)[:, None], taps.clip(0, GRID - 1)), shares)
    return matrix


def _linear(name: str, matrix: Array, bias: Array, scale: Array | float = 1.0) -> dict[str, Array]:
    matrix = matrix.T * scale
    if name.startswith("encoder.layer.0."):  # the graph runs this layer in full precision
        return {f"{name}.matrix": matrix, f"{name}.bias": bias * scale}
    return rounded_layer(name, matrix, bias * scale)
