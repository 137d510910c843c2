"""Whisper's published weights in CTranslate2's format. Its own converter would need PyTorch."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

import vsum


def convert(source: Path, target: Path) -> None:
    """Turn a folder in the layout of Transformers into a new one, with 8-bit weights."""
    config, generation = (
        json.loads((source / name).read_bytes())
        for name in ("config.json", "generation_config.json")
    )
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _set_weights(spec, load_file(source / "model.safetensors"))
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    tokens = [tokenizer.id_to_token(number) for number in range(tokenizer.get_vocab_size())]
    timestamps = [f"<|{0.02 * step:.2f}|>" for step in range(config["vocab_size"] - len(tokens))]
    spec.register_vocabulary(tokens + timestamps)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize("int8")
    target.mkdir()
    spec.save(str(target))
    shutil.copy(source / "tokenizer.json", target)


def _set_weights(spec: Any, tensors: Mapping[str, vsum.Array]) -> None:
    def read(name: str) -> vsum.Array:
        return tensors[f"model.{name}"].astype(np.float32, copy=False)

    def linear(part: Any, *names: str) -> None:
        """Several projections of one input are fused. That of the keys has no bias."""
        part.weight = np.concatenate([read(f"{name}.weight") for name in names])
        no_bias = np.zeros(len(part.weight) // len(names), np.float32)
        biases = [no_bias if name.endswith("k_proj") else read(f"{name}.bias") for name in names]
        part.bias = np.concatenate(biases)

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = read(f"{name}.weight"), read(f"{name}.bias")

    def attention(part: Any, name: str, *groups: list[str]) -> None:
        norm(part.layer_norm, f"{name}_layer_norm")
        for projection, group in zip(part.linear, groups, strict=True):
            linear(projection, *(f"{name}.{one}_proj" for one in group))

    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = read("decoder.embed_tokens.weight")
    spec.decoder.projection.weight = spec.decoder.embeddings.weight
    for side, stack in {"encoder": spec.encoder, "decoder": spec.decoder}.items():
        stack.position_encodings.encodings = read(f"{side}.embed_positions.weight")
        norm(stack.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(stack.layer):
            name = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", ["q", "k", "v"], ["out"])
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", ["q"], ["k", "v"], ["out"])
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
