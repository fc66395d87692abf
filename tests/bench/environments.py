"""Each peer's own environment, made with uv on first use, and the variables that keep it quiet."""

import os
import subprocess
from pathlib import Path

import platformdirs

PACKAGES = {
    "pipecat": ["pipecat-ai[whisper,piper,silero]==1.15.0", "pyaudio"],
    "smolagents": ["smolagents[toolkit,openai]==1.26.0"],
    "gpt-researcher": ["gpt-researcher==0.15.1"],
}
SCRIPTS = Path(__file__).with_name("peers")
_NO_TELEMETRY = {
    **dict.fromkeys(("DO_NOT_TRACK", "HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY", "ORT_DISABLE_TELEMETRY"), "1"),
    "SCARF_NO_ANALYTICS": "true",
    "LANGSMITH_TRACING": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}


def python_of(peer):
    folder = platformdirs.user_cache_path("citewalk-bench") / peer
    if not (folder / "installed").exists():
        subprocess.run(["uv", "venv", "--quiet", "--clear", "--python", "3.11", folder], check=True)
        subprocess.run(["uv", "pip", "install", "--quiet", "--python", folder, *PACKAGES[peer]], check=True)
        (folder / "installed").touch()
    return folder / "bin" / "python"


def bare_environment(home):
    """With none of the user's keys. Whatever is not on loopback goes to a proxy that does not exist."""
    closed = dict.fromkeys(("http_proxy", "https_proxy"), "http://127.0.0.1:0") | {"no_proxy": "127.0.0.1"}
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"} | closed | _NO_TELEMETRY
