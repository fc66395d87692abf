"""The servers that citewalk knows by name. A provider's quirk is a row here, not a branch in the client."""

import os

from agent.models.dialect import Dialect
from agent.records import Record


class Provider(Record, frozen=True):
    url: str
    key_variable: str
    own_machine: bool = False
    """Such a server needs no key and has no price, and its speed is measured."""
    prices: str | None = None
    """Its name in genai-prices."""
    reasoning_models: str = ""
    """A pattern for those that think unless told not to. Others are found out by their first reply."""
    dialect: Dialect = Dialect()


PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        prices="openai",
        reasoning_models=r"^(o\d|gpt-([5-9]|oss))",
        dialect=Dialect(cap="max_completion_tokens"),
    ),
    "anthropic": Provider(
        "https://api.anthropic.com/v1",
        "ANTHROPIC_API_KEY",
        prices="anthropic",
        dialect=Dialect(json_modes=("json_schema",), temperature=False, planning_efforts=()),
    ),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        prices="google",
        reasoning_models=r"gemini-(2\.5|[3-9])",
    ),
    "openrouter": Provider("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", prices="openrouter"),
    "groq": Provider("https://api.groq.com/openai/v1", "GROQ_API_KEY", prices="groq", reasoning_models="gpt-oss|qwen3"),
    "deepseek": Provider(
        "https://api.deepseek.com/v1",
        "DEEPSEEK_API_KEY",
        prices="deepseek",
        reasoning_models="reasoner|v[4-9]",
        dialect=Dialect(json_modes=("json_object",)),
    ),
    "ollama": Provider("http://127.0.0.1:11434/v1", "OLLAMA_API_KEY", own_machine=True),
    "lmstudio": Provider(
        "http://127.0.0.1:1234/v1", "LMSTUDIO_API_KEY", own_machine=True, dialect=Dialect(json_modes=("json_schema",))
    ),
    "vllm": Provider("http://127.0.0.1:8000/v1", "VLLM_API_KEY", own_machine=True),
    "llamacpp": Provider("http://127.0.0.1:8080/v1", "LLAMACPP_API_KEY", own_machine=True),
}

EMBEDDED_DIALECT = Dialect(planning_efforts=(), extra={"chat_template_kwargs": {"enable_thinking": False}})


def url_of(name: str) -> str:
    """`OPENAI_BASE_URL` and its like move a provider. Ollama's own `OLLAMA_HOST` is honoured too."""
    if url := os.environ.get(f"{name.upper()}_BASE_URL"):
        return url
    if name == "ollama" and (host := os.environ.get("OLLAMA_HOST", "").rstrip("/")):
        return f"{host}/v1" if "://" in host else f"http://{host}{'' if ':' in host else ':11434'}/v1"
    return PROVIDERS[name].url
