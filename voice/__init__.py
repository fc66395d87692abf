"""Voice mode. Only `mode` and `status` can be imported without the `voice` extra."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads it on import, and would otherwise report home.
