"""Reading a server's complaint: whether to wait, to shrink the prompt or to give up, and what to tell the user."""

import re
from typing import Any

from agent.models.model import ModelError, PromptTooLongError, TransientError
from agent.text import clip, one_line

_TOO_LONG = re.compile(
    r"context[ _](window|length|size)|(prompt|input|request|message)s? (is |are )?too (long|large)"
    r"|token count.*exceeds|reduce the length|too many (input )?tokens|maximum (prompt|input) length"
    r"|(prompt|input).{0,40}(exceeds|longer than|over the limit)",
    re.IGNORECASE,
)
_WINDOW = re.compile(r"context (?:length is|size \(|length of only|window of) ?(\d+)|> (\d+) maximum|allowed \((\d+)\)")
_BAD_KEY = re.compile(r"api[ _-]?key|unauthori[sz]ed|authentication", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient[ _](quota|credit|balance)|credit balance|check your plan and billing", re.I)


def complaint(body: Any) -> str:
    """The message in an error body, which may be a string, an object, or a list that holds one."""
    if isinstance(body, list) and body:
        return complaint(body[0])
    if isinstance(body, dict):
        inner = body.get("error") or body.get("message") or body.get("detail")
        said = complaint(inner) if inner else str(body)
        details = (body.get(key) for key in ("param", "code"))
        return " ".join(
            [said, *(f"({detail})" for detail in details if isinstance(detail, str) and detail not in said)]
        )
    return one_line(str(body))


def status_in(body: Any) -> int:
    """For an error that came under HTTP 200."""
    code = body.get("code") if isinstance(body, dict) else None
    return int(str(code)) if re.fullmatch(r"[45]\d\d", str(code)) else 500


def fault(status: int, said: str, *, server: str, key_variable: str, retry_after: float | None) -> ModelError:
    heard = f"{server} answered HTTP {status}: {clip(said, 300).rstrip('.')}."
    if status == 413 or (status != 429 and _TOO_LONG.search(said)):
        window = _WINDOW.search(said)
        return PromptTooLongError(heard, int(window[window.lastindex or 0]) if window else None)
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(said)):
        return ModelError(f"{heard} Check the key in {key_variable}.")
    if status == 402 or _NO_CREDIT.search(said):
        return ModelError(f"{heard} Add credit to the account, or choose another model with --model.")
    if status == 429 and re.search("request too large", said, re.IGNORECASE):
        return PromptTooLongError(heard)
    if status in (408, 409, 429) or status >= 500:
        return TransientError(heard, retry_after)
    if status == 404:
        return ModelError(f"{heard} Check the model's name, and that the address ends as its API does, often in /v1.")
    return ModelError(heard)
