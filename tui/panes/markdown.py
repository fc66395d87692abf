"""Markdown for the terminal, in which tags, pictures and link definitions stay the text that they are."""

import re
from collections.abc import Iterator
from typing import ClassVar

from markdown_it import MarkdownIt
from rich import markdown
from rich.console import Console, ConsoleOptions, RenderResult
from rich.syntax import Syntax

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable(["image", "reference"])


class _Heading(markdown.Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        self.text.justify = "left"
        yield self.text


class _Code(markdown.CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        code = str(self.text).rstrip()
        yield Syntax(
            code, self.lexer_name, theme=self.theme, word_wrap=True, background_color="default", padding=(0, 2)
        )


class Markdown(markdown.Markdown):
    elements: ClassVar = {**markdown.Markdown.elements, "heading_open": _Heading, "fence": _Code, "code_block": _Code}

    def __init__(self, text: str, *, dark: bool) -> None:
        super().__init__("", code_theme="ansi_dark" if dark else "ansi_light", hyperlinks=False)
        self.parsed = _PARSER.parse(text)


def blocks(text: str) -> Iterator[str]:
    """Parts that render alone as they do together, so that only the last need be drawn again as an answer grows."""
    pending = ""
    for chunk in re.split(r"\n\n+(?=\S)", text):
        pending += chunk
        if len(re.findall(r"(?m)^\s*(?:```|~~~)", pending)) % 2:
            pending += "\n\n"
        else:
            yield pending
            pending = ""
    if pending:
        yield pending
