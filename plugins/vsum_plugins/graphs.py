"""Running the graphs that `plugins/tools/make_graphs.py` writes, which hold no weights."""

from pathlib import Path
from typing import Any

import numpy as np

import vsum
from vsum_plugins.runtimes import onnx_runtime

LARGEST = 63
"""Seven bits: with eight, sums overflow on x86 processors that lack the VNNI instructions."""


def rounded_layer(name: str, matrix: vsum.Array, bias: vsum.Array) -> dict[str, vsum.Array]:
    """Return the tensors of a layer that multiplies in 8 bits. Its inputs are `matrix`'s rows."""
    steps = np.maximum(abs(matrix).max(axis=0), 1e-12) / LARGEST
    rounded = np.rint(matrix / steps).astype(np.int8)
    return {f"{name}.matrix": rounded, f"{name}.steps": steps, f"{name}.bias": bias}


def open_session(graph: Path, tensors: vsum.Columns) -> Any:
    """Return a session of ONNX Runtime that several threads may run."""
    onnxruntime = onnx_runtime()
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(one) for one in tensors.values()]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the engine already runs a batch on every core
    options.log_severity_level = 3
    options.add_external_initializers(list(tensors), values)
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
