"""Language models: one client for every server, the embedded engine, and the store that downloads models."""

import os

# huggingface_hub reads these on import. Its Xet downloads run in native threads that a stop could not end.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
os.environ.setdefault("HF_HUB_VERBOSITY", "error")
