"""Write the ONNX graph of DINOv2-small, without weights, that the `semantic` ranker runs.

    pip install onnx
    python plugins/tools/make_dinov2_graph.py plugins/vsum_plugins/rankers/semantic/dinov2.onnx

Each weight is an external tensor, which `semantic/weights.py` supplies under the same name.
"""

import sys

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

WIDTH, HEADS, LAYERS, PATCH = 384, 6, 12, 14
RUNTIME = "com.microsoft"

nodes, tensors = [], []


def op(kind, *inputs, **attributes):
    nodes.append(helper.make_node(kind, inputs, [f"n{len(nodes)}"], **attributes))
    return nodes[-1].output[0]


def constant(value):
    tensors.append(numpy_helper.from_array(np.asarray(value), f"c{len(tensors)}"))
    return tensors[-1].name


def weight(name, *shape, kind=TensorProto.FLOAT):
    tensor = TensorProto(name=name, dims=shape, data_type=kind, data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value="supplied")
    tensors.append(tensor)
    return name


def norm(x, name):
    scale, bias = weight(f"{name}.weight", WIDTH), weight(f"{name}.bias", WIDTH)
    return op("LayerNormalization", x, scale, bias, epsilon=1e-6)


def linear(x, name, inputs, outputs):
    """Multiply in 8 bits. Each token has its own scale, or the loudest would drown the others."""
    bias = weight(f"{name}.bias", outputs)
    if name.startswith("encoder.layer.0."):  # rounding here would distort flat pictures
        return op("Add", op("MatMul", x, weight(f"{name}.matrix", inputs, outputs)), bias)
    scale = op("ReduceMax", op("Abs", x), axes=[-1])
    scale = op("Max", scale, constant(np.float32(1e-6)))
    matrix = weight(f"{name}.matrix", inputs, outputs, kind=TensorProto.INT8)
    steps = weight(f"{name}.steps", outputs)
    product = op("DynamicQuantizeMatMul", op("Div", x, scale), matrix, steps, domain=RUNTIME)
    return op("Add", op("Mul", product, scale), bias)


def attention(x, name):
    mixed = linear(x, f"{name}.qkv", WIDTH, 3 * WIDTH)
    mixed = op("Reshape", mixed, constant([-1, 3, HEADS, WIDTH // HEADS]))
    mixed = op("Transpose", mixed, perm=[1, 2, 0, 3])
    query, key, value = (op("Gather", mixed, constant(n)) for n in range(3))
    products = op("MatMul", query, op("Transpose", key, perm=[0, 2, 1]))
    shares = op("Softmax", op("Mul", products, constant(np.float32((WIDTH // HEADS) ** -0.5))))
    heads = op("Transpose", op("MatMul", shares, value), perm=[1, 0, 2])
    return linear(op("Reshape", heads, constant([-1, WIDTH])), f"{name}.out", WIDTH, WIDTH)


def layer(x, name):
    x = op("Add", x, attention(norm(x, f"{name}.norm1"), name))
    hidden = linear(norm(x, f"{name}.norm2"), f"{name}.fc1", WIDTH, 4 * WIDTH)
    hidden = op("Gelu", hidden, domain=RUNTIME)
    return op("Add", x, linear(hidden, f"{name}.fc2", 4 * WIDTH, WIDTH))


def model():
    kernel, bias = weight("patch.weight", WIDTH, 3, PATCH, PATCH), weight("patch.bias", WIDTH)
    x = op("Conv", "picture", kernel, bias, strides=[PATCH, PATCH])
    x = op("Transpose", op("Reshape", x, constant([WIDTH, -1])), perm=[1, 0])
    x = op("Add", op("Concat", weight("class", 1, WIDTH), x, axis=0), "positions")
    for number in range(LAYERS):
        x = layer(x, f"encoder.layer.{number}")
    picture = helper.make_tensor_value_info("picture", TensorProto.FLOAT, [1, 3, "height", "width"])
    positions = helper.make_tensor_value_info("positions", TensorProto.FLOAT, ["n", WIDTH])
    output = helper.make_tensor_value_info(norm(x, "layernorm"), TensorProto.FLOAT, ["n", WIDTH])
    graph = helper.make_graph(nodes, "dinov2-small", [picture, positions], [output], tensors)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8)


if __name__ == "__main__":
    onnx.save(model(), sys.argv[1])
