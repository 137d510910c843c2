"""The runtimes of pretrained models, imported with their telemetry off."""

import os
from typing import Any


def onnx_runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime
