"""SigLIP's published tensors, rearranged and rounded for the graph in `siglip.onnx`."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from vsum import Array
from vsum_plugins.graphs import rounded_layer

LAYERS, WIDTH, HEADS = 12, 768, 12
Read = Callable[[str], Array]


def tower_weights(path: Path, tower: str) -> dict[str, Array]:
    """Return the tensors of `pictures` or `texts`. Names begin with a layer's number or `ends`."""
    from safetensors import safe_open

    def read(name: str) -> Array:
        with safe_open(path, "np") as file:  # each time, or the whole file would stay in memory
            return np.asarray(file.get_tensor(name), np.float32)

    prefix, ends, last_norm = {
        "pictures": ("vision_model", _picture_ends, "post_layernorm"),
        "texts": ("text_model", _text_ends, "final_layer_norm"),
    }[tower]

    def own(name: str) -> Array:
        return read(f"{prefix}.{name}")

    weights = {f"ends.{name}": tensor for name, tensor in ends(own).items()}
    weights["ends.logits"] = np.append(np.exp(read("logit_scale")), read("logit_bias"))
    weights["ends.last_norm"], weights["ends.last_norm_bias"] = _pair(own, last_norm)
    for number in range(LAYERS):
        weights |= _layer(own, number)
    return {name: np.ascontiguousarray(tensor) for name, tensor in weights.items()}


def _pair(read: Read, name: str) -> tuple[Array, Array]:
    return read(f"{name}.weight"), read(f"{name}.bias")


def _layer(read: Read, number: int) -> dict[str, Array]:
    published, name = f"encoder.layers.{number}", f"{number}.layer"
    weights: dict[str, Array] = {}
    parts = {
        "qkv": [f"self_attn.{one}_proj" for one in "qkv"],
        "out": ["self_attn.out_proj"],
        "fc1": ["mlp.fc1"],
        "fc2": ["mlp.fc2"],
    }
    for part, fused in parts.items():
        pairs = (_pair(read, f"{published}.{one}") for one in fused)
        matrix, bias = map(np.concatenate, zip(*pairs, strict=True))
        weights |= rounded_layer(f"{name}.{part}", matrix.T, bias)
    for n in (1, 2):
        pair = _pair(read, f"{published}.layer_norm{n}")
        weights[f"{name}.norm{n}.weight"], weights[f"{name}.norm{n}.bias"] = pair
    return weights


def _text_ends(read: Read) -> dict[str, Array]:
    return {
        "tokens": read("embeddings.token_embedding.weight").astype(np.float16),
        "positions": read("embeddings.position_embedding.weight"),
        "head": read("head.weight"),
        "head_bias": read("head.bias"),
    }


def _picture_ends(read: Read) -> dict[str, Array]:
    """The head pools the patches by attention. Its query is fixed, so it goes into the keys."""
    kernel, bias = _pair(read, "embeddings.patch_embedding")
    query, key, value = read("head.attention.in_proj_weight").reshape(3, HEADS, -1, WIDTH)
    query_bias, _, value_bias = read("head.attention.in_proj_bias").reshape(3, HEADS, -1)
    probe = (query @ read("head.probe").ravel() + query_bias) * (WIDTH // HEADS) ** -0.5
    ends = {
        "patch": kernel.transpose(2, 3, 1, 0),
        "positions": read("embeddings.position_embedding.weight") + bias,
        "keys": np.einsum("hd,hdw->wh", probe, key),
        "values": value,
        "values_bias": value_bias,
    }
    layers = {"out": "attention.out_proj", "norm": "layernorm", "fc1": "mlp.fc1", "fc2": "mlp.fc2"}
    for name, published in layers.items():
        ends[name], ends[f"{name}_bias"] = _pair(read, f"head.{published}")
    return ends
