"""Citation marks in Markdown: `[1]`, `[1, 2]`, `[1][2]` and `[1-3]`, but never brackets in code."""

import re
from collections.abc import Callable

_NUMBERS = r"\d{1,5}(?: ?[,;–-] ?\d{1,5})*"
MARK = rf"(?:\[\^?{_NUMBERS}\]|【{_NUMBERS}】)"
_CODE_OR_MARKS = re.compile(rf"(?P<code>(?P<ticks>`+).+?(?P=ticks))|\\\[|(?P<marks> ?{MARK}(?:,? ?{MARK})*)")
_LONGEST_RANGE = 50


def labels_in(text: str) -> list[int]:
    """In order of first use."""
    runs = (match["marks"] for match in _CODE_OR_MARKS.finditer(text) if match["marks"])
    return list(dict.fromkeys(label for run in runs for label in _labels(run)))


def rewrite_marks(text: str, relabel: Callable[[list[int]], list[int]], form: str = "[{}]") -> str:
    """Replace each run of marks by ` [a][b]`, or by nothing when no label is left."""

    def rewritten(match: re.Match[str]) -> str:
        if not match["marks"]:
            return match[0]
        marks = as_marks(relabel(_labels(match["marks"])), form)
        return f" {marks}" if marks and match.start() else marks

    return _CODE_OR_MARKS.sub(rewritten, text)


def without_marks(text: str) -> str:
    return rewrite_marks(text, lambda _: [])


def as_marks(labels: list[int], form: str = "[{}]") -> str:
    return "".join(map(form.format, dict.fromkeys(labels)))


def _labels(run: str) -> list[int]:
    labels: list[int] = []
    for first, last in re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", run):
        is_range = last and 0 < int(last) - int(first) <= _LONGEST_RANGE
        labels += range(int(first), int(last) + 1) if is_range else [int(first)]
    return labels
