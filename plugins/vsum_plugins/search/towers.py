"""Pictures and texts to unit vectors in one space, by SigLIP on ONNX Runtime."""

import math
import string
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

import vsum
from vsum_plugins.graphs import open_session
from vsum_plugins.search.weights import LAYERS

GRAPH = Path(__file__).with_name("siglip.onnx")
KEPT_PATCHES = (0.94, 0.88, 0.82, 0.76, 0.71, 0.66, 0.61, 0.56, 0.51, 0.46, 0.41)
"""The share that goes on after each layer but the last. Merging the rest saves a quarter of the
work, and costs far less accuracy than a smaller picture does."""
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


class _Tower:
    def __init__(self, tensors: vsum.Columns) -> None:
        def part(prefix: str) -> vsum.Columns:
            return {n.removeprefix(prefix): t for n, t in tensors.items() if n.startswith(prefix)}

        self._layers = [open_session(GRAPH, part(f"{number}.")) for number in range(LAYERS)]
        self._ends = part("ends.")
        self.calibration = self._ends["logits"]
        """The scale and the bias that turn a product of two vectors into log odds."""

    def _encoded(self, tokens: vsum.Floats, kept: Sequence[float] = ()) -> vsum.Floats:
        """Return as many tokens as were given: a merged one is repeated."""
        sizes, counts = np.ones(len(tokens), np.float32), [round(k * len(tokens)) for k in kept]
        for number, layer in enumerate(self._layers):
            tokens, keys = layer.run(None, {"tokens": tokens, "log_sizes": np.log(sizes)})
            if number < len(counts):
                tokens, sizes = merged(tokens, sizes, np.hstack(keys), counts[number])
        return self._normed(tokens, "last_norm").repeat(sizes.astype(int), axis=0)

    def _normed(self, x: vsum.Floats, name: str) -> vsum.Floats:
        x = (x - x.mean(axis=-1, keepdims=True)) / np.sqrt(x.var(axis=-1, keepdims=True) + 1e-6)
        normed: vsum.Floats = x * self._ends[name] + self._ends[f"{name}_bias"]
        return normed

    def _linear(self, x: vsum.Floats, name: str) -> vsum.Floats:
        result: vsum.Floats = self._ends[name] @ x + self._ends[f"{name}_bias"]
        return result


class TextTower(_Tower):
    def __init__(self, tensors: vsum.Columns, tokenizer: str) -> None:
        """`tokenizer` is the text of `tokenizer.json`."""
        from tokenizers import Tokenizer

        super().__init__(tensors)
        self._tokenizer, length = Tokenizer.from_str(tokenizer), len(self._ends["positions"])
        filler = self._tokenizer.padding or {"pad_id": self._tokenizer.token_to_id("</s>")}
        self._tokenizer.enable_truncation(length)
        self._tokenizer.enable_padding(pad_id=filler["pad_id"], length=length)

    def tokens(self, text: str) -> list[int]:
        plain = text.encode(errors="replace").decode().lower().translate(_NO_PUNCTUATION)
        return list(self._tokenizer.encode(plain).ids)

    def embed(self, texts: Iterable[str]) -> vsum.Floats:
        """Return a unit vector for each text."""
        inputs = (self._ends["tokens"][self.tokens(one)] + self._ends["positions"] for one in texts)
        vectors = [self._linear(self._encoded(tokens)[-1], "head") for tokens in inputs]
        return vsum.unit_length(np.array(vectors))

    def logits(self, products: vsum.Floats) -> vsum.Floats:
        """Turn products of pictures' and texts' vectors into the log odds that they match."""
        logits: vsum.Floats = products * self.calibration[0] + self.calibration[1]
        return logits


class PictureTower(_Tower):
    def embed(
        self, pictures: Iterable[vsum.Pixels], kept: Sequence[float] = KEPT_PATCHES
    ) -> vsum.Floats:
        """Return a unit vector for each picture. With nothing in `kept`, no patch is merged."""
        tokens = (self._encoded(self._patches(picture), kept) for picture in pictures)
        return vsum.unit_length(np.array([self._pooled(one) for one in tokens]))

    def _patches(self, picture: vsum.Pixels) -> vsum.Floats:
        """A picture of any shape is squeezed into a square, as in the model's training."""
        from PIL import Image

        kernel, positions = self._ends["patch"], self._ends["positions"]
        size, count = len(kernel), math.isqrt(len(positions))
        square = Image.fromarray(picture).resize((count * size,) * 2, Image.Resampling.BICUBIC)
        pixels = np.asarray(square, np.float32).reshape(count, size, count, -1) / 127.5 - 1
        patches = pixels.swapaxes(1, 2).reshape(len(positions), -1)
        tokens: vsum.Floats = patches @ kernel.reshape(patches.shape[1], -1) + positions
        return tokens

    def _pooled(self, tokens: vsum.Floats) -> vsum.Floats:
        ends, products = self._ends, tokens @ self._ends["keys"]
        shares = np.exp(products - products.max(axis=0))
        means = (shares / shares.sum(axis=0)).T @ tokens
        heads = (ends["values"] @ means[..., None])[..., 0] + ends["values_bias"]
        pooled = self._linear(heads.ravel(), "out")
        x = self._linear(self._normed(pooled, "norm"), "fc1")
        x = x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2  # GELU
        return pooled + self._linear(x, "fc2")


def merged(
    tokens: vsum.Floats, sizes: vsum.Floats, keys: vsum.Floats, count: int
) -> tuple[vsum.Floats, vsum.Floats]:
    """Average the tokens whose keys are most alike, until `count` are left. Return their sizes too.

    This is token merging, with Ward's cost so that no token swallows half the picture.
    """
    units, rows = vsum.unit_length(keys), np.arange(len(tokens))
    costs = (1 - units @ units.T) * np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
    np.fill_diagonal(costs, np.inf)
    nearest, homes = costs.argmin(axis=1), rows.copy()
    hosts, surplus = set(), len(tokens) - count
    for row in np.argsort(costs[rows, nearest], kind="stable").tolist():
        if surplus > 0 and row not in hosts and homes[host := int(nearest[row])] == host:
            homes[row], surplus = host, surplus - 1
            hosts.add(host)
    members = (homes == np.unique(homes)[:, None]) * sizes
    return members @ tokens / members.sum(axis=1, keepdims=True), members.sum(axis=1)
