"""Write the ONNX graphs, without weights, of DINOv2-small and of a layer of SigLIP.

    pip install onnx
    python plugins/tools/make_graphs.py

Each weight is an external tensor, which the plugin's `weights.py` supplies under the same name.
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

PLUGINS = Path(__file__).parents[1] / "vsum_plugins"
HEAD_WIDTH = 64
RUNTIME = "com.microsoft"


class Transformer:
    """A graph in the making. Layers whose names begin with one of `exact` are not rounded."""

    def __init__(self, width, activation, exact=()):
        self.width, self.activation, self.exact = width, activation, exact
        self.nodes, self.tensors = [], []

    def op(self, kind, *inputs, **attributes):
        self.nodes.append(helper.make_node(kind, inputs, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, value):
        self.tensors.append(numpy_helper.from_array(np.asarray(value), f"c{len(self.tensors)}"))
        return self.tensors[-1].name

    def weight(self, name, *shape, kind=TensorProto.FLOAT):
        elsewhere = TensorProto.EXTERNAL
        tensor = TensorProto(name=name, dims=shape, data_type=kind, data_location=elsewhere)
        tensor.external_data.add(key="location", value="supplied")
        self.tensors.append(tensor)
        return name

    def norm(self, x, name):
        scale, bias = (self.weight(f"{name}.{part}", self.width) for part in ("weight", "bias"))
        return self.op("LayerNormalization", x, scale, bias, epsilon=1e-6)

    def linear(self, x, name, inputs, outputs):
        """Multiply in 8 bits. Each token has its own scale, or the loudest would drown the rest."""
        op, bias = self.op, self.weight(f"{name}.bias", outputs)
        if name.startswith(self.exact):
            return op("Add", op("MatMul", x, self.weight(f"{name}.matrix", inputs, outputs)), bias)
        scale = op("ReduceMax", op("Abs", x), axes=[-1])
        scale = op("Max", scale, self.constant(np.float32(1e-6)))
        matrix = self.weight(f"{name}.matrix", inputs, outputs, kind=TensorProto.INT8)
        steps = self.weight(f"{name}.steps", outputs)
        product = op("DynamicQuantizeMatMul", op("Div", x, scale), matrix, steps, domain=RUNTIME)
        return op("Add", op("Mul", product, scale), bias)

    def attention(self, x, name, log_sizes):
        """Return the result and the keys. A token counts for as many as its size, if it has one."""
        op, constant, width = self.op, self.constant, self.width
        mixed = self.linear(x, f"{name}.qkv", width, 3 * width)
        mixed = op("Reshape", mixed, constant([-1, 3, width // HEAD_WIDTH, HEAD_WIDTH]))
        mixed = op("Transpose", mixed, perm=[1, 2, 0, 3])
        query, key, value = (op("Gather", mixed, constant(n)) for n in range(3))
        products = op("MatMul", query, op("Transpose", key, perm=[0, 2, 1]))
        products = op("Mul", products, constant(np.float32(HEAD_WIDTH**-0.5)))
        shares = op("Softmax", op("Add", products, log_sizes) if log_sizes else products)
        heads = op("Transpose", op("MatMul", shares, value), perm=[1, 0, 2])
        joined = op("Reshape", heads, constant([-1, width]))
        return self.linear(joined, f"{name}.out", width, width), key

    def layer(self, x, name, log_sizes=None):
        op, width = self.op, self.width
        attended, keys = self.attention(self.norm(x, f"{name}.norm1"), name, log_sizes)
        x = op("Add", x, attended)
        hidden = self.linear(self.norm(x, f"{name}.norm2"), f"{name}.fc1", width, 4 * width)
        hidden = op(self.activation, hidden, domain=RUNTIME)
        return op("Add", x, self.linear(hidden, f"{name}.fc2", 4 * width, width)), keys

    def model(self, title, inputs, outputs):
        """Finish the graph. The inputs and the outputs are shapes, by name."""
        ends = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, end[name]) for name in end]
            for end in (inputs, outputs)
        )
        graph = helper.make_graph(self.nodes, title, *ends, self.tensors)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)


def dinov2(width=384, patch=14, layers=12):
    # Rounding in the first layer would distort flat pictures.
    graph = Transformer(width, "Gelu", exact=("encoder.layer.0.",))
    op, weight = graph.op, graph.weight
    kernel, bias = weight("patch.weight", width, 3, patch, patch), weight("patch.bias", width)
    x = op("Conv", "picture", kernel, bias, strides=[patch, patch])
    x = op("Transpose", op("Reshape", x, graph.constant([width, -1])), perm=[1, 0])
    x = op("Add", op("Concat", weight("class", 1, width), x, axis=0), "positions")
    for number in range(layers):
        x, _ = graph.layer(x, f"encoder.layer.{number}")
    inputs = {"picture": [1, 3, "height", "width"], "positions": ["n", width]}
    return graph.model("dinov2-small", inputs, {graph.norm(x, "layernorm"): ["n", width]})


def siglip(width=768):
    """Every layer, for pictures and for texts, has this shape. What lies between is in NumPy."""
    graph = Transformer(width, "FastGelu")
    tokens, keys = graph.layer("tokens", "layer", "log_sizes")
    outputs = {tokens: ["n", width], keys: [width // HEAD_WIDTH, "n", HEAD_WIDTH]}
    return graph.model("siglip-base", {"tokens": ["n", width], "log_sizes": ["n"]}, outputs)


if __name__ == "__main__":
    onnx.save(dinov2(), PLUGINS / "rankers/semantic/dinov2.onnx")
    onnx.save(siglip(), PLUGINS / "search/siglip.onnx")
